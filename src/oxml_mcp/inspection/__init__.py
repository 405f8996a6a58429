"""Whether documents are well-formed, and what they hold, at any size and number."""
