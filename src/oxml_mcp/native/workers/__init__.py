"""Worker processes. A thread cannot be stopped, so every call runs in one that can be killed."""
