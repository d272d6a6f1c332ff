"""The HTTP API and the docs browser."""
