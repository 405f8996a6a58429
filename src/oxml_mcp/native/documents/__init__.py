"""Documents that never pass through the model: handles, and files that the operator listed."""
