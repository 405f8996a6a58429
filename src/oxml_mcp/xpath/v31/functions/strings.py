"""Functions on strings and URIs."""

from __future__ import annotations

import re
from sys import maxunicode

from oxml_mcp.document.characters import FORBIDDEN, SPACE, normalize_space, words
from oxml_mcp.errors import truncate
from oxml_mcp.limits import EXPRESSION_BYTES
from oxml_mcp.xpath.v1 import functions as v1
from oxml_mcp.xpath.v31.context import Run
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.functions.collations import folding
from oxml_mcp.xpath.v31.functions.registry import function
from oxml_mcp.xpath.v31.values.atomic import Atomic, Base64, Uri, spell
from oxml_mcp.xpath.v31.values.casting import cast
from oxml_mcp.xpath.v31.values.items import Item, Items, string_of

_SEARCH = "(xs:string?, xs:string?, xs:string)"
# RFC 3986, appendix B. urljoin() would resolve only against the schemes that it knows.
_URI = re.compile(r"([A-Za-z][\w+.-]*:)?(//[^/?#]*)?([^?#]*)(\?[^#]*)?(#.*)?", re.DOTALL)
_NO_URI = re.compile(r"^:|%(?![0-9A-Fa-f]{2})|#[^#]*#")


@function("string(item()?) as xs:string", omitted=".")
def _string(item: Item) -> str:
    return "" if item is None else string_of(item)


@function(
    "concat(xs:anyAtomicType?, xs:anyAtomicType?) as xs:string",
    given="run",
    arities=range(2, EXPRESSION_BYTES),  # no expression has room for more
)
def _concat(run: Run, *values: Atomic) -> str:
    return run.joined([spell(value) for value in values if value is not None])


@function("string-join(xs:anyAtomicType*, xs:string) as xs:string", given="run")
def _string_join(run: Run, values: Items, separator: str = "") -> str:
    return run.joined([v if isinstance(v, str) else spell(v) for v in values], separator)


@function("codepoints-to-string(xs:integer*) as xs:string")
def _codepoints_to_string(codepoints: Items) -> str:
    for codepoint in codepoints:
        if not 0 <= codepoint <= maxunicode or FORBIDDEN.match(chr(codepoint)):
            raise Fault("FOCH0001", f"{truncate(spell(codepoint), 20)} is not an XML character")
    return "".join(map(chr, codepoints))


@function("substring(xs:string?, xs:double, xs:double) as xs:string")
def _substring(text: str | None, start: float, length: float | None = None) -> str:
    return v1.substring(text or "", start, length)


@function("string-length(xs:string?) as xs:integer", omitted="string(.)")
def _string_length(text: str | None) -> int:
    return len(text or "")


@function("normalize-space(xs:string?) as xs:string", omitted="string(.)")
def _normalize_space(text: str | None) -> str:
    return normalize_space(text or "")


@function("translate(xs:string?, xs:string, xs:string) as xs:string")
def _translate(text: str | None, old: str, new: str) -> str:
    return v1.translate(text or "", old, new)


def _both(text: str | None, other: str | None, collation: str | None) -> tuple[str, str]:
    fold = folding(collation)
    return fold(text or ""), fold(other or "")


@function(f"contains{_SEARCH} as xs:boolean")
def _contains(text: str | None, part: str | None, collation: str | None = None) -> bool:
    return str.find(*_both(text, part, collation)) >= 0


@function(f"starts-with{_SEARCH} as xs:boolean")
def _starts_with(text: str | None, part: str | None, collation: str | None = None) -> bool:
    return str.startswith(*_both(text, part, collation))


@function(f"ends-with{_SEARCH} as xs:boolean")
def _ends_with(text: str | None, part: str | None, collation: str | None = None) -> bool:
    return str.endswith(*_both(text, part, collation))


@function(f"substring-before{_SEARCH} as xs:string")
def _substring_before(text: str | None, part: str | None, collation: str | None = None) -> str:
    return (text or "")[: max(str.find(*_both(text, part, collation)), 0)]


@function(f"substring-after{_SEARCH} as xs:string")
def _substring_after(text: str | None, part: str | None, collation: str | None = None) -> str:
    start = str.find(*_both(text, part, collation))
    return (text or "")[start + len(part or "") :] if start >= 0 else ""


@function(f"compare{_SEARCH} as xs:integer?")
def _compare(text: str | None, other: str | None, collation: str | None = None) -> int | None:
    left, right = _both(text, other, collation)
    return None if text is None or other is None else (left > right) - (left < right)


@function("contains-token(xs:string*, xs:string, xs:string) as xs:boolean")
def _contains_token(texts: Items, token: str, collation: str | None = None) -> bool:
    fold = folding(collation)
    return any(fold(token.strip(SPACE)) in words(fold(text)) for text in texts)


@function("collation-key(xs:string, xs:string) as xs:base64Binary")
def _collation_key(text: str, collation: str | None = None) -> Base64:
    return Base64(folding(collation)(text).encode())  # UTF-8 sorts as code points do


@function("default-language() as xs:language")
def _default_language() -> Atomic:
    return cast("en", "language")


@function("resolve-uri(xs:string?, xs:string) as xs:anyURI?")
def resolve_uri(relative: str | None, base: str = "") -> Uri | None:
    if relative is None:
        return None
    if _uri_parts(relative)[0]:
        return Uri(relative)
    scheme, authority, path, _, fragment = _uri_parts(base)
    if not scheme or fragment or not (authority or path.startswith("/")):
        raise Fault("FORG0002", f'the base "{truncate(base)}" is not an absolute URI with a path')
    return joined_uri(base, relative)


def joined_uri(base: str, reference: str) -> Uri:
    """RFC 3986, section 5.2."""
    scheme, authority, path, query, fragment = _uri_parts(reference)
    if scheme:
        return Uri(reference)
    scheme, base_authority, base_path, base_query, _ = _uri_parts(base)
    if not authority:
        authority = base_authority
        if not path:
            path, query = base_path, query or base_query
        elif not path.startswith("/"):
            path = (base_path[: base_path.rfind("/") + 1] or "/" * bool(authority)) + path
    return Uri(scheme + authority + _without_dots(path) + query + fragment)


def _uri_parts(uri: str) -> tuple[str, ...]:
    match = _URI.fullmatch(uri)
    if match is None or _NO_URI.search(uri):
        raise Fault("FORG0002", f'"{truncate(uri)}" is not a URI')
    return match.groups("")


def _without_dots(path: str) -> str:
    if not path.startswith("/"):
        return path
    segments = path[1:].split("/")
    kept: list[str] = []
    for segment in segments:
        if segment == "..":
            del kept[-1:]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join(kept + [""] * (segments[-1] in (".", "..")))
