"""Numbers as people write them: with thousands marks, a decimal comma, a currency or a unit."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

_GROUPED = r"[1-9]\d{{0,2}}(?P<group>[{marks}' ])(?:\d{{2,3}}(?P=group))*\d{{3}}"
_NUMERALS = {
    mark: re.compile(rf"(?P<whole>\d*|{_GROUPED.format(marks=other)})(?:[{mark}](?P<part>\d+|-))?")
    for mark, other in (".,", ",.")
}
_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[+-]?) ?(?P<before>[^\d\s().,+-]+\.?)?? ?(?P<inner>[+-]?) ?"
    r"(?P<numeral>[.,]?\d(?:[.,' ]?\d)*(?:[.,]-)?)"
    r"(?P<gap> ?)(?P<after>[^\d\s().,+-][^\d\s()-]*?[23]?)?(?P<minus>-?)(?(open)\))"
)
_CURRENCY = (
    r"[A-Z]{0,3}[$¢£¤¥֏؋৳฿៛₠-⃀円元]|(?:kr|Rs|Fr|Rp|RM|zł|Kč|Ft)\.?|AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|"
    r"CNY|COP|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KRW|MXN|MYR|NGN|NOK|NZD|PHP|PKR|PLN|"
    r"RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_BEFORE = re.compile(f"{_CURRENCY}|%")
# Letters after digits are often the rest of an id, so hexadecimal digits and most capitals are not.
_AFTER = re.compile(
    rf"{_CURRENCY}|[%‰°].?|(?![a-f\d]+$)[a-zµμ]\S{{0,3}}|[KMGT]i?(?:[Bb]\S*|Hz|Wh?)?|Hz|Wh?|V|L|B(?:ytes?)"
)
_OTHER_MARKS = str.maketrans("−–’ʼ％", "--''%")


class Amount(NamedTuple):
    is_negative: bool
    numeral: str
    #: The text before the numeral and the text after it.
    unit: tuple[str, str]
    #: False for text that only has the form of one, such as the id `A10` or the label `(3)`.
    is_evident: bool

    def value(self, decimal_mark: str) -> Decimal | None:
        """None if the numeral cannot have this decimal mark."""
        match = _NUMERALS[decimal_mark].fullmatch(self.numeral)
        if match is None:
            return None
        whole = match["whole"].replace(match["group"] or " ", "")
        part = (match["part"] or "").strip("-")
        return Decimal(f"{'-' * self.is_negative}{whole or 0}.{part}")


def parse_amount(text: str) -> Amount | None:
    """`text` is short, and its white space is normalised."""
    match = _AMOUNT.fullmatch(text if text.isascii() else text.translate(_OTHER_MARKS))
    if match is None:
        return None
    signs = "".join(filter(None, match.group("open", "sign", "inner", "minus")))
    before, after, numeral = match["before"] or "", match["after"] or "", match["numeral"]
    if len(signs) > 1:
        return None
    is_whole = numeral.isdigit()
    if before:
        is_evident = bool(_BEFORE.fullmatch(before))
    elif after:
        is_days = after == "d" and len(numeral) < 4
        is_noun = bool(match["gap"]) and after.islower()
        is_evident = not is_whole or is_days or is_noun or bool(_AFTER.fullmatch(after))
    else:
        is_evident = not (is_whole and (match["open"] or match["minus"]))
    return Amount(signs not in ("", "+"), numeral, (before, after), is_evident)
