"""Changes part of a value, and leaves the rest as it is written, with its references and CDATA."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import accumulate

from oxml_mcp.document.characters import common_prefix_length
from oxml_mcp.document.tokens import CDATA, PREDEFINED, expand_characters, normalize_line_ends
from oxml_mcp.edit.splices import Splice, apply_splices

# What may be written in more than one way. Splitting puts plain text at the even indexes.
_SPECIAL = re.compile(f"({CDATA}|&[^;]++;|\r\n|[>\t\n])", re.DOTALL)
_WORD = re.compile(r"\w++\s*+|\W")
_CDATA_START, _CDATA_END = "<![CDATA[", "]]>"


def rewrite_value(
    written: str,
    old: str,
    new: str,
    entities: Mapping[str, str],
    escape: Callable[[str], str],
    as_cdata: Callable[[str], str] | None,
) -> str | None:
    """`written` with only the differences between `old` and `new`. None if that cannot be done.

    `as_cdata` is None for an attribute.
    """
    pieces = _SPECIAL.split(written)
    values = [_value(piece, entities, is_attribute=as_cdata is None) for piece in pieces]
    if "".join(values) != old or "\r" in written.replace("\r\n", ""):
        return None
    changes = list(_changes(old, new))[::-1]
    result, start = [], 0
    for index, (piece, value) in enumerate(zip(pieces, values, strict=True)):
        end, own = start + len(value), []
        while changes:
            first, last, text = changes[-1]
            # An insertion at the end of a reference belongs to the plain text after it.
            if first > end or (first == end and (last > end or index % 2)):
                break
            own.append((first - start, min(last, end) - start, text))
            if last > end:
                changes[-1] = end, last, ""
                break
            changes.pop()
        if own and (changed := apply_splices(value, own)[0]) != value:
            is_cdata = changed and piece.startswith(_CDATA_START)
            piece = as_cdata(changed) if as_cdata and is_cdata else escape(changed)
        result.append(piece)
        start = end
    rewritten = "".join(result)
    # A kept `>` may have come to stand after `]]`.
    return None if rewritten.count(_CDATA_END) > rewritten.count(_CDATA_START) else rewritten


def _value(piece: str, entities: Mapping[str, str], *, is_attribute: bool) -> str:
    if piece.startswith("&#"):
        return expand_characters(piece)
    if piece.startswith("&") and piece[1:-1] in PREDEFINED:
        return PREDEFINED[piece[1:-1]]
    if piece.startswith("&"):
        inner = _SPECIAL.split(entities.get(piece[1:-1], ""))
        return "".join(_value(each, entities, is_attribute=is_attribute) for each in inner)
    if piece.startswith(_CDATA_START):
        return normalize_line_ends(piece[len(_CDATA_START) : -len(_CDATA_END)])
    return " " if is_attribute and piece in ("\r\n", "\n", "\t") else normalize_line_ends(piece)


def _changes(old: str, new: str) -> Iterator[Splice]:
    """Line by line where that is possible, since difflib is slow on long texts."""
    olds, news = old.split("\n"), new.split("\n")
    offset = 0
    for before, after in zip(olds, news, strict=True) if len(olds) == len(news) else [(old, new)]:
        if before != after:
            yield from _word_changes(before, after, offset)
        offset += len(before) + 1


def _word_changes(old: str, new: str, offset: int) -> Iterator[Splice]:
    olds, news = _WORD.findall(old), _WORD.findall(new)
    starts = list(accumulate(map(len, olds), initial=offset))
    for kind, first, last, new_first, new_last in SequenceMatcher(None, olds, news).get_opcodes():
        if kind != "equal":
            before, after = "".join(olds[first:last]), "".join(news[new_first:new_last])
            head = common_prefix_length(before, after)
            tail = common_prefix_length(before[head:][::-1], after[head:][::-1])
            yield starts[first] + head, starts[last] - tail, after[head : len(after) - tail]
