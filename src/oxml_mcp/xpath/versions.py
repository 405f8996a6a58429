"""Checks an expression against the limits, picks its version and keeps it compiled."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from oxml_mcp.document.characters import FORBIDDEN, NCNAME
from oxml_mcp.document.nodes import XML_NAMESPACE
from oxml_mcp.errors import ArgumentError, ExpressionError, LimitError, truncate
from oxml_mcp.limits import EXPRESSION_BYTES, NATIVE, Limits, spell_size, utf8_size
from oxml_mcp.xpath.items import CompiledXPath, UnboundPrefixError, too_deep

VERSIONS = ("auto", "1.0", "3.1")


def compile_xpath(
    expression: str,
    namespaces: Mapping[str, str] | None = None,
    version: str = "auto",
    limits: Limits = NATIVE,
) -> CompiledXPath:
    """`namespaces` maps prefixes to URIs, and "" to the namespace of unprefixed element names."""
    bindings = tuple(namespaces.items()) if namespaces else ()
    # The cache counts entries, so it must not be handed huge ones.
    is_small = sum(len(prefix) + len(uri) for prefix, uri in bindings) <= EXPRESSION_BYTES
    return (_cached_compile if is_small else _compile)(expression, bindings, version, limits)


def _compile(
    expression: str, bindings: tuple[tuple[str, str], ...], version: str, limits: Limits
) -> CompiledXPath:
    if version not in VERSIONS:
        raise ArgumentError(f"The XPath version must be one of: {', '.join(VERSIONS)}.")
    _check_expression(expression)
    for prefix, uri in bindings:
        _check_binding(prefix, uri)
    namespaces = dict(bindings, xml=XML_NAMESPACE)
    try:
        return _compile_version(expression, namespaces, version, limits)
    except RecursionError:
        raise too_deep() from None


_cached_compile = lru_cache(maxsize=64)(_compile)


def _compile_version(
    expression: str, namespaces: Mapping[str, str], version: str, limits: Limits
) -> CompiledXPath:
    # Importing elementpath is slow, and listing the tools does not need it.
    from oxml_mcp.xpath.v1 import compile_10
    from oxml_mcp.xpath.v1.lexer import GrammarError

    auto = version == "auto"
    refusal = None
    if version != "3.1":
        try:
            return compile_10(expression, namespaces, auto=auto)
        except ExpressionError as error:
            if not auto or isinstance(error, UnboundPrefixError):
                raise
            refusal = error

    from oxml_mcp.xpath.v31 import compile_31

    try:
        return compile_31(expression, namespaces, limits, auto=auto)
    except ExpressionError as error:
        # Where both grammars stop at one place, the simpler one explains it better.
        if isinstance(refusal, GrammarError) and refusal.offset == error.offset:
            raise refusal from None
        raise


def _check_expression(expression: str) -> None:
    if (size := utf8_size(expression)) > EXPRESSION_BYTES:
        raise LimitError(
            f"The XPath expression is {size:,} bytes, over the limit of "
            f"{spell_size(EXPRESSION_BYTES)}. Split it into shorter queries."
        )
    if forbidden := FORBIDDEN.search(expression):
        cause = f"U+{ord(forbidden[0]):04X} is not an XML character. Remove it."
        raise ExpressionError(cause, expression, forbidden.start())


def _check_binding(prefix: str, uri: str) -> None:
    if prefix and not NCNAME.fullmatch(prefix):
        problem = "is not a prefix. Each key is a name without a colon, and its value a URI"
    elif prefix and not uri:
        problem = "has an empty URI. A name without a prefix matches no namespace"
    elif prefix == "xml" and uri != XML_NAMESPACE:
        problem = f"is always bound to {XML_NAMESPACE}. Use another prefix"
    elif FORBIDDEN.search(uri):
        problem = "has a URI with a character that XML forbids. Remove it"
    else:
        return
    raise ArgumentError(f'"{truncate(prefix)}" in `namespaces` {problem}.')
