"""HTML to markdown, shared by every layout: one small file per construct."""
