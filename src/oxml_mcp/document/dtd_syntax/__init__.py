"""Reads a DOCTYPE, with the external subset and the parameter entities that a resolver finds.

Expat is not used for this. It has no bound on parameter entities that holds in every version,
and it does not tell in which entity a declaration begins and ends, which validation must know.

`scanner` expands parameter entities and cuts the input into declarations, and `reader` parses each.
Numbers in brackets are productions of XML 1.0.
"""
