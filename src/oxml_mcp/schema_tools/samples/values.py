"""Values of a simple type: likely candidates, judged by the validator's own rules."""

from __future__ import annotations

import re
from base64 import b16encode, b64encode
from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import chain, count, cycle, islice
from typing import Any, NamedTuple
from xml.etree.ElementTree import QName

from oxml_mcp.document.nodes import split_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.errors import LimitError
from oxml_mcp.schema_tools.samples.patterns import matching_texts
from oxml_mcp.typed_json.descriptions import limits_of, written_patterns
from oxml_mcp.typed_json.markup import Words
from oxml_mcp.typed_json.scalar_patterns import INTEGER_RANGES
from oxml_mcp.typed_json.scalars import Scalar
from oxml_mcp.typed_json.shapes import Shapes
from oxml_mcp.validation.xsd.assessment.findings import constraint_scope
from oxml_mcp.validation.xsd.components.places import written_scope
from oxml_mcp.validation.xsd.names import XS
from oxml_mcp.validation.xsd.values.builtins import InvalidValueError, comparable
from oxml_mcp.validation.xsd.values.decoding import BOUNDS, ENUMERATION, decode

_LONGEST_VALUE = 100_000
_MOST_MISSES = 60  # in a row, before a source of candidates is given up
_NUMBERS = ("decimal", "float", "double", *INTEGER_RANGES)
# For strftime.
_DATES = {
    "dateTime": "%Y-%m-%dT12:00:00",
    "dateTimeStamp": "%Y-%m-%dT12:00:00",
    "date": "%Y-%m-%d",
    "time": "12:%m:%d",
    "gYearMonth": "%Y-%m",
    "gYear": "%Y",
    "gMonthDay": "--%m-%d",
    "gMonth": "--%m",
    "gDay": "---%d",
}
_DAYS_APART = {"gYear": 366, "gYearMonth": 31, "gMonth": 31}
_DURATIONS = {"duration": "P{}D", "dayTimeDuration": "P{}D", "yearMonthDuration": "P{}M"}
_STEMS = {
    "anyURI": "https://example.org/",
    **dict.fromkeys(("ID", "IDREF"), "id"),
    **dict.fromkeys(("Name", "NCName", "QName"), "name"),
}
_DAY, _ZONE = "(0[1-9]|[12][0-9]|3[01])", r"(Z|[+\-](0[0-9]|1[0-3]):[03]0)?"
_MONTH, _TIME = "(0[1-9]|1[0-2])", r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?"
_FIELDS = {"%Y": "[0-9]{4}", "12:%m:%d": _TIME, "12:00:00": _TIME, "%m": _MONTH, "%d": _DAY}
_NCNAME = r"[\i-[:]][\c-[:]]*"
# What a schema's own patterns are narrowed to. These need only be close.
_LEXICAL = {
    **dict.fromkeys(INTEGER_RANGES, r"[+\-]?[0-9]+"),
    "decimal": r"[+\-]?([0-9]+\.?[0-9]*|\.[0-9]+)",
    **dict.fromkeys(("float", "double"), r"[+\-]?[0-9]*\.?[0-9]*([eE][+\-]?[0-9]+)?|-?INF|NaN"),
    **dict.fromkeys(_DURATIONS, r"-?P(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?"),
    **{
        name: re.sub("|".join(_FIELDS), lambda field: _FIELDS[field[0]], picture) + _ZONE
        for name, picture in _DATES.items()
    },
    **dict.fromkeys(("NCName", "ID", "IDREF", "QName"), _NCNAME),
    "Name": r"\i\c*",
    "NMTOKEN": r"\c+",
    "language": "[a-zA-Z]{1,8}(-[a-zA-Z0-9]{1,8})*",
    "hexBinary": "([0-9A-Fa-f]{2})*",
    "base64Binary": "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}([AQ]=|=[=]))?",
}


class Example(NamedTuple):
    text: str
    #: Equal for equal values.
    key: Hashable
    #: As it goes into a draft.
    written: str | Words


#: Where a type has no value that could be found. Validation then says what is wrong.
NO_EXAMPLE = Example("", None, "")


class Examples:
    """Finds each type's values on demand, and keeps them."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._found: dict[Any, tuple[list[Example], Iterator[Example]]] = {}

    def of(self, declaration: Any, simple_type: Any) -> Iterator[Example]:
        """For an element or an attribute: its fixed value alone, or its default first."""
        if declaration is not None and (text := declaration.value_constraint) is not None:
            if example := self.read(simple_type, text, constraint_scope(declaration)):
                yield example
            if declaration.fixed is not None:
                return
        if simple_type not in self._found:
            self._found[simple_type] = [], _examples(self._shapes.scalar(simple_type))
        found, more = self._found[simple_type]
        for index in count():
            if index == len(found):
                found += islice(more, 1)
            if index == len(found):
                return
            yield found[index]

    def read(self, simple_type: Any, text: str, scope: Mapping[str, str]) -> Example | None:
        return _example(self._shapes.scalar(simple_type), text, scope)


def _example(scalar: Scalar, text: str, scope: Mapping[str, str]) -> Example | None:
    try:
        key = comparable(decode(scalar.type, text, scope))
    except (InvalidValueError, LimitError):
        return None
    words = scalar.words(text) if scalar.has_names else ()
    written = tuple(QName(resolve_name(it, scope) or it) if named else it for it, named in words)
    return Example(text, key, written or text)


def _examples(scalar: Scalar) -> Iterator[Example]:
    """Distinct values, the most natural first."""
    if scalar.builtin == "ENTITY":  # each needs a declaration in a DOCTYPE
        return
    if (facet := scalar.facets.get(ENUMERATION)) is not None:
        listed = [(it.get("value"), written_scope(facet.schema, it)) for it in facet]
        listed.sort(key=lambda each: not each[0])
        yield from filter(None, (_example(scalar, text, scope) for text, scope in listed))
        return
    seen = set()
    for source in _sources(scalar):
        misses = 0
        for candidate in source:
            text = candidate.text if isinstance(candidate, Example) else candidate
            scope = _scope_of(candidate) if isinstance(candidate, Example) else {}
            if (example := _example(scalar, text, scope)) and example.key not in seen:
                seen.add(example.key)
                misses = 0
                yield example
            elif (misses := misses + 1) == _MOST_MISSES:
                break


def _scope_of(example: Example) -> dict[str, str]:
    """The bindings under which its text gives its names."""
    if isinstance(example.written, str):
        return {}
    return {
        word.rpartition(":")[0]: split_name(name.text)[0]
        for word, name in zip(example.text.split(), example.written, strict=True)
        if isinstance(name, QName)
    }


def _sources(scalar: Scalar) -> Iterator[Iterable[str | Example]]:
    limits = {tag.removeprefix(XS): text for tag, text in limits_of(scalar).items()}
    least = int(limits.get("length", limits.get("minLength", 0)))
    most = min(int(limits.get("length", limits.get("maxLength", _LONGEST_VALUE))), _LONGEST_VALUE)
    if least > most or scalar.builtin == "NOTATION":
        return
    builtin, patterns = scalar.builtin, written_patterns(scalar)
    bounds = [text.strip() for tag, text in limits_of(scalar).items() if tag in BOUNDS]
    if scalar.members:
        yield from map(_examples, scalar.members)
    elif scalar.item:
        first = min(max(least, 1), most)
        for size in range(first, min(first + 10, most) + 1):
            yield _lists(scalar.item, size)
    elif builtin == "boolean":
        yield "true", "false", "1", "0"
    elif builtin in _NUMBERS:
        yield from (map(scalar.fitting_form, each) for each in _numbers(builtin, bounds))
    elif builtin in _DATES or builtin in _DURATIONS:
        yield from _times(builtin, bounds)
    elif builtin in ("hexBinary", "base64Binary"):
        size = min(max(least, 3), most)
        encode = b16encode if builtin == "hexBinary" else b64encode
        yield (encode((number % 256**size).to_bytes(size)).decode() for number in count(1))
    elif builtin == "language":
        yield "en", "de", "fr", "en-GB"
    else:
        stem = _STEMS.get(builtin, "text")
        numbers = map(str, count(1)) if stem == "id" else chain([""], map(str, count(2)))
        yield (stem.ljust(least - len(it), "x")[: max(most - len(it), 0)] + it for it in numbers)
    if scalar.item or scalar.members or builtin.endswith("Binary"):
        least, most = least * (2 if builtin == "hexBinary" else 1), _LONGEST_VALUE
    if patterns or not (bounds or scalar.item or scalar.members):
        patterns.append(_LEXICAL.get(builtin, r"[\s\S]*"))
        # A bound may rule out every text that begins in one way.
        for preferred in ("1", "0", "9", "5", "2") if builtin in (*_NUMBERS, *_DATES) else ("",):
            yield matching_texts(patterns, least, most, preferred)
    yield [""]


def _lists(item: Scalar, size: int) -> Iterator[Example]:
    items = cycle(it for it in _examples(item) if len(it.text.split()) == 1)
    while len(chosen := list(islice(items, size))) == size:
        words = ((it.written,) if isinstance(it.written, str) else it.written for it in chosen)
        yield Example(" ".join(it.text for it in chosen), None, tuple(chain.from_iterable(words)))


def _numbers(builtin: str, bounds: list[str]) -> Iterator[Iterable[str]]:
    yield map(str, count(1))
    edges = [it for it in map(Decimal, bounds) if it.is_finite() and abs(it.adjusted()) < 400]
    for places in (0,) if builtin in INTEGER_RANGES else (0, 1, 2, 3, 6, 12, 18):
        for edge in (*edges, Decimal(0)):
            for direction in (1, -1):
                yield _counting(edge, direction, places)
    yield bounds
    yield [f"{it * factor:E}" for it in edges for factor in (Decimal("0.99"), Decimal("1.01"))]


def _counting(start: Decimal, direction: int, places: int) -> Iterator[str]:
    first = int(Fraction(start) * 10**places)
    for number in count(first, direction):
        digits = str(abs(number)).zfill(places + 1)
        yield "-" * (number < 0) + (f"{digits[:-places]}.{digits[-places:]}" if places else digits)


def _times(builtin: str, bounds: list[str]) -> Iterator[Iterable[str]]:
    if builtin in _DURATIONS:
        yield map(_DURATIONS[builtin].format, count(1))
        yield [
            f"{sign}P{it}" for sign in ("", "-") for it in ("T1S", "T1H", "1M", "1Y", "0D", "0M")
        ]
    for zone in ("", "Z", "+01:00") if builtin in _DATES else ():
        days = range(0, 2_000_000, _DAYS_APART.get(builtin, 1))
        picture = _DATES[builtin] + zone
        yield ((date(2024, 1, 1) + timedelta(day)).strftime(picture) for day in days)
    yield bounds
    for bound in bounds:  # change one field, beginning with the least significant
        for digits in reversed(list(re.finditer("[0-9]+", bound))):
            before, after = bound[: digits.start()], bound[digits.end() :]
            for direction in (1, -1):
                numbers = count(int(digits[0]), direction)
                yield (f"{before}{number:0{len(digits[0])}}{after}" for number in numbers)
