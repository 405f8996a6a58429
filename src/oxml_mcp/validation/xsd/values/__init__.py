"""Simple types: from a text to its value, or to the reason why it has none."""
