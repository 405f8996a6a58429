"""The plain path, which defines every verdict and words every violation."""
