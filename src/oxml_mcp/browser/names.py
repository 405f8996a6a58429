"""What the page knows of names: the bindings it fills in, and what completion offers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice

from oxml_mcp.document import Document
from oxml_mcp.document.nodes import XML_NAMESPACE, split_name
from oxml_mcp.document.prefixes import own_namespaces
from oxml_mcp.inspection.outline import Outline, OutlinePath
from oxml_mcp.operations import Json
from oxml_mcp.xpath import AXIS_NAMES, function_signatures

_NODE_TESTS = ("node", "text", "comment", "processing-instruction")
_MOST_BINDINGS = 200  # each is two fields on the page
_MOST_NAMES = 5_000


class DocumentNames:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    @cached_property
    def bindings(self) -> dict[str, str] | None:
        """None while no document can be read, so that the page keeps those it has."""
        if not self._documents:
            return None
        return dict(islice(own_namespaces(*self._documents).items(), _MOST_BINDINGS))

    def completions(self, namespaces: Mapping[str, str]) -> Json | None:
        """The names that these bindings can reach, as an expression writes them."""
        if not self._documents:
            return None
        prefixed = {uri: f"{prefix}:" for prefix, uri in namespaces.items() if prefix}
        prefixed[XML_NAMESPACE] = "xml:"
        for_elements = {**prefixed, namespaces.get("", ""): ""}
        for_attributes = {**prefixed, "": ""}
        record = self._record
        sample = {
            "record": _qualified([record.tag], for_elements),
            "field": _qualified(record.children, for_elements),
            "attribute": _qualified(record.attributes, for_attributes),
        }
        attributes = (name for path in self._paths for name in path.attributes)
        return {
            "elements": _qualified((path.tag for path in self._paths), for_elements),
            "attributes": _qualified(attributes, for_attributes),
            "sample": {role: names[0] if names else "*" for role, names in sample.items()},
        }

    @cached_property
    def _paths(self) -> list[OutlinePath]:
        return [path for level in merged_outline(self._documents).levels() for path in level]

    @cached_property
    def _record(self) -> OutlinePath:
        """The most repeated element that has children."""
        parents = [path for path in self._paths if path.children]
        return max(parents or self._paths, key=lambda path: path.count)


def merged_outline(documents: Iterable[Document]) -> Outline:
    outline = Outline()
    for document in documents:
        outline.merge(Outline.of(document))
    return outline


def keywords(version: str) -> Json:
    """The functions of an XPath version with their signatures, and the axes."""
    functions = function_signatures(version) | dict.fromkeys(_NODE_TESTS, "()")
    return {"functions": functions, "axes": list(AXIS_NAMES)}


def _qualified(names: Iterable[str], prefix_of: Mapping[str, str]) -> list[str]:
    distinct = map(split_name, dict.fromkeys(names))
    return [prefix_of[uri] + local for uri, local in distinct if uri in prefix_of][:_MOST_NAMES]
