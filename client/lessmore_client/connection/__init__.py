"""The MCP session through which the client reaches the server."""
