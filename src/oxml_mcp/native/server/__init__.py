"""The MCP server: flags, transports and guards, for any low-level SDK `Server`."""
