"""The Python API, with one module for each feature. Nothing is paged, and failures are raised."""
