"""The MCP knowledge server."""
