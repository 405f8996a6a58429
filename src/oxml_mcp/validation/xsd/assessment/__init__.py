"""The full validator, which defines every verdict and words every violation."""
