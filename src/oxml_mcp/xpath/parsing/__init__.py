"""Text to syntax tree: `lexer`, then `grammar` with `flwor` and `types`, all on `reader`."""
