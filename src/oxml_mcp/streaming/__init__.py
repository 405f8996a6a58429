"""One pass over files that are too large, or too many, to hold as trees."""
