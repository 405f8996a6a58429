"""Makes trees from events. Every tree that is not parsed from XML text is made here.

An event goes into the node that is open. With none open, it makes a node without a parent, which
is added to `items`. Adjacent texts are joined, and each prefix that a name needs is declared.
The caller must ensure that names are XML names, and that texts hold only XML characters.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import count
from typing import Any, Literal, TypeAlias
from xml.etree.ElementTree import Element

from oxml_mcp.document.built import NODE_BYTES, Budget, BuiltDocument, BuiltElement, Naming
from oxml_mcp.document.names import Names
from oxml_mcp.document.nodes import (
    COMMENT,
    DOCUMENT,
    HOLDER,
    INSTRUCTION,
    XML_NAMESPACE,
    Attribute,
    Namespace,
    Node,
    Text,
    join_name,
    split_name,
)
from oxml_mcp.document.positions import Span
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import LimitError, TransformError, truncate
from oxml_mcp.limits import ELEMENT_DEPTH, KIB, Limits

#: What the events can get wrong. XQuery and XSLT have a code for each.
Problem: TypeAlias = Literal["late", "in document", "duplicate", "conflict", "default namespace"]

_NO_BINDINGS: Mapping[str, str] = {}
_UNNAMED = Naming("", None, _NO_BINDINGS, _NO_BINDINGS)
_BYTES_PER_CHARGE = 64 * KIB


class _NotInherited(dict[str, str]):
    """The bindings of an element that does not pass them on to its children."""


class ElementName:
    """A name with the namespaces to declare on its element. Make it once, to use many times."""

    __slots__ = ("bindings", "declared", "is_inherited", "latest", "qualified", "tag")

    def __init__(
        self,
        tag: str,
        prefix: str = "",
        namespaces: Mapping[str, str] = _NO_BINDINGS,
        *,
        is_inherited: bool = True,
    ) -> None:
        uri, local = split_name(tag)
        prefix = "xml" if uri == XML_NAMESPACE else prefix if uri else ""
        self.tag, self.qualified = tag, f"{prefix}:{local}" if prefix else local
        self.declared = namespaces
        #: `declared`, plus the binding of the name's prefix. An empty URI undeclares its prefix.
        self.bindings = {**namespaces, prefix: uri}
        self.bindings.pop("xml", None)
        self.is_inherited = is_inherited
        self.latest = _UNNAMED


def element_names(uri: str, names: str) -> dict[str, ElementName]:
    """For local names with spaces between them, in a default namespace."""
    return {name: ElementName(join_name(uri, name)) for name in names.split()}


class Builder:
    #: Whether an attribute replaces an earlier one of its name, as in XSLT, or is an error.
    replaces_attributes = False
    document_class = BuiltDocument

    def __init__(self, budget: Budget | Limits, base_uri: str | None = None) -> None:
        """Builders that share a `Budget` share its limit."""
        self.items: list[Any] = []
        self.base_uri = base_uri
        self._budget = budget if isinstance(budget, Budget) else Budget(budget)
        #: The innermost open node, and those around it. None stands outside the tree.
        self._node: Any = None
        self._outer: list[Any] = []
        self._tree: Any = None
        self._texts: list[str] = []
        self._size = 0
        self._built_names: dict[Any, Any] = {}
        #: Whether the latest event was a `value`.
        self.follows_value = False
        #: The latest started element, and the bindings that it makes itself.
        self._own_of: Any = None
        self._own: Mapping[str, str] = _NO_BINDINGS
        #: Those of them that were declared explicitly, and not added by namespace fix-up.
        self._declared: Mapping[str, str] = _NO_BINDINGS

    @property
    def is_open(self) -> bool:
        return self._node is not None

    @property
    def current(self) -> Element:
        """The innermost open node."""
        return self._node  # type: ignore[no-any-return]

    @property
    def document(self) -> BuiltDocument:
        """The latest tree."""
        return self._tree  # type: ignore[no-any-return]

    def start_document(self) -> None:
        """Within another node, a document node stands for its children."""
        self._outer.append(self._node)
        self.follows_value = False
        if self._node is None:
            self._node = self._leaf(DOCUMENT, None)
            self.items.append(self._node)

    def start(
        self, tag: str, prefix: str = "", namespaces: Mapping[str, str] = _NO_BINDINGS
    ) -> None:
        """`tag` is `{uri}local` or `local`."""
        self.open(ElementName(tag, prefix, namespaces))

    def open(self, name: ElementName) -> None:
        """As `start`, and quicker."""
        parent, element = self._node, BuiltElement(name.tag)
        if parent is None:
            self._tree = self.document_class(element, self._budget, self.base_uri)
            self.items.append(element)
            outer = _NO_BINDINGS
        else:
            if self._texts:
                self._end_text()
            parent.append(element)
            outer = parent.naming.scope
            if len(self._outer) >= ELEMENT_DEPTH:
                self._check_depth(1)
        naming = name.latest
        element.naming = naming if naming.outer is outer else self._naming(name, outer)
        element.tree = self._tree
        self._outer.append(parent)
        self._node = self._own_of = element
        self._own, self._declared, self.follows_value = name.bindings, name.declared, False
        self._size += NODE_BYTES
        if self._size > _BYTES_PER_CHARGE:
            self._charge()

    def end(self) -> None:
        """Ends the innermost open element or document node."""
        parent = self._outer.pop()
        if self._texts and parent is not self._node:
            self._end_text()
        self._node, self.follows_value = parent, False
        if parent is None:
            self._charge()

    def attribute(self, name: str, value: str, prefix: str = "") -> None:
        """An attribute in a namespace gets another prefix if its own is missing or taken."""
        element = self._node
        if element is None:
            element = self._leaf(HOLDER, None)
            self.items.append(Attribute(element, name))
        else:
            if self._texts or len(element) or element.naming is _UNNAMED:
                self._misplaced("an attribute")
            if element.get(name) is not None and not self.replaces_attributes:
                local = truncate(split_name(name)[1])
                raise self.error("duplicate", f"the element has two attributes named `{local}`")
        element.set(name, str(value))
        if name[0] == "{":
            self._name_attribute(element, name, prefix)
        self.follows_value = False
        self._size += NODE_BYTES + len(value)
        if self._size > _BYTES_PER_CHARGE or self._node is None:
            self._charge()

    def namespace(self, prefix: str, uri: str) -> None:
        element, self.follows_value = self._node, False
        if element is None:
            self.items.append(Namespace(self._leaf(HOLDER, None), prefix, uri))
            return self._charge()
        if self._texts or len(element) or element.naming is _UNNAMED:
            self._misplaced("a namespace")
        own_prefix = element.naming.qualified.rpartition(":")[0]
        is_declared, self._declared = prefix in self._declared, {**self._declared, prefix: uri}
        if prefix == "xml" or (taken := self._own.get(prefix, uri)) == uri:
            return self._bind(element, prefix, uri)
        if not prefix and element.tag[0] != "{":
            cause = "an element in no namespace cannot have a default namespace"
            raise self.error("default namespace", cause)
        users = [
            name
            for name, written in getattr(element, "attribute_names", _NO_BINDINGS).items()
            if written.partition(":")[0] == prefix
        ]
        if is_declared:
            cause = f"the prefix `{truncate(prefix)}` is bound to two namespaces on one element"
            raise self.error("conflict", cause)
        # The declaration takes the prefix, so the names that used it get another.
        other = self._free_prefix(element, prefix)
        qualified = f"{other}:{split_name(element.tag)[1]}" if prefix == own_prefix else None
        self._bind(element, other, taken, qualified)
        self._bind(element, prefix, uri)
        for name in users:
            self._name_attribute(element, name, other)
        return None

    def text(self, text: str) -> None:
        self.follows_value = False
        if self._node is None:
            self.items.append(Text(self._leaf(HOLDER, text), False))
            self._charge()
        elif text:
            self._size += len(text) + NODE_BYTES if self._texts else len(text)
            self._texts.append(text)
            if self._size > _BYTES_PER_CHARGE:
                self._charge()

    def value(self, text: str) -> None:
        """As `text`, with a space between two values in a row."""
        self.text(f" {text}" if self.follows_value else text)
        self.follows_value = True

    def comment(self, text: str) -> None:
        self._add_leaf(COMMENT, text)

    def instruction(self, target: str, data: str) -> None:
        self._add_leaf(INSTRUCTION, f"{target} {data}" if data else target)

    def copy(self, document: Document, node: Node, *, keeps_namespaces: bool = True) -> None:
        """Without `keeps_namespaces`, an element gets only the namespaces that its names use."""
        if type(node) is Text:
            self.text((node.owner.tail if node.is_tail else node.owner.text) or "")
        elif type(node) is Attribute:
            name = node.name
            prefix = document.names.qualified(node).partition(":")[0] if name[0] == "{" else ""
            self.attribute(name, node.owner.get(name, ""), prefix)
        elif not isinstance(node, Element):
            assert isinstance(node, Namespace)
            self.namespace(node.prefix, node.uri)
        elif not isinstance(node.tag, str):
            self._add_leaf(node.tag, node.text or "")
        elif node.tag == DOCUMENT:
            self.start_document()
            self.text(node.text or "")
            for child in node:
                self.copy(document, child, keeps_namespaces=keeps_namespaces)
                self.text(child.tail or "")
            self.end()
        else:
            self.open_copy(document, node, keeps_namespaces=keeps_namespaces)
            known = self._names_in(document).setdefault((ElementName, keeps_namespaces), {})
            self._copy_content(document.names, node, self._node, keeps_namespaces, known, 1)
            self.end()

    def open_copy(
        self,
        document: Document,
        element: Element,
        *,
        keeps_namespaces: bool = True,
        is_inherited: bool = True,
    ) -> None:
        """Starts an element with the same name and namespaces, and no attributes."""
        names = document.names
        scope = names.in_scope(element) if keeps_namespaces else _NO_BINDINGS
        key = element.tag, names.qualified(element), is_inherited
        known = self._names_in(document)
        if (name := known.get(key)) is None or name.declared is not scope:
            prefix = key[1].rpartition(":")[0]
            name = known[key] = ElementName(element.tag, prefix, scope, is_inherited=is_inherited)
        self.open(name)

    def place(self, line: int, column: int = 1, span: Span = (0, 0)) -> None:
        """Where the latest text, comment, instruction or started element is in its source."""
        node = self._node
        latest = node[-1] if len(node) else node
        places = vars(self._tree).setdefault("places", {})
        key = Text(latest, latest is not node) if self._texts else latest
        places.setdefault(key, (line, column, span))

    def error(self, problem: Problem, cause: str) -> Exception:
        """A language overrides this, to give its own error code."""
        return TransformError(f"The XML cannot be built: {cause}.")

    def _names_in(self, document: Document) -> dict[Any, Any]:
        """The cache of names for copies from `document`. All built trees share one cache."""
        return self._built_names if isinstance(document, BuiltDocument) else document.indexes

    def _copy_content(
        self,
        names: Names,
        source: Element,
        copy: Any,
        keeps_namespaces: bool,
        known: dict[object, ElementName],
        depth: int,
    ) -> None:
        """Copies the attributes and descendants. It inlines the work of `open`, for speed."""
        text = copy.text = source.text
        size = len(text) if text else 0
        for name, value in source.items():
            copy.set(name, value)
            size += NODE_BYTES + len(value)
            if name[0] == "{":
                prefix = names.qualified(Attribute(source, name)).rpartition(":")[0]
                self._name_attribute(copy, name, prefix)
        if len(source):
            tree, outer, is_uniform = self._tree, copy.naming.scope, names.is_uniform
            for child in source:
                tag, tail = child.tag, child.tail
                new = BuiltElement(tag)
                new.tree, new.tail = tree, tail
                copy.append(new)
                size += NODE_BYTES + len(tail) if tail else NODE_BYTES
                if type(tag) is not str:
                    new.naming, new.text = _UNNAMED, child.text
                    size += len(child.text or "")
                    continue
                if depth + len(self._outer) >= ELEMENT_DEPTH:
                    self._check_depth(depth)
                found = known.get(tag) if is_uniform else None
                found = found or _name_of(names, child, keeps_namespaces, known)
                naming = found.latest
                new.naming = naming if naming.outer is outer else self._naming(found, outer)
                if len(child) or child.keys():
                    self._copy_content(names, child, new, keeps_namespaces, known, depth + 1)
                elif text := child.text:
                    new.text = text
                    size += len(text)
        self._size += size
        if self._size > _BYTES_PER_CHARGE:
            self._charge()

    def _naming(self, name: ElementName, outer: Mapping[str, str]) -> Naming:
        start = _NO_BINDINGS if type(outer) is _NotInherited else outer
        scope = self._merged(start, name.bindings, is_inherited=name.is_inherited)
        name.latest = naming = Naming(name.qualified, outer, scope, _differences(outer, scope))
        return naming

    def _merged(
        self, scope: Mapping[str, str], bindings: Mapping[str, str], *, is_inherited: bool
    ) -> Mapping[str, str]:
        is_same_kind = is_inherited != (type(scope) is _NotInherited)
        if is_same_kind and all(scope.get(prefix, "") == uri for prefix, uri in bindings.items()):
            return scope
        merged = {prefix: uri for prefix, uri in {**scope, **bindings}.items() if uri}
        self._size += len(merged)
        return merged if is_inherited else _NotInherited(merged)

    def _bind(self, element: Any, prefix: str, uri: str, qualified: str | None = None) -> None:
        if prefix == "xml":
            return
        if element is self._own_of and self._own.get(prefix) != uri:
            self._own = {**self._own, prefix: uri}
        old = element.naming
        if qualified or old.scope.get(prefix) != uri:
            is_inherited = type(old.scope) is not _NotInherited
            scope = self._merged(old.scope, {prefix: uri}, is_inherited=is_inherited)
            declared = _differences(old.outer or _NO_BINDINGS, scope)
            element.naming = Naming(qualified or old.qualified, old.outer, scope, declared)

    def _name_attribute(self, element: Any, name: str, prefix: str) -> None:
        uri, local = split_name(name)
        scope, own = element.naming.scope, self._own if element is self._own_of else _NO_BINDINGS
        if uri == XML_NAMESPACE:
            prefix = "xml"
        elif prefix in ("", "xml", "xmlns") or own.get(prefix, uri) != uri:
            bound = (each for each, other in scope.items() if each and other == uri)
            prefix = next(bound, "") or self._free_prefix(element, prefix)
        if element.tag != HOLDER:
            self._bind(element, prefix, uri)
        if not hasattr(element, "attribute_names"):
            element.attribute_names = {}
        element.attribute_names[name] = f"{prefix}:{local}"

    def _free_prefix(self, element: Any, stem: str) -> str:
        stem = "ns" if stem in ("", "xml", "xmlns") else f"{stem}_"
        return next(new for n in count() if (new := f"{stem}{n}") not in element.naming.scope)

    def _leaf(self, tag: Any, text: str | None) -> BuiltElement:
        """A node with no name. It begins a tree if none is open."""
        leaf = BuiltElement(tag)
        if self._node is None:
            self._tree = self.document_class(leaf, self._budget, self.base_uri)
        leaf.tree, leaf.naming, leaf.text = self._tree, _UNNAMED, text and str(text)
        self._size += NODE_BYTES + len(text or "")
        return leaf

    def _add_leaf(self, tag: Any, text: str) -> None:
        if self._texts:
            self._end_text()
        leaf, self.follows_value = self._leaf(tag, text), False
        (self.items if self._node is None else self._node).append(leaf)
        if self._size > _BYTES_PER_CHARGE or self._node is None:
            self._charge()

    def _end_text(self) -> None:
        node, text = self._node, "".join(self._texts)
        self._texts.clear()
        if len(node):
            node[-1].tail = text
        else:
            node.text = text

    def _misplaced(self, what: str) -> None:
        if self._node.tag == DOCUMENT or self._outer[-1] is self._node:
            raise self.error("in document", f"{what} cannot be a child of a document node")
        raise self.error("late", f"{what} must come before the element's text and children")

    def _check_depth(self, more: int) -> None:
        """A document node does not count."""
        nested = {each for each in (*self._outer, self._node) if each is not None}
        if len(nested) - (self._tree.top.tag == DOCUMENT) + more > ELEMENT_DEPTH:
            raise LimitError(f"Elements were built more than {ELEMENT_DEPTH} deep, the limit.")

    def _charge(self) -> None:
        size, self._size = self._size, 0
        self._budget.charge(self._tree, size)


def _differences(outer: Mapping[str, str], scope: Mapping[str, str]) -> Mapping[str, str]:
    if scope is outer:
        return _NO_BINDINGS
    changed = {prefix: uri for prefix, uri in scope.items() if outer.get(prefix) != uri}
    return changed | {prefix: "" for prefix in outer if prefix not in scope}


def _name_of(
    names: Names, element: Element, keeps_namespaces: bool, known: dict[object, ElementName]
) -> ElementName:
    """The name for a descendant of the element that is being copied."""
    qualified = names.qualified(element)
    declared = names.declared(element) if keeps_namespaces else _NO_BINDINGS
    key = element.tag if names.is_uniform else (element.tag, qualified)
    if not declared and key in known:
        return known[key]
    name = ElementName(element.tag, qualified.rpartition(":")[0], declared)
    if not declared:
        known[key] = name
    return name
