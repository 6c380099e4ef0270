"""The MCP tools: their arguments, handlers and pagination."""
