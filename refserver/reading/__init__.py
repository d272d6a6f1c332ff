"""Answers that need only the catalogue: sections, contents, sources and differences."""
