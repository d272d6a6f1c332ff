"""The docs browser: pages rendered on the server, for people."""
