"""Sphinx's HTML, in any theme, as sections."""

from refserver.convert.sphinx.manual import convert

__all__ = ["convert"]
