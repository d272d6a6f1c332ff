"""Markup to sections."""
