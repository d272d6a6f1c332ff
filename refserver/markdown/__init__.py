"""Reading the structure of our markdown: blocks, parts and links."""
