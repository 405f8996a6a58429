"""The trees that xmlschema builds from: one for each part, with no annotation and no reference.

xmlschema keeps one table of prefixes for a whole document, so a name whose prefix means
something else where it was written is given another prefix here.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from xmlschema import XMLResource

from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.document.qnames import free_prefix, resolve_name
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.validation.xsd.loading.composition import Composition
from oxml_mcp.validation.xsd.loading.files import SchemaFile
from oxml_mcp.validation.xsd.loading.parts import Definition, Part
from oxml_mcp.validation.xsd.names import MODEL_GROUPS, XS

_NAME_LISTS = frozenset(
    words("type ref base itemType memberTypes substitutionGroup refer notQName defaultAttributes")
)
_AFTER_CONTENT = frozenset(
    XS + tag for tag in ("attribute", "attributeGroup", "anyAttribute", "assert")
)
_DERIVED_CONTENT = (XS + "simpleContent", XS + "complexContent")
_LITERALS = frozenset({"value", "default", "fixed"})


class PartTree(XMLResource):
    def __init__(self, part: Part, composition: Composition) -> None:
        self.part, self.limits = part, composition.limits
        self.index = composition.parts.index(part)
        self.is_main = part.file.in_wsdl or part.namespace == composition.parts[0].namespace
        self._composition = composition
        self._origins: dict[Element, tuple[SchemaFile, Element]] = {}
        self._prefixes = {"": "", **part.file.scope(part.file.root)}
        if not part.file.namespace:
            self._prefixes[""] = self._prefixes[""] or part.namespace
        root = self._copy_tag(part.file, part.file.root)
        root.extend([self._copy_definition(definition) for definition in part.definitions])
        if default_group := root.attrib.pop("defaultAttributes", None):
            for complex_type in root.iter(XS + "complexType"):
                _add_attribute_group(complex_type, default_group)
        super().__init__(root, allow="none")

    def get_namespaces(self, *_: Any, **__: Any) -> dict[str, str]:
        return self._prefixes

    def scope(self, element: Element) -> Mapping[str, str]:
        """The bindings where the element was written."""
        file, written = self._origins[element]
        return file.scope(written)

    def written(self, element: Element) -> Element | None:
        """The element as it stands in its file, with its annotation."""
        return self._origins[element][1] if element in self._origins else None

    def error(self, element: Element | None, problem: str) -> SchemaError:
        file, written = self._origins.get(element, self._origins[self.root])  # type: ignore[arg-type]
        return file.error(written, problem)

    def _copy_definition(self, definition: Definition) -> Element:
        copy = self._copy(definition.file, definition.element)
        if definition.name:
            copy.set("name", definition.name)
        if definition.original:
            self._point_at_original(copy, definition)
        return copy

    def _copy(self, file: SchemaFile, element: Element) -> Element:
        copy = self._copy_tag(file, element)
        for child in self._composition.children(element):
            if child.tag.startswith(XS):
                copy.append(self._copy(file, child))
        if copy.tag == XS + "extension":
            # xmlschema takes an empty group for content, which would have to repeat `mixed`.
            copy[:] = [child for child in copy if not _is_empty_group(child)]
        return copy

    def _copy_tag(self, file: SchemaFile, element: Element) -> Element:
        copy = Element(element.tag)
        self._origins[copy] = file, element
        for name, text in element.items():
            if name in _NAME_LISTS:
                text = " ".join(self._requalify(word, file, element) for word in words(text))
            if not name.startswith("{"):
                copy.set(name, text if name in _LITERALS else text.strip(SPACE))
        if "xpath" in copy.attrib:
            self._prefixes = {**file.scope(element), **self._prefixes}
        return copy

    def _requalify(self, qualified: str, file: SchemaFile, element: Element) -> str:
        if qualified.startswith("##"):
            return qualified
        prefix, _, local = qualified.rpartition(":")
        uri = file.scope(element).get(prefix, "")
        if not uri and not file.namespace:
            uri = self.part.namespace
        return qualified if self._prefixes.get(prefix) == uri else self.qualify(uri, local)

    def qualify(self, uri: str, local: str) -> str:
        prefix = next((prefix for prefix, bound in self._prefixes.items() if bound == uri), None)
        if prefix is None:
            prefix = free_prefix(f"ns{len(self._prefixes)}", self._prefixes.__contains__)
            self._prefixes[prefix] = uri
        return f"{prefix}:{local}" if prefix else local

    def _point_at_original(self, copy: Element, definition: Definition) -> None:
        """Within a redefinition, its own name means what it redefines."""
        written = definition.element.get("name", "").strip(SPACE)
        is_type = copy.tag.endswith("Type")
        attribute = "base" if is_type else "ref"
        candidates = [*copy, *copy.iterfind("*/*")] if is_type else copy.iter(copy.tag)
        references = [
            element
            for element in candidates
            if resolve_name(element.get(attribute, ""), self._prefixes)
            == join_name(self.part.namespace, written)
        ]
        if is_type and not references:
            kind = split_name(copy.tag)[1]
            raise self.error(
                copy, f'the redefined {kind} "{truncate(written)}" must be its own base.'
            )
        for element in references:
            element.set(attribute, self.qualify(self.part.namespace, definition.original))


def _is_empty_group(element: Element) -> bool:
    if element.tag not in MODEL_GROUPS or element.tag == XS + "group" or len(element):
        return False
    return element.tag != XS + "choice" or element.get("minOccurs") == "0"


def _add_attribute_group(complex_type: Element, name: str) -> None:
    """What `defaultAttributes` means. xmlschema's own handling mistakes wildcards and imports."""
    if complex_type.get("defaultAttributesApply") in ("false", "0"):
        return
    content = next((child for child in complex_type if child.tag in _DERIVED_CONTENT), None)
    holder = complex_type if content is None else content[0]
    if all(child.get("ref") != name for child in holder.iterfind(XS + "attributeGroup")):
        index = sum(child.tag not in _AFTER_CONTENT for child in holder)
        holder.insert(index, Element(XS + "attributeGroup", ref=name))
