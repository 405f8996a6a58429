"""Compiles the XPath of a rule set, by its query binding and with what is in scope."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from oxml_mcp.document.nodes import join_name
from oxml_mcp.errors import ArgumentError, ExpressionError, truncate
from oxml_mcp.limits import MIB, Limits
from oxml_mcp.validation.schematron.source import XSLT_NAMESPACE, SourceElement
from oxml_mcp.validation.xsd.names import XSD_NAMESPACE
from oxml_mcp.xpath import Function, StaticContext, UnboundPrefixError, XPath

_VERSIONS = {
    **dict.fromkeys(("xslt", "xslt1", "xpath"), "1.0"),
    **dict.fromkeys(("xslt2", "xslt3", "xpath2", "xpath3", "xpath31"), "3.1"),
}
# The usual compilers to XSLT bind these, and published rules rely on it.
_GIVEN_PREFIXES = {"xs": XSD_NAMESPACE, "xsd": XSD_NAMESPACE, "xsl": XSLT_NAMESPACE}
_LONGEST_EXPRESSION = MIB  # whole code lists are written into tests
_VARIABLE = re.compile(r"\$([\w.-]+)")


class Language:
    """What all the expressions of one rule set share."""

    def __init__(self, root: SourceElement, limits: Limits) -> None:
        self.binding = (root.get("queryBinding") or "xslt").strip().lower()
        if self.binding not in _VERSIONS:
            raise root.error(
                f'the query binding "{truncate(self.binding)}" is not supported. '
                f"These are: {', '.join(_VERSIONS)}."
            )
        self.version, self.limits = _VERSIONS[self.binding], limits
        #: Those of the `ns` elements.
        self.namespaces = {
            each.require("prefix").strip(): each.require("uri").strip()
            for each in root.children("ns")
        }
        written = root.origin.document.names.in_scope(root.element)
        self._prefixes = {**_GIVEN_PREFIXES, **written, **self.namespaces}
        self._prefixes.pop("", None)
        self.functions: dict[str, Function] = {}
        #: Every variable's name as written, in any scope.
        self.declared = {
            each.get("name")
            for each in root.walk()
            if each.kind in ("let", "xsl:variable", "xsl:param")
        }
        self._compiled: dict[object, XPath] = {}

    def prefixes(self, written: SourceElement) -> Mapping[str, str]:
        """An XSLT element also has the prefixes that are declared around it."""
        if not written.kind.startswith("xsl:"):
            return self._prefixes
        around = written.origin.document.names.in_scope(written.element)
        return {**self._prefixes, **{prefix: uri for prefix, uri in around.items() if prefix}}

    def expanded_name(self, written: SourceElement, name: str) -> str:
        prefix, _, local = name.strip().rpartition(":")
        if prefix and prefix not in self.prefixes(written):
            raise written.error(_unbound(prefix))
        return join_name(self.prefixes(written)[prefix] if prefix else "", local)

    def compile(
        self, written: SourceElement, text: str, variables: frozenset[str], version: str = ""
    ) -> XPath:
        prefixes = self.prefixes(written)
        key = text, variables, version, prefixes is self._prefixes or tuple(prefixes.items())
        if key not in self._compiled:
            static = StaticContext(
                prefixes,
                version or self.version,
                variables,
                self.functions,
                self.limits,
                _LONGEST_EXPRESSION,
                xslt_current=True,
            )
            try:
                self._compiled[key] = XPath(text, static)
            except UnboundPrefixError as error:
                raise written.error(_unbound(error.prefix)) from None
            except ExpressionError as error:
                raise written.error(self._unreadable(written, error, static.version)) from None
            except ArgumentError as error:
                raise written.error(f"in an <ns> element, {error.cause}") from None
        return self._compiled[key]

    def _unreadable(self, written: SourceElement, error: ExpressionError, version: str) -> str:
        name = f" {truncate(label)}" if (label := written.get("id") or written.get("name")) else ""
        reading = (
            f' The query binding "{self.binding}" means XPath 1.0.' if version == "1.0" else ""
        )
        return f"in <{written.name}>{name}, {error.cause}{reading}\n{error.excerpt}"


def _unbound(prefix: str) -> str:
    return f'the prefix "{truncate(prefix)}" is not declared by an <ns> element.'


@dataclass(frozen=True)
class Scope:
    language: Language
    variables: frozenset[str] = frozenset()
    #: The parameters of the abstract pattern that is being instantiated.
    parameters: Mapping[str, str] = field(default_factory=dict)

    def plus(self, names: Iterable[str]) -> Scope:
        return replace(self, variables=self.variables.union(names))

    def name_of(self, written: SourceElement) -> str:
        return self.language.expanded_name(written, written.require("name"))

    def get(self, written: SourceElement, attribute: str) -> str | None:
        text = written.get(attribute)
        return text and self._substituted(text)

    def xpath(self, written: SourceElement, attribute: str) -> XPath:
        return self.compile(written, self._substituted(written.require(attribute)))

    def optional_xpath(self, written: SourceElement, attribute: str) -> XPath | None:
        return None if written.get(attribute) is None else self.xpath(written, attribute)

    def compile(self, written: SourceElement, text: str) -> XPath:
        return self.language.compile(written, text, self.variables)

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
