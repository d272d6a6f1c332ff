"""Explain whatever was pasted: a PTX statement, an error, or a tool's message."""
