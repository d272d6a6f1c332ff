"""The `cuda` skill folder: its own text, and the code that writes it out."""
