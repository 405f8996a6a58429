"""The public names of `oxml_mcp`."""

from oxml_mcp.diff import Change
from oxml_mcp.edit import Edit, EditError
from oxml_mcp.errors import (
    ArgumentError,
    ExpressionError,
    LimitError,
    NotWellFormedError,
    OxmlError,
    SchemaError,
    TransformError,
)
from oxml_mcp.library.collection import XmlCollection
from oxml_mcp.library.document import XmlDocument, json_to_xml, parse
from oxml_mcp.library.matches import Matches, XmlNode
from oxml_mcp.library.query import Query
from oxml_mcp.library.results import Diff, Edited, EditedCollection, Reports
from oxml_mcp.library.schemas import RelaxNG, Rules, Schema
from oxml_mcp.library.stylesheet import Stylesheet, Transformed
from oxml_mcp.operations.schema import InferredSchema
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.schema_tools.samples.sample import Sample
from oxml_mcp.tools import call_tool, list_tools
from oxml_mcp.transform import transform_arguments, transform_result
from oxml_mcp.validation.report import Report, Violation
from oxml_mcp.version import __version__
from oxml_mcp.xslt.errors import StylesheetError, TransformationError

__all__ = [
    "ArgumentError",
    "Change",
    "Diff",
    "Edit",
    "EditError",
    "Edited",
    "EditedCollection",
    "ExpressionError",
    "Hint",
    "InferredSchema",
    "LimitError",
    "Matches",
    "NotWellFormedError",
    "OxmlError",
    "Query",
    "RelaxNG",
    "Remedy",
    "Report",
    "Reports",
    "Rules",
    "Sample",
    "Schema",
    "SchemaError",
    "Stylesheet",
    "StylesheetError",
    "TransformError",
    "TransformationError",
    "Transformed",
    "Violation",
    "XmlCollection",
    "XmlDocument",
    "XmlNode",
    "__version__",
    "call_tool",
    "json_to_xml",
    "list_tools",
    "parse",
    "transform_arguments",
    "transform_result",
]
