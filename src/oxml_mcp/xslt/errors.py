"""What a stylesheet can get wrong. `code` is the specification's name, which users can look up."""

from __future__ import annotations

from oxml_mcp.errors import OxmlError
from oxml_mcp.remedies import Remedy


class XsltError(OxmlError):
    #: Where the element at fault begins, for an editor to mark. Line 0 means that there is none.
    module, line, column = "", 0, 0

    def __init__(self, code: str, cause: str, remedy: Remedy | None = None) -> None:
        super().__init__(cause, remedy)
        self.code = code


class StylesheetError(XsltError):
    """The stylesheet is incorrect, whatever the source."""


class TransformationError(XsltError):
    """A run failed."""

    #: Such as ` in <xsl:if> at line 3`, with nothing of the source.
    place = ""
