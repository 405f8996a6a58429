"""XSD 1.0 and 1.1 on xmlschema, which is imported when the first schema is loaded.

loading/      finds a schema's files and hands them to xmlschema as trees
components/   xmlschema's classes with their faults mended, and content models as automata
values/       simple types: lexical rules, facets and patterns
assessment/   the plain path, which finds and words every violation
fast/         a check that can only say "certainly valid"; all else takes the plain path
"""

from oxml_mcp.schema.report import Report, Violation
from oxml_mcp.schema.schema import Schema

__all__ = ["Report", "Schema", "Violation"]
