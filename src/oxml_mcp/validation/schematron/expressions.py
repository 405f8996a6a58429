"""Translates the XPath and the content of a rule set, by its query binding and its scopes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn

from oxml_mcp.document.nodes import XML_NAMESPACE, XSLT_NAMESPACE, join_name
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.validation.schematron.source import RuleFile, SourceElement
from oxml_mcp.validation.sources import SCHEMATRON_NAMESPACES
from oxml_mcp.validation.xsd.names import XSD_NAMESPACE
from oxml_mcp.xpath import BUILT_IN, Frame, Function, Item, Items, is_node, syntax
from oxml_mcp.xpath.constructors import TextConstructor
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.syntax import Literal, Syntax
from oxml_mcp.xpath.values.items import string_of
from oxml_mcp.xslt.declarations import Loader
from oxml_mcp.xslt.patterns import Pattern
from oxml_mcp.xslt.scope import Scope, Translate
from oxml_mcp.xslt.source import Inherited, Module, StyleElement

_VERSIONS = {
    **dict.fromkeys(("xslt", "xslt1", "exslt", "xpath"), 1.0),
    **dict.fromkeys(("xslt2", "xslt3", "xpath2", "xpath3", "xpath31"), 3.0),
}
# The usual compilers to XSLT bind these, and published rules rely on it.
_GIVEN_PREFIXES = {"xs": XSD_NAMESPACE, "xsd": XSD_NAMESPACE, "xsl": XSLT_NAMESPACE}
_VARIABLE = re.compile(r"\$([\w.-]+)")
_UNBOUND = re.compile(r"the prefix `(.*)` is not (?:bound|declared)")


class Language:
    """What all the expressions of one rule set share."""

    def __init__(self, root: SourceElement, loader: Loader) -> None:
        self.binding = (root.get("queryBinding") or "xslt").strip().lower()
        if self.binding not in _VERSIONS:
            raise root.error(
                f'the query binding "{truncate(self.binding)}" is not supported. '
                f"These are: {', '.join(_VERSIONS)}."
            )
        self.is_xpath1, self._loader = _VERSIONS[self.binding] == 1, loader
        #: The prefixes that the `ns` elements bind.
        self.namespaces = {
            each.require("prefix").strip(): each.require("uri").strip()
            for each in root.children("ns")
        }
        for each in root.children("ns"):
            if each.require("prefix").strip() and not each.require("uri").strip():
                raise each.error("in an <ns> element, the prefix has an empty URI.")
        written = root.origin.document.names.in_scope(root.element)
        self._prefixes = {**_GIVEN_PREFIXES, **written, **self.namespaces, "xml": XML_NAMESPACE}
        self._prefixes.pop("", None)
        #: Every variable's name as written, in any scope.
        self.declared = {
            each.get("name")
            for each in root.walk()
            if each.kind in ("let", "xsl:variable", "xsl:param")
        }
        loader.program.embedding = _EMBEDDING
        self._modules: dict[RuleFile, Module] = {}

    def styled(self, written: SourceElement) -> StyleElement:
        """As a stylesheet element. XSLT's own elements also see the xmlns prefixes in scope."""
        origin, reader = written.origin, self._loader.modules
        if origin not in self._modules:
            fields = origin.file, origin.document, reader.evaluate, reader.statics, self._prefixes
            module = Module(*fields, self.is_xpath1, partial(self._error, origin))
            self._modules[origin] = reader.modules[origin.file] = module
        version, statics = _VERSIONS[self.binding], dict(reader.statics)
        inherited = Inherited(version, base=origin.file.name, statics=statics)
        styled = StyleElement(self._modules[origin], written.element, inherited, None)
        if not styled.kind:
            styled.namespaces = self._prefixes
        return styled

    def _error(
        self, origin: RuleFile, styled: StyleElement, problem: str, excerpt: str
    ) -> SchemaError:
        label = styled.element.get("id") or styled.element.get("name")
        problem = _UNBOUND.sub(r'the prefix "\1" is not declared by an <ns> element', problem)
        if excerpt and self.is_xpath1:
            problem += f' The query binding "{self.binding}" means XPath 1.0.'
        text = f"in <{styled.name}>{f' {truncate(label)}' if label else ''}, {problem}\n{excerpt}"
        return SourceElement("", styled.element, origin, []).error(text.rstrip())


class Expression:
    """It is compiled when it first runs, since most tests of a large rule set never do."""

    def __init__(
        self, scope: Scope, styled: StyleElement, source: str, tree: Syntax, form: Any
    ) -> None:
        self.source, self.tree = source, tree
        self._compile = partial(
            scope.program.expressions.compile, styled, tree, form, scope.invariant
        )
        self.evaluate: Evaluate[Any] = self._first_run

    def _first_run(self, item: Item, frame: Frame) -> Any:
        self.evaluate = self._compile()
        return self.evaluate(item, frame)


@dataclass(frozen=True)
class RuleScope(Scope):
    language: Language = field(kw_only=True)
    #: The parameters of the abstract pattern that is being instantiated.
    parameters: Mapping[str, str] = field(default_factory=dict)

    def name_of(self, written: SourceElement) -> str:
        return self.language.styled(written).expanded(written.require("name"))

    def get(self, written: SourceElement, attribute: str) -> str | None:
        text = written.get(attribute)
        return text and self._substituted(text)

    def parse(self, written: StyleElement, text: str) -> Syntax:
        return super().parse(written, self._substituted(text))

    def xpath(self, written: SourceElement, attribute: str, form: str = "items") -> Expression:
        (scope, styled), text = self._at(written), written.require(attribute)
        return Expression(scope, styled, self._substituted(text), scope.parse(styled, text), form)

    def optional_xpath(self, written: SourceElement, attribute: str) -> Expression | None:
        return None if written.get(attribute) is None else self.xpath(written, attribute)

    def label(self, written: SourceElement, text: str) -> Expression:
        scope, styled = self._at(written)
        return Expression(
            scope, styled, text, scope.string(styled, scope.parse(styled, text), None), "single"
        )

    def context(self, written: SourceElement) -> tuple[str, Pattern]:
        styled, source = (
            self.language.styled(written),
            self._substituted(written.require("context")),
        )
        tree = self.program.expressions.parse(styled, source, self.variables)
        if tree.type.is_atomic:
            raise written.error("the pattern gives values, and must match nodes.")
        return source, Pattern(self.program.expressions, styled, tree, takes_any_path=True)

    def let(self, written: SourceElement) -> Expression:
        scope, styled = self._at(written)
        if not styled.kind:
            names = {"name": "name", "as": "as", "value": "select"}
            styled.attributes = {
                names[key]: text for key, text in written.element.items() if key in names
            }
            styled.content = [] if "select" in styled.attributes else styled.content
        return Expression(scope, styled, "", scope.value(styled), "items")

    def message(self, written: SourceElement) -> str | Expression:
        """The text of an element's content, in which white space counts."""
        if not len(written.element):
            return written.text
        scope, styled = self._at(written)
        tree = scope.string(styled, _inline(styled, scope), Literal(""))
        return Expression(scope, styled, "", tree, "single")

    def _at(self, written: SourceElement) -> tuple[RuleScope, StyleElement]:
        styled = self.language.styled(written)
        environment = self.program.expressions.site(styled).environment
        return self.changed(environment=environment, embedding=_EMBEDDING), styled

    def _substituted(self, text: str) -> str:
        return _VARIABLE.sub(self._parameter, text) if self.parameters else text

    def _parameter(self, reference: re.Match[str]) -> str:
        """A parameter is replaced as text, so `$a-1` may mean the parameter `a`, minus 1."""
        name = reference[1]
        if name in self.parameters or name not in self.language.declared:
            for length in range(len(name), 0, -1):
                if name[:length] in self.parameters:
                    return self.parameters[name[:length]] + name[length:]
        return reference[0]


def _inline(written: StyleElement, scope: Scope) -> Syntax:
    """Markup of other namespaces, as `emph`, stands for its text."""
    content = list(written.read_content())
    foreign = {
        each.element.tag for each in content if isinstance(each, StyleElement) and not each.kind
    }
    embedding = {**dict.fromkeys(foreign, _inline), **scope.embedding}
    return scope.changed(embedding=embedding).body(written, content)


def _value_of(written: StyleElement, scope: Scope) -> Syntax:
    if (select := written.element.get("select")) is None:
        raise written.error("XTSE0010", "it lacks the attribute select")
    return TextConstructor(scope.string(written, scope.parse(written, select), None))


def _name(written: StyleElement, scope: Scope) -> Syntax:
    return TextConstructor(
        syntax.Call(_NAME, (scope.parse(written, written.element.get("path", ".")),))
    )


def _name_or_text(frame: Frame, items: Items) -> str:
    """`path` is a node to name. Rules also put a call of name() there, whose text is then meant."""
    if items and is_node(items[0]):
        return str(BUILT_IN["name"].body(frame, items[0]))
    return string_of(items[0]) if items else ""


def _misplaced(written: StyleElement, scope: Scope) -> NoReturn:
    raise written.error("XTSE0010", "it is not supported here, so no rule was run")


_NAME = Function("name-or-text(item()*) as xs:string", _name_or_text, given="frame")
_TRANSLATORS: dict[str, Translate] = {
    "value-of": _value_of,
    "name": _name,
    **dict.fromkeys(("emph", "dir", "span"), _inline),
    **dict.fromkeys(("assert", "report", "rule", "let", "include", "extends"), _misplaced),
}
_EMBEDDING = {
    join_name(uri, local): each
    for uri in SCHEMATRON_NAMESPACES
    for local, each in _TRANSLATORS.items()
}
