"""Interfaces for coding agents: MCP and the skill folder."""
