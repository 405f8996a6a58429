"""The native host: the only code that opens files, sockets or processes."""
