"""Proves the served layouts on a Hopper GPU: `python -m probes OUTPUT.json`."""
