"""The Python API: parse once, then ask. Nothing is paged, and failures are raised as OxmlError."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from oxml_mcp.document import refuse_leading_space
from oxml_mcp.document.cache import DocumentCache
from oxml_mcp.document.decoding import decode
from oxml_mcp.document.formatting import EmptyElements
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.limits import UNPAGED
from oxml_mcp.schema import Report, Schema
from oxml_mcp.tools import Host
from oxml_mcp.tools.dispatch import run_tool
from oxml_mcp.transform import xml_to_json


@dataclass(frozen=True)
class Matches:
    values: list[str]
    #: Why a name matched nothing, or a result is NaN.
    hints: list[str]


class XmlDocument:
    """A parsed document. Made by `parse`."""

    def __init__(self, text: str) -> None:
        trees = DocumentCache(budget_bytes=0)  # which still holds the latest tree
        self._document = trees.parse(text, UNPAGED)
        self._host = Host(limits=UNPAGED, trees=trees)

    @property
    def prefixes(self) -> dict[str, str]:
        """A prefix for each of the document's namespaces, to pass to `query`."""
        return suggested_prefixes(self._document)

    def query(
        self,
        xpath: str,
        namespaces: Mapping[str, str] | None = None,
        *,
        xpath_version: Literal["auto", "1.0", "3.1"] = "auto",
        output: Literal["text", "xml", "json", "path"] = "text",
    ) -> Matches:
        result = self._run(
            "xml_query",
            xpath=xpath,
            namespaces=dict(namespaces or {}),
            xpath_version=xpath_version,
            output=output,
        )
        return Matches(result["values"], result["hints"])

    def inspect(self) -> dict[str, Any]:
        """What xml_inspect gives, with nothing left out."""
        return self._run("xml_inspect")

    def validate(self, schema: Schema) -> Report:
        refuse_leading_space(self._document.text)
        return schema.validate(self._document)

    def format(self, indent: int = 2, empty_elements: EmptyElements = "self-closing") -> str:
        formatted: str = self._run("xml_format", indent=indent, empty_elements=empty_elements)[
            "xml"
        ]
        return formatted

    def to_json(self, *, force_list: Sequence[str] = (), lossless: bool = True) -> dict[str, Any]:
        text = self._document.text
        return xml_to_json(text, force_list=force_list, lossless=lossless, limits=UNPAGED)

    def _run(self, tool: str, **arguments: object) -> dict[str, Any]:
        answer, hints = run_tool(tool, {"xml": self._document.text, **arguments}, self._host)
        return {**answer.data, "hints": hints}


def parse(xml: str | bytes) -> XmlDocument:
    """`xml` is the content, never a path. Bytes are decoded by XML's own rule."""
    return XmlDocument(xml if isinstance(xml, str) else decode(xml))
