"""OASIS XML Catalogs 1.1: maps public identifiers and URLs to the locations of local copies."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import normalize_space
from oxml_mcp.document.external import File, Reference
from oxml_mcp.document.locations import rebase
from oxml_mcp.document.nodes import XML_BASE, is_element, split_name
from oxml_mcp.document.reader import parse_file
from oxml_mcp.lazy import unquote
from oxml_mcp.limits import NATIVE

_NAMESPACE = "urn:oasis:names:tc:entity:xmlns:xml:catalog"
_HEAD = 16_384  # room for a licence comment before the root element

# For each entry: the attribute to match, and the attribute with the target.
_ENTRIES = {
    "system": ("systemId", "uri"),
    "uri": ("name", "uri"),
    "public": ("publicId", "uri"),
    "rewriteSystem": ("systemIdStartString", "rewritePrefix"),
    "rewriteURI": ("uriStartString", "rewritePrefix"),
    "systemSuffix": ("systemIdSuffix", "uri"),
    "uriSuffix": ("uriSuffix", "uri"),
    "delegateSystem": ("systemIdStartString", "catalog"),
    "delegateURI": ("uriStartString", "catalog"),
    "delegatePublic": ("publicIdStartString", "catalog"),
    "nextCatalog": ("", "catalog"),
}

_URN = "urn:publicid:"
_URN_CHARACTERS = str.maketrans({"+": " ", ":": "//", ";": "::"})


def _identifiers(reference: Reference) -> tuple[str, str]:
    """The system and the public identifier. Either may be a public one in a URN (section 6.4)."""
    location, public_id = reference.location, reference.public_id or ""
    if location.startswith(_URN):
        public_id = public_id or location
    if public_id.startswith(_URN):
        public_id = unquote(public_id.removeprefix(_URN).translate(_URN_CHARACTERS))
    return location, public_id


def is_catalog(text: str) -> bool:
    return _NAMESPACE in text[:_HEAD]


class Catalog:
    """Entries for system identifiers and for URIs both serve both, as people mix them up."""

    def __init__(self, file: File) -> None:
        self.file = file
        #: By kind of entry: what it matches, and its target as seen from the catalog's folder.
        self._entries: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._add(parse_file(file, NATIVE, None).root, "", prefers_public=True)

    def locations(self, reference: Reference) -> Iterator[str]:
        """Where the file may be, in the order of section 7.1.2."""
        location, public_id = _identifiers(reference)
        yield from (target for _, target in self._matching(location.__eq__, "system", "uri"))
        for start, target in self._matching(location.startswith, "rewriteSystem", "rewriteURI"):
            yield target + location.removeprefix(start)
        for _, target in self._matching(location.endswith, "systemSuffix", "uriSuffix"):
            yield target
        if public_id:
            yield from (target for _, target in self._matching(public_id.__eq__, "public"))

    def further_catalogs(self, reference: Reference) -> list[str]:
        location, public_id = _identifiers(reference)
        entries = [
            *self._matching(location.startswith, "delegateSystem", "delegateURI"),
            *self._matching(public_id.startswith, "delegatePublic"),
            *self._entries["nextCatalog"],
        ]
        return [target for _, target in entries]

    def _matching(self, matches: Callable[[str], bool], *kinds: str) -> list[tuple[str, str]]:
        found = [entry for kind in kinds for entry in self._entries[kind] if matches(entry[0])]
        return sorted(found, key=lambda entry: -len(entry[0]))

    def _add(self, element: Element, base: str, *, prefers_public: bool) -> None:
        namespace, kind = split_name(element.tag)
        if namespace != _NAMESPACE:
            return
        base = rebase(base, element.get(XML_BASE, ""))
        if kind in ("catalog", "group"):
            prefers_public = element.get("prefer", "public" if prefers_public else "") == "public"
            for child in filter(is_element, element):
                self._add(child, base, prefers_public=prefers_public)
        # XML gives a system identifier with every public one, so prefer="system" turns these off.
        elif kind in _ENTRIES and (prefers_public or kind not in ("public", "delegatePublic")):
            key, target = (element.get(name, "") for name in _ENTRIES[kind])
            self._entries[kind].append((normalize_space(key), rebase(base, target)))
