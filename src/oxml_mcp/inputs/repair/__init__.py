"""Repairs damaged XML as text, so that the one reader and its limits still judge the result."""
