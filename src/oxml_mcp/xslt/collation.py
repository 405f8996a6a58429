"""Alphabetical order for `lang` and `case-order`, close to the Unicode Collation Algorithm.

Letters decide first, then accents, then case. It needs no locale, so all hosts agree.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any

from oxml_mcp.errors import truncate
from oxml_mcp.xpath import Fault
from oxml_mcp.xpath.values.collations import folding

_UCA = "http://www.w3.org/2013/collation/UCA"
_STRENGTHS = {"primary": 1, "1": 1, "secondary": 2, "2": 2}
#: Letters that Unicode does not decompose, with an accent to tell them from the plain ones.
_EXPANSIONS = str.maketrans(
    {"æ": "ae\u0334", "œ": "oe\u0334", "ø": "o\u0338", "ł": "l\u0335", "đ": "d\u0335"}
    | {"ð": "d\u0334", "ħ": "h\u0335", "ı": "i\u0335", "þ": "z\u0335"}
)
_DANISH = "z<æ<ä<ø<ö<å"
_CZECH = "c<č h<ch r<ř s<š z<ž"
_CROATIAN = "c<č<ć d<dž<đ l<lj n<nj s<š z<ž"
#: Where a language has letters of its own: each follows the one before it.
_ALPHABETS = {
    **dict.fromkeys(("da", "no", "nb", "nn"), _DANISH),
    **dict.fromkeys(("sv", "fi"), "z<å<ä<æ<ö<ø"),
    **dict.fromkeys(("hr", "bs"), _CROATIAN),
    **dict.fromkeys(("ru", "bg"), "и<й"),
    "cs": _CZECH,
    "sk": f"a<ä o<ô {_CZECH}",
    "sl": "c<č<ć s<š z<ž",
    "es": "n<ñ",
    "et": "s<š<z<ž w<õ<ä<ö<ü",
    "hu": "c<cs d<dz<dzs g<gy l<ly n<ny o<ö<ő s<sz t<ty u<ü<ű z<zs",
    "is": "a<á d<ð e<é i<í o<ó u<ú y<ý z<þ<æ<ö",
    "lt": "c<č i<y s<š z<ž",
    "lv": "c<č g<ģ k<ķ l<ļ n<ņ s<š z<ž",
    "pl": "a<ą c<ć e<ę l<ł n<ń o<ó s<ś z<ź<ż",
    "ro": "a<ă<â i<î s<ș<ş t<ț<ţ",
    "tr": "c<ç g<ğ h<ı o<ö s<ş u<ü",
    "uk": "г<ґ е<є и<і<ї<й",
}

SortKey = Callable[[str], Any]


def collation_key(uri: str) -> SortKey:
    """Strings that are equal under the collation have equal keys."""
    base, _, query = uri.partition("?")
    if base != _UCA:
        return folding(uri)
    options = dict(pair.partition("=")[::2] for pair in query.split(";"))
    if options.get("fallback") == "no":
        raise Fault("FOCH0002", f'the collation "{truncate(uri)}" can only be approximated')
    key = language_key(options.get("lang", ""), options.get("caseFirst") == "upper")
    levels = _STRENGTHS.get(options.get("strength", ""), 3)
    if options.get("numeric") == "yes":
        return lambda text: key(re.sub("[0-9]+", lambda run: run[0].zfill(40), text))[:levels]
    return lambda text: key(text)[:levels]


def language_key(language: str, upper_first: bool) -> SortKey:
    code = language.lower().partition("-")[0]
    split, own = _alphabet(_ALPHABETS.get(code, ""))

    def key(text: str) -> tuple[Any, ...]:
        text = unicodedata.normalize("NFC", text)
        cases = [each.isupper() != upper_first for each in text]
        if code == "tr":
            text = text.replace("I", "ı").replace("İ", "i")
        letters: list[tuple[int, str, int]] = []
        accents: list[str] = []
        for part in split(text.casefold()):
            if part in own:
                letters.append(own[part])
                accents.append("")
                continue
            for each in unicodedata.normalize("NFKD", part.translate(_EXPANSIONS)):
                if unicodedata.combining(each) and accents:
                    accents[-1] += each
                else:
                    # Spaces and punctuation come first, then digits, then letters.
                    letters.append((each.isalnum() + each.isalpha(), each, 0))
                    accents.append("")
        return tuple(letters), tuple(accents), tuple(cases)

    return key


@cache
def _alphabet(rules: str) -> tuple[Callable[[str], list[Any]], dict[str, tuple[int, str, int]]]:
    own = {
        letter: (2, chain[0], place)
        for chain in (rule.split("<") for rule in rules.split())
        for place, letter in enumerate(chain[1:], 1)
    }
    return re.compile(f"({'|'.join(sorted(own, key=len, reverse=True)) or '(?!)'})").split, own
