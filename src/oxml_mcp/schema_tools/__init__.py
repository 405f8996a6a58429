"""Answers about an XML Schema, and a schema for documents that have none.

navigation.py   the roots, what a path leads to, and the shortest paths to something
outline.py      one level of a schema, its roots, and the paths that have a word
samples/        a valid instance
inference/      a schema from documents

All but `inference` import xmlschema, which is slow, so hosts import them on demand.
"""
