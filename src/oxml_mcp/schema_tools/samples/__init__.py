"""A valid instance of a schema, the same on every call.

patterns.py     texts that match regular expressions
values.py       values of a simple type
feasibility.py  which elements can be made at all, and in how few levels
draft.py        the tree, by a plan
identities.py   distinct ids and keys, and references that resolve
sampler.py      validates the draft, and changes the plan until it is valid
sample.py       the result
"""
