"""RELAX NG, in both syntaxes, validated by derivatives of patterns.

compact_tokens, compact   translate the compact syntax to a tree in the XML syntax
source, loading           check that tree, and simplify it to patterns (sections 3 and 4)
restrictions              refuse the patterns that section 7 prohibits
derivatives, automaton    what may follow each attribute, text and child, worked out on demand
validation                walks a document, and words each violation
"""

from oxml_mcp.validation.relaxng.grammar import RelaxNG

__all__ = ["RelaxNG"]
