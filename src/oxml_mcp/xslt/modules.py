"""Reads a stylesheet's modules, and gives each declaration its import precedence (section 3.11)."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document, parse
from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.external import File, Reference
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import is_element
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.errors import LimitError, LocatedError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.remedies import Remedy
from oxml_mcp.serialization.parameters import BOOLEANS
from oxml_mcp.xslt.elements import DECLARATIONS, EXSLT_FUNCTION
from oxml_mcp.xslt.source import STANDARD_NAMES, Inherited, Module, StyleElement

SUPPLY_IT = Remedy("Supply it with {schemas}, under its path from the stylesheet.")
MOST_DECLARATIONS = 200_000  # modules that each import another twice grow as 2^n
_DEEPEST = 100
_ROOTS = ("stylesheet", "transform")


@dataclass(eq=False)
class Level:
    """A module with those that it includes."""

    #: The precedence of the first level that it imports, directly or not.
    lowest: int
    precedence: int = -1


class Declaration(NamedTuple):
    written: StyleElement
    level: Level

    @property
    def precedence(self) -> int:
        return self.level.precedence


@dataclass
class ModuleReader:
    resolver: Resolver
    limits: Limits
    evaluate: Callable[[StyleElement, str, bool], Any]
    #: Takes a static variable or parameter when it is reached, and sets it in `statics`.
    declare_static: Callable[[Declaration], None]
    statics: dict[str, Any] = field(default_factory=dict)
    #: In the order written. Sort them by precedence once all are read.
    declarations: list[Declaration] = field(default_factory=list)
    modules: dict[File, Module] = field(default_factory=dict)
    _open: list[Element] = field(default_factory=list)
    exslt_functions: list[Declaration] = field(default_factory=list)
    _precedences: Iterator[int] = field(default_factory=count)
    _references: int = 0
    _annotations: set[str | None] = field(default_factory=set)

    def root(self, file: File, fragment: str = "") -> StyleElement | None:
        """With `fragment`, the stylesheet that is embedded under that id."""
        if file not in self.modules:
            document = parse_module(file, self.limits, self.resolver)
            self.modules[file] = Module(file, document, self.evaluate, self.statics)
        module = self.modules[file]
        element: Element | None = module.document.root
        if fragment:
            named = (each for each in module.document.root.iter() if each.get("id") == fragment)
            element = module.document.ids.get(fragment, next(named, None))
        if element is None or not is_element(element):
            return None
        inherited = Inherited(base=file.name, statics=dict(self.statics))
        return StyleElement(module, element, inherited, None)

    def read_level(self, read: Callable[[Level], None]) -> None:
        level = Level(next(self._precedences))
        read(level)
        level.precedence = next(self._precedences)

    def read_module(self, root: StyleElement, level: Level) -> None:
        if not root.is_used:
            return
        if root.kind not in _ROOTS:
            if root.kind == "package":
                raise root.error("XTSE0165", "packages are not supported")
            if root.kind or root.get("version") is None:
                cause = "a stylesheet is an xsl:stylesheet, or an element with `xsl:version`"
                raise root.error("XTSE0150", cause)
            self.declarations.append(Declaration(root, level))  # a simplified stylesheet
            return
        root.check()
        self._annotations.add(root.token("input-type-annotations"))
        if {"strip", "preserve"} <= self._annotations:
            raise root.error("XTSE0265", "the modules disagree on `input-type-annotations`")
        self._open.append(root.element)
        for child in root.read_content():
            if not isinstance(child, str):
                self.read_declaration(child, level)
            elif child.strip(SPACE):
                raise root.error("XTSE0120", f'it holds the text "{truncate(child.strip(), 30)}"')
        self._open.pop()

    def read_declaration(self, written: StyleElement, level: Level) -> None:
        if written.element.tag == EXSLT_FUNCTION:
            self.exslt_functions.append(Declaration(written, level))
        if written.kind not in DECLARATIONS:
            if not written.uri:
                raise written.error("XTSE0130", "an element at the top level needs a namespace")
            if written.kind and not written.is_forwards:
                raise written.error("XTSE0010", "it cannot stand at the top level")
            return
        written.check()
        if written.kind == "use-package":
            raise written.error("XTSE3000", "packages are not supported")
        if written.kind == "import-schema":
            raise written.error("XTSE1650", "schema awareness is not supported")
        if written.kind == "include":
            self.read_module(self._referenced(written), level)
        elif written.kind == "import":
            self.read_level(lambda inner: self.read_module(self._referenced(written), inner))
        else:
            self.declarations.append(Declaration(written, level))
            if written.flag("static"):
                self.declare_static(self.declarations[-1])

    def _referenced(self, reference: StyleElement) -> StyleElement:
        self._references += 1
        size = self._references + len(self.declarations)
        if size > MOST_DECLARATIONS or len(self._open) > _DEEPEST:
            raise LimitError(
                f"With its modules, the stylesheet has more than {MOST_DECLARATIONS:,} "
                f"declarations or nests more than {_DEEPEST} deep, the limits."
            )
        href = reference.token("href") or ""
        location, _, fragment = href.partition("#")
        file: File | None = reference.module.file
        if location:
            file = self.resolver.find(Reference(location, base_of(reference), "module"))
        root = file and self.root(file, fragment)
        if root is None:
            raise reference.error("XTSE0165", f"{quoted(href)} is missing", remedy=SUPPLY_IT)
        if root.element in self._open:
            raise reference.error("XTSE0180", f"{quoted(href)} leads back to itself")
        return root


def base_of(written: StyleElement) -> File:
    """The base for relative locations in an element."""
    return File(written.inherited.base, "", written.module.file.listed)


def parse_module(file: File, limits: Limits, resolver: Resolver) -> Document:
    try:
        return parse(
            file.text,
            limits,
            name=file.name or None,
            resolver=resolver.for_file(file),
            compact=False,
        )
    except LocatedError as error:
        error.file = error.file or file.name or "the stylesheet"
        raise


def merged_attributes(
    declarations: Sequence[Declaration], code: str, ignored: Container[str]
) -> dict[str, str]:
    """Each attribute has the value of the highest precedence, where all must agree on it."""
    values: dict[str, tuple[int, str]] = {}
    for written, level in reversed(declarations):
        for name, text in written.attributes.items():
            if name in ignored or name[0] == "{" or (name in STANDARD_NAMES and name != "version"):
                continue
            precedence, kept = values.setdefault(name, (level.precedence, text))
            if precedence == level.precedence and _comparable(kept) != _comparable(text):
                raise written.error(code, f"another declaration gives `{name}` another value")
    return {name: text for name, (_, text) in values.items()}


def _comparable(text: str) -> object:
    return BOOLEANS.get(text.strip(SPACE), frozenset(words(text)))
