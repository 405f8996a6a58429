"""Functions on strings and URIs."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable
from functools import partial
from operator import itemgetter, methodcaller
from sys import maxsize, maxunicode

from oxml_mcp.document.characters import FORBIDDEN, SPACE, normalize_space, words
from oxml_mcp.errors import truncate
from oxml_mcp.lazy import regex
from oxml_mcp.limits import EXPRESSION_BYTES
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.arithmetic import rounded
from oxml_mcp.xpath.values.atomic import Atomic, Base64, Uri, format_atomic
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.collations import CODEPOINTS, folding
from oxml_mcp.xpath.values.items import Item, Items, string_of

_TWO = "(string, string)"
_SEARCH = "(xs:string?, xs:string?, xs:string)"
# RFC 3986, appendix B. urljoin() would resolve only against the schemes that it knows.
_URI = regex(r"([A-Za-z][\w+.-]*:)?(//[^/?#]*)?([^?#]*)(\?[^#]*)?(#.*)?", re.DOTALL)
_NO_URI = regex(r"^:|%(?![0-9A-Fa-f]{2})|#[^#]*#")


@function(
    "string(item()?) as xs:string",
    given="frame",
    omitted=".",
    xpath1="(object?)",
    prepare=lambda: str,
)
def _string(frame: Frame, item: Item) -> str:
    if isinstance(item, float):
        return frame.environment.dialect.format_atomic(item)
    return "" if item is None else string_of(item)


@function(
    "concat(xs:anyAtomicType?, xs:anyAtomicType?) as xs:string",
    given="frame",
    arities=range(2, EXPRESSION_BYTES),  # no expression has room for more
    xpath1="(string, string+)",
)
def _concat(frame: Frame, *values: Atomic) -> str:
    return _string_join(frame, [value for value in values if value is not None])


@function("string-join(xs:anyAtomicType*, xs:string) as xs:string", given="frame")
def _string_join(frame: Frame, values: Items, separator: str = "") -> str:
    write = frame.environment.dialect.format_atomic
    return frame.joined([v if isinstance(v, str) else write(v) for v in values], separator)


@function("string-to-codepoints(xs:string?) as xs:integer*", given="frame")
def _string_to_codepoints(frame: Frame, text: str | None) -> Items:
    frame.check_items(len(text or ""))
    return list(map(ord, text or ""))


@function("codepoints-to-string(xs:integer*) as xs:string")
def _codepoints_to_string(codepoints: Items) -> str:
    for codepoint in codepoints:
        if not 0 <= codepoint <= maxunicode or FORBIDDEN.match(chr(codepoint)):
            raise Fault(
                "FOCH0001", f"{truncate(format_atomic(codepoint), 20)} is not an XML character"
            )
    return "".join(map(chr, codepoints))


def _window(start: float, length: float | None = None) -> slice:
    first = float(rounded(start))
    end = math.inf if length is None else first + float(rounded(length))
    if not (first < end and first <= maxsize and end > 1):  # also when either is NaN
        return slice(0)
    return slice(int(max(first, 1)) - 1, int(end) - 1 if end < maxsize else None)


@function(
    "substring(xs:string?, xs:double, xs:double) as xs:string",
    xpath1="(string, number, number?)",
    prepare=lambda *bounds: itemgetter(_window(*bounds)),
)
def _substring(text: str | None, start: float, length: float | None = None) -> str:
    return (text or "")[_window(start, length)]


def _of_text(head: str, body: Callable[[str], object], **options: object) -> None:
    function(head, prepare=lambda: body, **options)(lambda text: body(text or ""))


_OF_CONTEXT = {"omitted": "string(.)", "xpath1": "(string?)"}
_of_text("string-length(xs:string?) as xs:integer", len, **_OF_CONTEXT)
_of_text("normalize-space(xs:string?) as xs:string", normalize_space, **_OF_CONTEXT)
_of_text("upper-case(xs:string?) as xs:string", str.upper)
_of_text("lower-case(xs:string?) as xs:string", str.lower)


def _escape(safe: str, frame: Frame, text: str | None) -> str:
    from urllib.parse import quote  # slow to import

    escaped = quote(text or "", safe)
    frame.check_text(len(escaped))
    return escaped


_ASCII = "".join(map(chr, range(32, 127)))
for _name, _safe in (
    ("encode-for-uri", ""),
    ("iri-to-uri", _ASCII.translate(dict.fromkeys(map(ord, '<>" {}|\\^`')))),
    ("escape-html-uri", _ASCII),
):
    function(f"{_name}(xs:string?) as xs:string", given="frame")(partial(_escape, _safe))


@function("normalize-unicode(xs:string?, xs:string) as xs:string", given="frame")
def _normalize_unicode(frame: Frame, text: str | None, form: str = "NFC") -> str:
    form = form.strip(SPACE).upper()
    if text and form not in ("", "NFC", "NFD", "NFKC", "NFKD"):
        raise Fault("FOCH0003", f'"{truncate(form)}" is none of NFC, NFD, NFKC and NFKD')
    normal = unicodedata.normalize(form, text or "") if form and text else text or ""  # type: ignore[arg-type]
    frame.check_text(len(normal))
    return normal


def _translation(old: str, new: str) -> Callable[[str], str]:
    table: dict[int, str | None] = {}
    for index, character in enumerate(old):
        table.setdefault(ord(character), new[index : index + 1] or None)
    return methodcaller("translate", table)


@function(
    "translate(xs:string?, xs:string, xs:string) as xs:string",
    xpath1="(string, string, string)",
    prepare=_translation,
)
def _translate(text: str | None, old: str, new: str) -> str:
    return _translation(old, new)(text or "")


def _both(text: str | None, other: str | None, collation: str | None) -> tuple[str, str]:
    if collation is None:
        return text or "", other or ""
    fold = folding(collation)
    return fold(text or ""), fold(other or "")


@function(
    f"contains{_SEARCH} as xs:boolean", xpath1=_TWO, prepare=lambda part: lambda text: part in text
)
def _contains(text: str | None, part: str | None, collation: str | None = None) -> bool:
    return str.find(*_both(text, part, collation)) >= 0


@function(
    f"starts-with{_SEARCH} as xs:boolean",
    xpath1=_TWO,
    prepare=lambda part: lambda text: text.startswith(part),
)
def _starts_with(text: str | None, part: str | None, collation: str | None = None) -> bool:
    return str.startswith(*_both(text, part, collation))


@function(
    f"ends-with{_SEARCH} as xs:boolean", prepare=lambda part: lambda text: text.endswith(part)
)
def _ends_with(text: str | None, part: str | None, collation: str | None = None) -> bool:
    return str.endswith(*_both(text, part, collation))


@function(
    f"substring-before{_SEARCH} as xs:string",
    xpath1=_TWO,
    prepare=lambda part: lambda text: text[: max(text.find(part), 0)],
)
def _substring_before(text: str | None, part: str | None, collation: str | None = None) -> str:
    return (text or "")[: max(str.find(*_both(text, part, collation)), 0)]


@function(
    f"substring-after{_SEARCH} as xs:string",
    xpath1=_TWO,
    prepare=lambda part: (lambda text: text.partition(part)[2]) if part else str,
)
def _substring_after(text: str | None, part: str | None, collation: str | None = None) -> str:
    start = str.find(*_both(text, part, collation))
    return (text or "")[start + len(part or "") :] if start >= 0 else ""


@function("codepoint-equal(xs:string?, xs:string?) as xs:boolean?")
def _codepoint_equal(text: str | None, other: str | None) -> bool | None:
    return None if text is None or other is None else text == other


function("default-collation() as xs:string")(lambda: CODEPOINTS)


@function("static-base-uri() as xs:anyURI?", given="frame")
def _static_base_uri(frame: Frame) -> Uri | None:
    return Uri(base) if (base := frame.environment.base_uri) else None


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


@function("resolve-uri(xs:string?, xs:string) as xs:anyURI?", given="frame")
def _resolve_uri(frame: Frame, relative: str | None, base: str | None = None) -> Uri | None:
    return resolve_uri(relative, frame.environment.base_uri or "" if base is None else base)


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
