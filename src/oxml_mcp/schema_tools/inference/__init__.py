"""An XML Schema that a set of documents satisfies.

observation.py  what has been seen of each kind of element, a document at a time
datatypes.py    the built-in type that all values of a place have
ordering.py     a content model, from which child was seen to follow which
writing.py      the schema documents
"""
