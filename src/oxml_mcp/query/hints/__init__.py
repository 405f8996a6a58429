"""Hints on a query that may mislead, each with an expression that works."""
