"""XSD 1.0 and 1.1. xmlschema builds the components, and is imported when the first is loaded.

loading/      finds a schema's files and hands them to xmlschema as trees
components/   our overrides of xmlschema's classes, and content models as automata
values/       simple types: lexical rules, facets and patterns
assessment/   the full validator, which finds and words every violation
fast/         a check that can only say "certainly valid"; all else goes to the full validator
"""

from oxml_mcp.validation.xsd.schema import Schema

__all__ = ["Schema"]
