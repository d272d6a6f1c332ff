"""An installed Python package as a manual, read without running any of it."""
