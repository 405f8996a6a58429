"""The schema documents for what was observed: one for each namespace, with named complex types."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container
from copy import deepcopy
from itertools import count
from typing import Any
from xml.etree.ElementTree import Element, QName, SubElement

from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.schema_tools.inference.datatypes import ANY_VALUE, chosen
from oxml_mcp.schema_tools.inference.observation import (
    GLOBAL,
    NAMED_TYPE,
    Kind,
    Observations,
    Observed,
)
from oxml_mcp.schema_tools.inference.ordering import Item, sequence_of
from oxml_mcp.typed_json.markup import build_document, write_document
from oxml_mcp.validation.xsd.names import BUILT_IN_NAMESPACES, XS, XSD_NAMESPACE


def write_schemas(observations: Observations, limits: Limits) -> tuple[str, dict[str, str]]:
    """The main schema, and the others by their file names."""
    writer = _Writer(observations)
    texts = {
        name: write_document(
            build_document(root, writer.prefixes, limits, use_default=False), limits, indent=True
        )
        for name, root in writer.documents().items()
    }
    return texts.pop(""), texts


class _Writer:
    def __init__(self, observations: Observations) -> None:
        self._kinds = dict(observations.kinds)
        self._defaulted = observations.defaulted
        self._main = split_name(next(iter(self._kinds)).name)[0]
        self.prefixes = {self._main: "tns", **observations.prefixes}
        #: By namespace, the definitions, and the namespaces that they refer to.
        self._definitions: dict[str, list[Element]] = defaultdict(list, {self._main: []})
        self._imports: dict[str, dict[str, None]] = defaultdict(dict)
        self._type_names: dict[Observed, str] = {}
        self._taken = {kind.name for kind in self._kinds if kind.parent == NAMED_TYPE}
        self._pending: list[tuple[str, Kind, Observed]] = []
        self._refuse_lax_faults()
        self._join_with_globals()
        self._types = _shared_types(self._kinds)

    def _refuse_lax_faults(self) -> None:
        """Inside an xs:anyType nothing can be skipped, as the other types skip these."""
        kinds = [kind for kind, observed in self._kinds.items() if observed.has_xsi_type]
        origins = {kind: kind for kind in kinds}
        for kind in kinds:
            observed = self._kinds[kind]
            if observed.has_odd_xml_attribute or any(it[-1] == "*" for it in observed.children):
                raise SchemaError(
                    f"No schema was inferred: <{truncate(split_name(origins[kind].name)[1])}> has "
                    "an xsi:type only in places, and elsewhere holds elements of XSD itself or an "
                    "invalid xml:lang, xml:space or xml:id."
                )
            for child in map(kind.child, observed.children):
                if child not in origins:
                    origins[child] = origins[kind]
                    kinds.append(child)

    def _join_with_globals(self) -> None:
        """An element that may have an xsi:type is an xs:anyType. Where it has none, each element
        inside is validated by the global declaration of its name, which must then allow it.
        """
        if any(it.has_xsi_type and it.children for it in self._kinds.values()):
            for kind, observed in self._kinds.items():
                is_local = kind.parent not in (GLOBAL, NAMED_TYPE)
                if is_local and (shared := self._kinds.get(Kind(GLOBAL, kind.name))):
                    self._kinds[Kind(GLOBAL, kind.name)] = shared = deepcopy(shared)
                    shared.merge(observed)

    def documents(self) -> dict[str, Element]:
        """By file name, which is empty for the main one."""
        attributes = Observed()
        for kind, observed in self._kinds.items():
            uri = split_name(kind.name)[0]
            if kind.parent == GLOBAL:
                self._definitions[uri].append(self._declaration(kind, uri))
            elif kind.parent == NAMED_TYPE:
                self._pending.append((kind.name, kind, observed))
            attributes.merge(Observed(values=observed.values))
        for name, candidates in attributes.values.items():
            uri, local = split_name(name)
            if uri and uri not in BUILT_IN_NAMESPACES:
                built_in = self._name(XS + chosen(candidates, local), uri)
                self._definitions[uri].append(_xs("attribute", name=local, type=built_in))
        for name, kind, observed in self._pending:
            self._definitions[split_name(name)[0]].append(self._complex_type(name, kind, observed))
        files = {self._main: ""}
        for uri in self._definitions:
            files.setdefault(
                uri, f"{_unused(self._stem(uri), [it[:-4] for it in files.values()])}.xsd"
            )
        self._imports[self._main] = dict.fromkeys(files)
        return {name: self._schema(uri, files) for uri, name in files.items()}

    def _stem(self, uri: str) -> str:
        """Safe as a file name on any system."""
        prefix = self.prefixes.get(uri, "other" if uri else "none")
        return "ns-" + re.sub("[^a-z0-9-]", "_", prefix.lower())[:40]

    def _schema(self, uri: str, files: dict[str, str]) -> Element:
        root = _xs("schema", targetNamespace=uri, elementFormDefault=uri and "qualified")
        for other in self._imports[uri]:
            if other not in (uri, XSD_NAMESPACE):
                root.append(_xs("import", namespace=other, schemaLocation=files[other]))
        root.extend(self._definitions[uri])
        return root

    def _name(self, name: str, home: str) -> Any:
        """A reference from the schema for the namespace `home`."""
        self._imports[home][split_name(name)[0]] = None
        return (QName(name),)

    def _declaration(self, kind: Kind, home: str) -> Element:
        observed, shared = self._kinds[kind], self._types.get(kind)
        uri, local = split_name(kind.name)
        if observed.has_xsi_type:
            type_name = XS + "anyType"
        elif shared is None:
            type_name = XS + chosen(observed.values.get("", ANY_VALUE), local)
        elif not (type_name := self._type_names.get(shared, "")):
            stem = join_name(
                uri or home, re.sub("^[a-z]", lambda it: it[0].upper(), local) + "Type"
            )
            type_name = self._type_names[shared] = _unused(stem, self._taken)
            self._taken.add(type_name)
            self._pending.append((type_name, kind, shared))
        return _xs(
            "element",
            name=local,
            type=self._name(type_name, home),
            form="unqualified" * (uri != home),
            nillable="true" * observed.is_nillable,
        )

    def _complex_type(self, name: str, kind: Kind, observed: Observed) -> Element:
        home, local = split_name(name)
        holder = definition = _xs("complexType", name=local)
        if observed.children:
            definition.attrib |= {"mixed": "true"} if observed.has_text else {}
            definition.append(self._particle(_model(observed), kind, home))
        elif observed.has_space:
            base = self._name(XS + chosen(observed.values[""], split_name(kind.name)[1]), home)
            SubElement(definition, XS + "simpleContent").append(
                holder := _xs("extension", base=base)
            )
        built_in: dict[str, None] = {}
        for attribute, times in observed.attribute_counts.items():
            uri, local = split_name(attribute)
            use = "required" * (times == observed.count and local not in self._defaulted)
            if uri in BUILT_IN_NAMESPACES:
                built_in[uri] = None
            elif uri:
                holder.append(_xs("attribute", ref=self._name(attribute, home), use=use))
            else:
                simple = self._name(XS + chosen(observed.values[attribute], local), home)
                holder.append(_xs("attribute", name=local, type=simple, use=use))
        if built_in:  # to declare xml:lang would take a copy of xml.xsd
            holder.append(_xs("anyAttribute", namespace=" ".join(built_in), processContents="skip"))
        return definition

    def _particle(self, item: Item, parent: Kind, home: str) -> Element:
        uri, local = split_name(item.name)
        if item.items:
            particle = _xs(item.name)
            particle.extend([self._particle(each, parent, home) for each in item.items])
        elif local == "*":
            particle = _xs("any", namespace=uri, processContents="skip")
        elif (kind := parent.child(item.name)).parent == GLOBAL:
            particle = _xs("element", ref=self._name(item.name, home))
        else:
            particle = self._declaration(kind, home)
        particle.attrib |= {"minOccurs": "0"} if item.is_optional else {}
        particle.attrib |= {"maxOccurs": "unbounded"} if item.repeats else {}
        return particle


def _shared_types(kinds: dict[Kind, Observed]) -> dict[Kind, Observed]:
    """Elements of one name under different parents share a type if they have a member in common."""
    types: dict[Kind, Observed] = {}
    by_member: dict[tuple[str, str], Observed] = {}
    for kind, observed in kinds.items():
        members = [*observed.children, *(f"@{name}" for name in observed.attribute_counts)]
        if members and kind.parent != NAMED_TYPE:
            keys = [(kind.name, member) for member in observed.children or members]
            shared = next((by_member[key] for key in keys if key in by_member), Observed())
            shared.merge(observed)
            types[kind] = shared
            for key in keys:
                by_member.setdefault(key, shared)
    return types


def _model(observed: Observed) -> Item:
    names = observed.children
    if observed.has_text:
        return Item("choice", True, True, list(map(Item, names)))
    items = sequence_of(observed.pairs)
    has_wildcard = any(name.endswith("*") for name in names)
    if any(item.items for item in items) and not (observed.has_repeated_child or has_wildcard):
        return Item("all", items=[Item(it, it not in (observed.always or ())) for it in names])
    return items[0] if len(items) == 1 and items[0].items else Item("sequence", items=items)


def _xs(local: str, /, **attributes: Any) -> Element:
    """Without the attributes that are empty."""
    return Element(XS + local, {name: value for name, value in attributes.items() if value})


def _unused(stem: str, taken: Container[str]) -> str:
    return next(it for it in (f"{stem}{n if n > 1 else ''}" for n in count(1)) if it not in taken)
