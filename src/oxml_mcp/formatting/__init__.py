"""Indenting and minifying, and the rules that tell layout from content."""
