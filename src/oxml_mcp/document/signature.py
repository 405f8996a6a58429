"""Finds an XML Signature. It covers white space too, so even a new layout breaks it."""

from __future__ import annotations

from oxml_mcp.document.reader import parse
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import Limits
from oxml_mcp.remedies import Remedy

_NAMESPACE = "http://www.w3.org/2000/09/xmldsig#"

SIGNATURE_HINT = (
    "The document has an XML signature, which a change to the signed part breaks, even one of "
    "layout. Keep the original, or sign it again."
)


class SignedDocumentError(OxmlError):
    """A signed file was to be replaced."""

    def __init__(self) -> None:
        super().__init__(
            "The document has an XML signature, which this change would break.",
            Remedy("{force} changes it all the same."),
        )


def is_signed(document: Document) -> bool:
    return bool(document.by_tag(f"{{{_NAMESPACE}}}Signature"))


def is_signed_text(text: str, limits: Limits) -> bool:
    """For a well-formed text that has no tree yet. Few documents need one for this."""
    return _NAMESPACE in text and is_signed(parse(text, limits, need_values=False, compact=False))
