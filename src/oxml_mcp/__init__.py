"""Exact answers about XML: query, inspect, check, validate, format and convert."""
