"""The modes of `lessmore-mcp`."""
