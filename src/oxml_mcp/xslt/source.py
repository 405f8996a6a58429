"""The elements of a stylesheet as written, each with what it inherits (XSLT 3.0, 3.4 to 4.3).

An element's content is read on first use, since most of a large stylesheet never runs.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.external import File
from oxml_mcp.document.locations import quoted, rebase
from oxml_mcp.document.nodes import XML_BASE, XML_NAMESPACE, XML_SPACE, split_name
from oxml_mcp.errors import truncate
from oxml_mcp.remedies import Remedy
from oxml_mcp.serialization.parameters import BOOLEANS, expanded_name
from oxml_mcp.xpath.values.collations import CODEPOINTS
from oxml_mcp.xslt import elements
from oxml_mcp.xslt.elements import XSLT
from oxml_mcp.xslt.errors import StylesheetError

UNNAMED_MODE = "#unnamed"
DECIMAL = re.compile(r"\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)\s*")

_IN_XSLT = f"{{{XSLT}}}"
_RESERVED = re.compile(
    r"\{http://www\.w3\.org/(1999/XSL/Transform|2005/xpath-functions(/math|/map|/array)?"
    r"|XML/1998/namespace|2001/XMLSchema(-instance)?|2005/xqt-errors|2000/xmlns/)\}"
)
_NO_SPACE_BEFORE = ("param", "sort", "context-item", "on-completion")
STANDARD_NAMES = frozenset(elements.attributes_of("").allowed)


@dataclass(eq=False)
class Module:
    file: File
    document: Document
    #: Evaluates `use-when` to a boolean, or with `is_template` a shadow attribute to a string.
    evaluate: Callable[[StyleElement, str, bool], Any]
    #: The static variables that are declared so far, in all modules.
    statics: dict[str, Any]
    #: Prefixes that are bound without being declared, as in Schematron.
    prefixes: Mapping[str, str] = field(default_factory=dict)
    #: Whether its expressions are limited to the grammar and the functions of XPath 1.0.
    is_xpath1: bool = False
    #: For a language that embeds XSLT: makes the error from an element, a problem and an excerpt.
    error: Callable[[StyleElement, str, str], Exception] | None = None
    #: Whether version 1.0 may have unknown attributes. libxslt lets large libraries keep some.
    is_lenient: bool = False


class Inherited(NamedTuple):
    version: float = 3.0
    expands_text: bool = False
    default_namespace: str = ""
    default_mode: str = UNNAMED_MODE
    #: The namespaces that literal result elements do not copy.
    excluded: frozenset[str] = frozenset([XSLT])
    extensions: frozenset[str] = frozenset()
    preserves_space: bool = False
    #: The module's name, changed by any `xml:base`.
    base: str = ""
    #: The static variables that were declared before this element's declaration.
    statics: Mapping[str, Any] = {}


class StyleElement:
    def __init__(
        self, module: Module, element: Element, inherited: Inherited, parent: StyleElement | None
    ) -> None:
        self.module, self.element, self.parent, self.inherited = module, element, parent, inherited
        tag = element.tag
        #: The local name of an XSLT element, and "" for any other.
        self.kind = tag[len(_IN_XSLT) :] if tag.startswith(_IN_XSLT) else ""
        #: The attributes that XSLT defines. On a literal result element they have a prefix.
        self.attributes: Mapping[str, str] = element.attrib
        if not self.kind:
            own = (pair for pair in element.items() if pair[0].startswith(_IN_XSLT))
            self.attributes = {name[len(_IN_XSLT) :]: value for name, value in own}
        if (base := element.get(XML_BASE)) is not None:
            self._inherit(base=rebase(inherited.base, base))
        if (space := element.get(XML_SPACE)) is not None:
            self._inherit(preserves_space=space.strip(SPACE) == "preserve")
        #: False if `use-when` leaves it out.
        self.is_used = True
        names = self.attributes.keys()
        has_shadows = self.kind and "_" in "".join(names) and any(name[0] == "_" for name in names)
        if has_shadows or not STANDARD_NAMES.isdisjoint(names):
            self._read_standard_attributes(has_shadows=bool(has_shadows))

    def _inherit(self, **changes: Any) -> None:
        self.inherited = self.inherited._replace(**changes)

    def _read_standard_attributes(self, *, has_shadows: bool) -> None:
        written, evaluate = self.attributes, self.module.evaluate
        if (default := written.get("xpath-default-namespace")) is not None:
            self._inherit(default_namespace=default.strip(SPACE))
        test = written.get("use-when")
        if has_shadows and "_use-when" in written:
            test = evaluate(self, written["_use-when"], True)
        if test is not None and not evaluate(self, test, False):
            self.is_used = False
            return
        if has_shadows:
            shadows = {k[1:]: evaluate(self, v, True) for k, v in written.items() if k[0] == "_"}
            self.attributes = {k: v for k, v in written.items() if k[0] != "_"} | shadows
            if "xpath-default-namespace" in shadows:
                self._inherit(default_namespace=shadows["xpath-default-namespace"])
        if (version := self.get("version")) is not None and self.kind != "output":
            if not DECIMAL.fullmatch(version):
                raise self.error("XTSE0110", f'the version "{truncate(version)}" is no number')
            self._inherit(version=float(version))
        if self.get("expand-text") is not None:
            self._inherit(expands_text=self.flag("expand-text"))
        if (mode := self.token("default-mode")) is not None:
            self._inherit(default_mode=mode if mode == UNNAMED_MODE else self.expanded(mode))
        if extensions := self._namespaces_in("extension-element-prefixes", "XTSE1430"):
            self._inherit(extensions=self.inherited.extensions | extensions)
        if excluded := extensions | self._namespaces_in("exclude-result-prefixes", "XTSE0808"):
            self._inherit(excluded=self.inherited.excluded | excluded)
        collations = self.get("default-collation")
        known = [uri for uri in words(collations or "") if "www.w3.org/" in uri]
        if collations is not None and known[:1] != [CODEPOINTS]:
            raise self.error("XTSE0125", f"the only `default-collation` is {CODEPOINTS}")

    def _namespaces_in(self, attribute: str, code: str) -> frozenset[str]:
        prefixes = words(self.get(attribute) or "")
        if prefixes == ["#all"] and attribute == "exclude-result-prefixes":
            return frozenset(self.namespaces.values())
        found = [self.namespaces.get("" if each == "#default" else each) for each in prefixes]
        if None in found:
            prefix = truncate(prefixes[found.index(None)])
            raise self.error(code, f"`{attribute}` names `{prefix}`, which is not declared")
        return frozenset(filter(None, found))

    # Attributes

    def get(self, attribute: str) -> str | None:
        return self.attributes.get(attribute)

    def token(self, attribute: str) -> str | None:
        text = self.attributes.get(attribute)
        return text and text.strip(SPACE)

    def flag(self, attribute: str, default: bool = False) -> bool:
        text = self.token(attribute)
        if text is not None and text not in BOOLEANS:
            raise self.error("XTSE0020", f'`{attribute}` is yes or no, not "{truncate(text)}"')
        return default if text is None else BOOLEANS[text]

    @cached_property
    def namespaces(self) -> Mapping[str, str]:
        """The same object as its parent's, if it declares none."""
        names = self.module.document.names
        if self.parent and not names.declared(self.element):
            return self.parent.namespaces
        return {**self.module.prefixes, **names.in_scope(self.element), "xml": XML_NAMESPACE}

    def expanded(self, name: str, default_namespace: str = "") -> str:
        """A name that is written here, as `local` or `{uri}local`."""
        name = name.strip(SPACE)
        namespaces = self.namespaces if ":" in name else {"": default_namespace}
        try:
            return expanded_name(name, namespaces)
        except KeyError as unbound:
            cause = f"the prefix `{truncate(unbound.args[0])}` is not declared"
            raise self.error("XTSE0280", cause) from None
        except ValueError:
            raise self.error("XTSE0020", f'"{truncate(name)}" is not a name') from None

    def name_test(self, test: str, default_namespace: str = "") -> tuple[str | None, str | None]:
        """The URI and the local name, with None for a wildcard."""
        if test == "*" or test.startswith("*:"):
            return None, self.expanded(test[2:]) if test != "*" else None
        if test.endswith((":*", "}*")):
            return split_name(self.expanded(f"{test[:-1]}any"))[0], None
        return split_name(self.expanded(test, default_namespace))

    def own_name(self, written: str | None = None) -> str:
        """The name of something that the stylesheet declares. By default, that in `name`."""
        name = self.expanded(self.attributes["name"] if written is None else written)
        if _RESERVED.match(name) and name != f"{_IN_XSLT}initial-template":
            raise self.error("XTSE0080", f"the namespace of `{truncate(name)}` is reserved")
        return name

    @property
    def is_compatible(self) -> bool:
        """Whether it has the behaviour of XSLT 1.0."""
        return self.inherited.version < 2

    @property
    def is_forwards(self) -> bool:
        """Whether it may be from a later version, whose unknown parts are ignored."""
        return self.inherited.version > 3

    def check(self) -> None:
        """Checks its attributes against the table in `elements.py`."""
        row = elements.ELEMENTS[self.kind] if self.kind else elements.LITERAL_ELEMENT
        allowed, required = elements.attributes_of(row)
        for name, value in self.attributes.items():
            if name not in allowed:
                is_lenient = self.is_forwards or (self.is_compatible and self.module.is_lenient)
                if not is_lenient and (name[0] != "{" or name.startswith(_IN_XSLT)):
                    raise self.error("XTSE0090", f"it has no attribute `{truncate(name)}`")
            elif allowed[name] and value.strip(SPACE) not in allowed[name]:
                choices = ", ".join(allowed[name])
                raise self.error(
                    "XTSE0020", f'`{name}` is one of {choices}, not "{truncate(value)}"'
                )
        for name in required:
            if name not in self.attributes:
                raise self.error("XTSE0010", f"it needs the attribute `{name}`")
        if self.get("type") is not None or self.token("validation") == "strict":
            raise self.error("XTSE1660", "schema awareness (`type`, `validation`) is not supported")
        if self.kind in elements.EMPTY and self.content:
            raise self.error("XTSE0260", "it must be empty")

    # Content

    @cached_property
    def content(self) -> list[StyleElement | str]:
        if not (len(self.element) or self.element.text):
            return []
        content = list(self.read_content())
        if self.kind == "text":
            return content
        if not self.inherited.preserves_space or self.kind in elements.WITHOUT_TEXT:
            return [part for part in content if not isinstance(part, str) or part.strip(SPACE)]
        kinds = ["", *(getattr(part, "kind", "") for part in content), ""]
        return [
            part
            for before, part, after in zip(kinds, content, kinds[2:], strict=False)
            if not isinstance(part, str)
            or part.strip(SPACE)
            or (before != "catch" and after not in _NO_SPACE_BEFORE)
        ]

    @property
    def has_value(self) -> bool:
        """Whether it has `select` or content."""
        return bool(self.content) or "select" in self.attributes

    def read_content(self) -> Iterator[StyleElement | str]:
        """One at a time, since `use-when` may read a static variable declared just before."""
        text = self.element.text or ""
        for element in self.element:
            if isinstance(element.tag, str):
                inherited, statics = self.inherited, self.module.statics
                if self.parent is None and statics:
                    inherited = inherited._replace(statics=dict(statics))
                if (child := StyleElement(self.module, element, inherited, self)).is_used:
                    if text:
                        yield text
                    yield child
                    text = ""
            text += element.tail or ""
        if text:
            yield text

    def children(self, *kinds: str) -> list[StyleElement]:
        """Its children, which must all be of these kinds."""
        found, rest = self.leading(*kinds)
        if rest:
            what = "text" if isinstance(rest[0], str) else f"<{rest[0].name}>"
            raise self.error("XTSE0010", f"it cannot hold {what}")
        return found

    def leading(self, *kinds: str) -> tuple[list[StyleElement], list[StyleElement | str]]:
        """The children of these kinds with which its content starts, and the rest."""
        found = []
        for part in self.content:
            if isinstance(part, str) or part.kind not in kinds:
                break
            part.check()
            found.append(part)
        return found, self.content[len(found) :]

    # Errors

    @property
    def name(self) -> str:
        return truncate(self.module.document.names.qualified(self.element))

    @property
    def uri(self) -> str:
        return split_name(self.element.tag)[0]

    @property
    def line(self) -> int:
        return self.module.document.positions.line(self.element)

    @property
    def place(self) -> str:
        """Such as `<xsl:if> at line 3 of "a.xsl"`."""
        name, line, _ = self.position
        return f"<{self.name}> at line {line}" + (f" of {quoted(name)}" if name else "")

    def error(
        self, code: str, cause: str, excerpt: str = "", remedy: Remedy | None = None
    ) -> Exception:
        if self.module.error and not remedy:
            return self.module.error(self, f"{cause} ({code}).", excerpt)
        text = f"The stylesheet is incorrect in {self.place}: {cause} ({code})."
        error = StylesheetError(code, f"{text}\n{excerpt}" if excerpt else text, remedy)
        error.module, error.line, error.column = self.position
        return error

    @property
    def position(self) -> tuple[str, int, int]:
        positions = self.module.document.positions
        name = positions.file(self.element) or self.module.file.name
        return name, self.line, positions.column(self.element)
