"""The gateway's work on data that it cannot trust, for `Service.run` to do in a worker process.

Each job takes the worker's `host`. Nothing here may import the SDK, which is slow to load.
"""
