"""The `oxml` functions, which say how a text is meant, so that it has a certain order."""

from __future__ import annotations

from decimal import Decimal

from oxml_mcp.errors import truncate
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.values.atomic import NUMBERS, Atomic, format_atomic
from oxml_mcp.xpath.values.casting import cast
from oxml_mcp.xpath.values.numerals import text_to_decimal
from oxml_mcp.xpath.values.readings import LONGEST_FORM, as_written, conversion_for
from oxml_mcp.xpath.values.versions import Version, parse_version
from oxml_mcp.xpath.values.written_dates import by_picture


@function("oxml:version(xs:anyAtomicType?) as xs:anyAtomicType?")
def _version(value: Atomic | None) -> Version | None:
    if not (text := _normalized(value)):
        return None
    if version := parse_version(text):
        return version
    raise _unfit(text, "is not a version", "")


@function("oxml:number(xs:anyAtomicType?, xs:string) as xs:decimal?")
def _number(value: Atomic | None, decimal_mark: str = ".") -> Decimal | None:
    from oxml_mcp.xpath.values.amounts import parse_amount  # its patterns take time to compile

    if decimal_mark not in (".", ","):
        raise Fault("FORG0001", "the decimal mark of oxml:number() is '.' or ','")
    if not (text := _normalized(value)):
        return None
    plain = text_to_decimal(text) if decimal_mark == "." or type(value) in NUMBERS else None
    if isinstance(plain, Decimal):
        return plain
    amount = parse_amount(text) if len(text) <= LONGEST_FORM else None
    if amount and (number := amount.value(decimal_mark)) is not None:
        return number
    other = "," if decimal_mark == "." else "."
    advice = f"Try oxml:number(., '{other}')" if amount and amount.value(other) is not None else ""
    raise _unfit(text, f"is not a number with the decimal mark '{decimal_mark}'", advice)


@function("oxml:date(xs:anyAtomicType?, xs:string) as xs:anyAtomicType?")
def _date(value: Atomic | None, picture: str) -> Atomic:
    text = _normalized(value)
    try:
        written = by_picture(text[: LONGEST_FORM + 1], picture[:LONGEST_FORM])
    except ValueError:
        raise Fault(
            "FOFD1340",
            f'"{truncate(picture)}" is no picture of a date or a time. Write one as DD.MM.YY or '
            "MM/DD/YYYY hh:mm:ss a, with MMM for a month's name and Z for a zone",
        ) from None
    if not text:
        return None
    try:
        if written:
            return cast(
                written, "dateTime" if "T" in written else "time" if written[2] == ":" else "date"
            )
    except (Fault, OverflowError):
        pass
    raise _unfit(text, f'does not fit the picture "{truncate(picture)}"', conversion_for([text]))


def _normalized(value: Atomic | None) -> str:
    if value is None:
        return ""
    return as_written(value) if type(value) in NUMBERS else " ".join(format_atomic(value).split())


def _unfit(text: str, problem: str, advice: str) -> Fault:
    return Fault("FORG0001", f'"{truncate(text, 60)}" {problem}. {advice or "Filter it out first"}')
