"""What the page knows of names: the bindings it fills in, and what completion offers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import XML_NAMESPACE, split_name
from oxml_mcp.document.outline import Branch, levels
from oxml_mcp.document.prefixes import suggested_prefixes
from oxml_mcp.tools.declaration import Json
from oxml_mcp.xpath.v1.axes import AXES
from oxml_mcp.xpath.v1.functions import FUNCTIONS

_NODE_TESTS = ("node", "text", "comment", "processing-instruction")
_MOST_BINDINGS = 200  # each is two fields on the page
_MOST_NAMES = 5_000


class DocumentNames:
    def __init__(self, document: Document) -> None:
        self._document = document

    def bindings(self) -> dict[str, str]:
        """xml_inspect's prefixes, and the default namespace unless that would hide an element."""
        bindings = dict(list(suggested_prefixes(self._document).items())[:_MOST_BINDINGS])
        default = next((uri for prefix, uri in self._document.bindings if not prefix), "")
        if default and all(branch.tag.startswith("{") for branch in self._branches):
            return {"": default, **bindings}
        return bindings

    def spelled(self, namespaces: Mapping[str, str]) -> Json:
        """The names that these bindings can reach, as an expression writes them."""
        prefixed = {uri: f"{prefix}:" for prefix, uri in namespaces.items() if prefix}
        prefixed[XML_NAMESPACE] = "xml:"
        for_elements = {**prefixed, namespaces.get("", ""): ""}
        for_attributes = {**prefixed, "": ""}
        record = self._record
        fields = (branch.tag for branch in self._branches if branch.parent is record)
        sample = {
            "record": _spell([record.tag], for_elements),
            "field": _spell(fields, for_elements),
            "attribute": _spell(self._attributes[record], for_attributes),
        }
        attributes = (name for names in self._attributes.values() for name in names)
        return {
            "elements": _spell((branch.tag for branch in self._branches), for_elements),
            "attributes": _spell(attributes, for_attributes),
            "sample": {role: names[0] if names else "*" for role, names in sample.items()},
        }

    @cached_property
    def _branches(self) -> list[Branch]:
        return [branch for level in levels(self._document) for branch in level]

    @cached_property
    def _attributes(self) -> dict[Branch, list[str]]:
        return {branch: branch.attribute_names() for branch in self._branches}

    @cached_property
    def _record(self) -> Branch:
        """The most repeated element that has children."""
        parents = [branch.parent for branch in self._branches if branch.parent]
        return max(parents or self._branches, key=lambda branch: len(branch.elements))


def keywords(version: str) -> Json:
    """The functions of an XPath version with their signatures, and the axes."""
    functions = {name: function.signature for name, function in FUNCTIONS.items()}
    if version != "1.0":
        from oxml_mcp.xpath.v31 import function_signatures  # slow to import

        later = function_signatures()
        functions = later if version == "3.1" else later | functions
    return {"functions": functions | dict.fromkeys(_NODE_TESTS, "()"), "axes": list(AXES)}


def _spell(names: Iterable[str], prefix_of: Mapping[str, str]) -> list[str]:
    distinct = map(split_name, dict.fromkeys(names))
    return [prefix_of[uri] + local for uri, local in distinct if uri in prefix_of][:_MOST_NAMES]
