"""Commands, agent hooks and the MCP server: parse input, call the store and print the result."""
