"""Until the playground has moved to the public names."""
