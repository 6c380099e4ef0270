"""Adds the server to an MCP host."""
