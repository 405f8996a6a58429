"""Files on disk, for the native hosts and the library: which can be read, and safe rewriting."""
