"""The tokens that take the place of elementpath's. Each reads its own syntax and evaluates it.

As in any Pratt parser, `nud` reads an expression that the token starts, `led` one that it
continues, and `lbp` says how tightly it binds.
"""
