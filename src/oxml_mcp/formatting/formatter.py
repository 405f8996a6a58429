"""Changes a document's layout and nothing else.

It works on the text, not the tree, so CDATA, references, quotes and prefixes stay as written. One
pass splits the text into markup and the runs between, and notes how names are used. Then each run
becomes a line break, except inside the elements that `layout.py` takes for prose.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain, compress, count, repeat
from operator import is_not
from typing import Literal
from xml.parsers.expat import ExpatError

from oxml_mcp.document import tokens
from oxml_mcp.document.characters import SPACE
from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.expat_input import create_parser, too_deep
from oxml_mcp.document.reader import parse
from oxml_mcp.document.source import Source, prepare
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, LITERAL, NAME, TAG, S
from oxml_mcp.formatting.layout import (
    Usage,
    are_line_breaks,
    find_bindings,
    has_line_break,
    prose_names,
)
from oxml_mcp.formatting.vocabularies import HTML_VOID, XHTML
from oxml_mcp.lazy import Record, regex
from oxml_mcp.limits import ELEMENT_DEPTH, Limits, check_output_size, utf8_size

EmptyElements = Literal["self-closing", "spaced", "expanded"]

_TIDY_ATTRIBUTES = f"(?: {NAME}={LITERAL})*+"
_MOST_ROUGH_DEPTH = 20_000  # comments count towards it
# The text does not end as a tag does, so that it is never taken for a separator.
_TEXT_AND_END_TAG = f">{S}*+[^<>]++(?:>++{S}*+[^<>]++)*+</{NAME}>"
_CDATA_LEAF = rf"(?![!?]){NAME}{_TIDY_ATTRIBUTES}><!\[CDATA\[(?>.*?\]\]>)</{NAME}>"
_OTHER_MARKUP = "|".join(markup[1:] for markup in (COMMENT, INSTRUCTION, CDATA, TAG))
_START_NAME = regex("<([^/ >]++)")
_HTML_ROOT = regex(f"<html(?:>|{S})", re.IGNORECASE)
_NAMES = regex(NAME)
_LITERALS = regex(f"({LITERAL})")
_LEAF_TEXT = regex(rf"[^>]</|<!\[CDATA\[{S}*+(?!\]\]>)")
_LINE_END = regex("\r\n?|\n")
_DECLARED_MIXED = regex(rf"<!ELEMENT{S}++({NAME}){S}++\({S}*+#PCDATA{S}*+\|")


def _token_pattern(leaf_ending: str) -> re.Pattern[str]:
    """Most elements hold only text and have tidy tags. Such leaves never change inside, so a row
    of them with one separator is one token.

    The groups are the token, its first name if it is tidy, that separator, a mark for a tidy start
    tag, and a mark for any markup that is not tidy or no start tag.
    """
    leaf = f"<(?![!?]){NAME}{_TIDY_ATTRIBUTES}(?:{leaf_ending})"
    row = rf"(?:((?:\r?\n[ \t]*+)?+){leaf}(?:\3{leaf})*+)?+"
    tidy = f"(?![!?])({NAME}){_TIDY_ATTRIBUTES}(?:(?:{leaf_ending}){row}|>(?!<!\\[)())"
    return re.compile(f"(<(?:{tidy}|()(?:/[^>]++>|{_CDATA_LEAF}|{_OTHER_MARKUP})))", re.DOTALL)


_TOKEN_WITH_EMPTY_LEAVES = _token_pattern(f"{_TEXT_AND_END_TAG}|/>")
_TOKEN = _token_pattern(_TEXT_AND_END_TAG)


class Style(Record):
    #: For each level. The empty string minifies.
    indent: str = ""
    empty_elements: EmptyElements = "self-closing"
    keep_blank_lines: bool = False
    #: For new lines, while those in text stay as they are. None makes every line end LF.
    line_end: str | None = None


def checked_source(text: str, limits: Limits) -> Source:
    """All that formatting needs of a parse. Raises if the text is not well-formed."""
    with suppress(ExpatError):  # `parse` names the fault
        source = prepare(text, limits)
        if not source.doctype.entities and _is_well_formed(source):
            return source
    return parse(text, limits, need_values=False, compact=False).source


def _is_well_formed(source: Source) -> bool:
    """By expat alone, which is quicker than a tree. False where it could need much memory."""
    parser, rough_depth = create_parser(), 0
    for data in source.encoded():
        rough_depth += data.count(b"<") - 2 * data.count(b"</") - data.count(b"/>")
        if rough_depth > _MOST_ROUGH_DEPTH:
            return False
        parser.Parse(data)
    parser.Parse(b"", True)
    return True


def format_in_style(source: Source, limits: Limits, style: Style) -> str:
    """`source` is a parsed document's, so it is well-formed."""
    with collector_paused():
        formatted = _Markup(source, style).write(limits)
    if 4 * len(formatted) > limits.output_bytes:
        check_output_size(utf8_size(formatted), limits)
    return formatted


def prose_names_in_source(source: Source) -> set[str]:
    """As written. Unlike a tree, the source shows references, CDATA and the DOCTYPE."""
    with collector_paused():
        return _Markup(source, Style()).prose


class _Markup:
    """A document as parallel lists. Token `i` is `markup[i]`, and comes after `runs[i]`."""

    def __init__(self, source: Source, style: Style) -> None:
        self._style = style
        text, doctype = source.text, source.doctype
        self._length = len(text)
        parts = [
            text[source.start : doctype.start],
            text[doctype.start : doctype.end],
            text[doctype.end :],
        ]
        if style.line_end is None:  # as every reader does
            parts = list(map(tokens.normalize_line_ends, parts))
        prolog, declarations, body = parts
        keeps_empty = style.empty_elements == "self-closing"
        pattern = _TOKEN_WITH_EMPTY_LEAVES if keeps_empty else _TOKEN
        columns = pattern.split(prolog if declarations else prolog + body)
        if declarations:  # one token, which passes for a comment
            columns += [declarations, None, None, None, "", *pattern.split(body)]
        columns.pop()
        self._runs: list[str] = columns[0::6]
        self._markup: list[str] = columns[1::6]
        #: Between the leaves of a row.
        self._separators: list[str | None] = columns[3::6]
        #: Of each token's line.
        self._depths: list[int] = []
        #: For each name, the tokens that open and close the elements which have children.
        self._spans: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        #: The spans whose white space stays, whatever their name.
        self._kept: list[tuple[int, int]] = []
        self._usage = Usage()
        self._tidied: dict[tuple[str, ...], tuple[str, list[str]]] = {}
        bindings = find_bindings(text)
        self._html_prefixes = {prefix for prefix, uri in bindings if uri in XHTML.namespaces}
        if _HTML_ROOT.match(next((tag for tag in self._markup if tag[1] not in "!?"), "")):
            self._html_prefixes.add("")
        self._comments: list[int] = []
        self._read(columns[2::6], columns[4::6], columns[5::6])

        self.prose = prose_names(self._usage, bindings)
        self.prose.update(_DECLARED_MIXED.findall(declarations))
        self.prose.update(
            attribute.element
            for attribute in doctype.attributes
            if (attribute.name, attribute.default) == ("xml:space", "preserve")
        )
        self._has_space_attributes = "xml:space" in body

    def _read(
        self, names: list[str], start_marks: list[str | None], other_marks: list[str | None]
    ) -> None:
        all_markup, depths, spans = self._markup, self._depths, self._spans
        #: For each name, the tags and the runs directly inside its elements.
        inside: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        #: For each open element: its name, its start token, and its parent's two lists.
        ancestors: list[tuple[str, int, list[str], list[str]]] = []
        newest = -1  # the latest token that began an element
        tags, runs, depth = list[str](), list[str](), 0
        for index, run, markup, name, start_mark, other_mark in zip(
            count(), self._runs, all_markup, names, start_marks, other_marks, strict=False
        ):
            runs.append(run)
            if other_mark is not None:
                if markup[1] == "/":
                    name, start, tags, runs = ancestors.pop()
                    depth -= 1
                    depths.append(depth)
                    if markup[-2] <= " ":
                        all_markup[index] = f"</{name}>"
                    if newest > start:
                        spans[name].append((start, index))
                    else:
                        self._finish_leaf(name, start, index)
                    continue
                if markup[1] in "!?":
                    depths.append(depth)
                    if markup.startswith("<!["):
                        runs.append(markup)
                    elif markup.startswith("<!--"):
                        self._comments.append(index)
                    continue
                if (cdata := markup.find("<![")) > 0:
                    markup = markup[:cdata]  # a leaf, of which only the name is to be noted
                else:
                    name, opening = self._name_and_opening(markup)
                    start_mark = None if markup[-2] == "/" else ""
                    markup = self._empty(name, opening) if start_mark is None else opening + ">"
                    all_markup[index] = markup
            if depth >= ELEMENT_DEPTH:
                raise too_deep()
            depths.append(depth)
            tags.append(markup)
            newest = index
            if start_mark is not None:
                ancestors.append((name, index, tags, runs))
                tags, runs = inside[name]
                depth += 1

        for name, (tags, _) in inside.items():
            if tags:
                self._usage.children[name].update(_START_NAME.findall("".join(tags)))
        for name, (_, runs) in inside.items():
            if not are_line_breaks(set(runs)):
                self._note_each_element(name)

    def _finish_leaf(self, name: str, start: int, end: int) -> None:
        """An element with no child elements. Only comments on lines of their own are laid out."""
        if end == start + 1 and not self._runs[end]:
            empty = self._empty(name, self._markup[start][:-1], has_end_tag=True)
            self._markup[start : end + 1] = empty, ""
        elif end > start + 1:
            (text,), _ = self._content(start, end)
            if has_line_break(text) and not text.strip(SPACE):
                self._spans[name].append((start, end))
                self._usage.children.setdefault(name, set())
                return
        self._kept.append((start, end))

    def _name_and_opening(self, tag: str) -> tuple[str, str]:
        """A start tag's name, and the tag with single spaces and no closing bracket."""
        parts = tag.split('"') if "'" not in tag else _LITERALS.split(tag)
        between = tuple(parts[0::2])
        if (tidy := self._tidied.get(between)) is None:
            tidy = self._tidied[between] = _tidy(between)
        name, parts[0::2] = tidy
        return name, ("" if "'" in tag else '"').join(parts)

    def _empty(self, name: str, opening: str, *, has_end_tag: bool = False) -> str:
        is_expanded = self._style.empty_elements == "expanded"
        if self._html_prefixes and name.rpartition(":")[0] in self._html_prefixes:
            # An HTML parser leaves <script/> open, and reads <br></br> as two breaks.
            is_void = name.rpartition(":")[2].lower() in HTML_VOID
            is_expanded = not is_void and (is_expanded or has_end_tag)
        if is_expanded:
            return f"{opening}></{name}>"
        return opening + (" />" if self._style.empty_elements == "spaced" else "/>")

    def _note_each_element(self, name: str) -> None:
        for start, end in self._spans.get(name, ()):
            runs, children = self._content(start, end)
            if len(runs) > 1:
                self._usage.note_runs(name, runs, partial(self._has_text_leaf, children))
            if name in self._usage.mixed:
                return

    def _content(self, start: int, end: int) -> tuple[list[str], list[tuple[int, int]]]:
        """The text around an element's child elements, and the first and last token of each."""
        runs: list[list[str]] = [[]]
        children = []
        index = start + 1
        while index < end:
            markup = self._markup[index]
            runs[-1].append(self._runs[index])
            if markup[1] not in "!?":
                last = self._ends.get(index, index)
                children.append((index, last))
                if (separator := self._separators[index]) is not None:
                    runs.append([separator])
                runs.append([])
                index = last
            elif markup.startswith("<!["):
                runs[-1].append(markup)
            index += 1
        runs[-1].append(self._runs[end])
        return list(map("".join, runs)), children

    def _has_text_leaf(self, children: list[tuple[int, int]]) -> bool:
        for start, end in children:
            inside = range(start + 1, end)
            if all(self._markup[index][1] in "!?" for index in inside):
                cdata = (self._markup[index] for index in inside if self._markup[index][2] == "[")
                if "".join(self._runs[start + 1 : end + 1]).strip(SPACE) or any(
                    map(_LEAF_TEXT.search, (self._markup[start], *cdata))
                ):
                    return True
        return False

    @cached_property
    def _ends(self) -> dict[int, int]:
        """Each start token's end token."""
        return dict(chain(self._kept, *self._spans.values()))

    def write(self, limits: Limits) -> str:
        style, markup, separators = self._style, self._markup, self._separators
        line_end = (style.line_end or "\n") if style.indent else ""
        by_depth = [line_end + style.indent * depth for depth in range(max(self._depths) + 1)]
        breaks = list(map(by_depth.__getitem__, self._depths))
        if style.keep_blank_lines:
            for index, run in enumerate(self._runs):
                breaks[index] = line_end * (len(_LINE_END.findall(run)) - 1) + breaks[index]
        if style.indent:
            for index in self._trailing_comments():
                breaks[index] = self._runs[index]
        breaks[0] = ""
        for start, end in self._kept_spans():
            breaks[start + 1 : end + 1] = self._runs[start + 1 : end + 1]
            separators[start:end] = [None] * (end - start)

        check_output_size(size := sum(map(len, breaks)), limits)
        # A leaf has at least four characters, so this bounds what the rows can grow by.
        may_overflow = size + len(by_depth[-1]) * self._length // 4 > limits.output_bytes
        rows = zip(count(), separators, map(by_depth.__getitem__, self._depths), strict=False)
        for index, old, new in compress(rows, map(is_not, separators, repeat(None))):
            if old != new:
                if may_overflow:
                    size += markup[index].count(f">{old}<") * len(new)
                    check_output_size(size, limits)
                markup[index] = markup[index].replace(f">{old}<", f">{new}<")
        pieces = [""] * (2 * len(markup))
        pieces[0::2], pieces[1::2] = breaks, markup
        return "".join(pieces)

    def _trailing_comments(self) -> Iterator[int]:
        """The comments at the end of a tag's line. They describe that tag, so they stay there."""
        markup, runs = self._markup, self._runs
        on_line: list[int] = []
        for index in self._comments:
            follows_tag = index and markup[index - 1][1:2] not in ("!", "?")
            if has_line_break(runs[index]) or not (follows_tag or on_line[-1:] == [index - 1]):
                continue
            if follows_tag:
                on_line.clear()
            on_line.append(index)
            if index + 1 < len(runs) and has_line_break(runs[index + 1]):
                yield from on_line

    def _kept_spans(self) -> Iterator[tuple[int, int]]:
        """The outermost elements whose white space stays."""
        kept = self._kept.copy()
        for name, spans in self._spans.items():
            if name in self.prose:
                kept += spans
            elif self._has_space_attributes:
                kept += (span for span in spans if _preserves_space(self._markup[span[0]]))
        reached = -1
        for start, end in sorted(kept):
            if start > reached:
                yield start, (reached := end)


def _preserves_space(tag: str) -> bool:
    return "xml:space" in tag and any(
        name == "xml:space" and literal[1:-1] != "default"
        for name, literal in tokens.ATTRIBUTE.findall(tag)
    )


def _tidy(between_values: tuple[str, ...]) -> tuple[str, list[str]]:
    """The name, and what a tidy start tag has around the same attribute values."""
    name = tokens.TAG_NAME.findall(between_values[0])[0]
    keys = [_NAMES.findall(part)[-1] for part in between_values[:-1]]
    tidy = [*(f" {key}=" for key in keys), ""]
    return name, [f"<{name}{tidy[0]}", *tidy[1:]]
