"""The MCP server. It runs no command, since it lives outside the agent's sandbox."""
