"""Writes an edit as a unified diff that `git apply` takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from io import StringIO

from oxml_mcp.document.collector import collector_paused
from oxml_mcp.edit.splices import Region

#: The index of the first old line, the number of old lines, and the new lines.
_Block = tuple[int, int, list[str]]

_CONTEXT_LINES = 3
_NO_LINE_END = "\n\\ No newline at end of file\n"


@collector_paused()
def unified_diff(name: str, old: str, new: str, regions: Sequence[Region]) -> str:
    """Empty if nothing changed. As for git, only a line feed ends a line."""
    lines = _lines(old)
    pieces: list[str] = []
    growth = 0
    for hunk in _hunks(list(_blocks(old, new, regions))):
        first = done = max(hunk[0][0] - _CONTEXT_LINES, 0)
        body, grown = [], 0
        for start, count, added in hunk:
            if done < start:
                body.append(" " + " ".join(lines[done:start]))
            done = start + count
            if count:
                body.append("-" + "-".join(lines[start:done]))
            if added:
                body.append("+" + "+".join(added))
            grown += len(added) - count
        if context := lines[done : done + _CONTEXT_LINES]:
            body.append(" " + " ".join(context))
        count = done + len(context) - first
        if first + count == len(lines):
            body = [part if part[-1] == "\n" else part + _NO_LINE_END for part in body]
        pieces.append(f"@@ -{first + 1},{count} +{first + growth + 1},{count + grown} @@\n")
        pieces += body
        growth += grown
    if not pieces:
        return ""
    # Without a `diff --git` line, git reads the names from the current folder, not from the top
    # of a repository around it. A tab ends a name that has spaces.
    end = "\t\n" if " " in name else "\n"
    return f"--- {quoted_name('a/' + name)}{end}+++ {quoted_name('b/' + name)}{end}" + "".join(
        pieces
    )


def quoted_name(name: str) -> str:
    """As a C string if it has a character that would confuse the patch's header."""
    if name.isprintable() and '"' not in name and "\\" not in name:
        return name
    data = name.encode("utf-8", "surrogateescape")
    escaped = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in data)
    return f'"{"".join(escaped)}"'


def _lines(text: str) -> list[str]:
    return StringIO(text, newline="\n").readlines()


def _whole_lines(old: str, regions: Sequence[Region]) -> Iterator[Region]:
    """The regions widened to whole lines, and joined where they then overlap."""
    start = end = new_start = new_end = -1
    for old_from, old_to, new_from, new_to in regions:
        if old_from >= end and end < len(old):
            if end >= 0:
                yield start, end, new_start, new_end
            start = old.rfind("\n", 0, old_from) + 1
            new_start = new_from - (old_from - start)
        if old_to >= end:
            end = old.find("\n", old_to) + 1 or len(old)
        new_end = new_to + end - old_to
    if end >= 0:
        yield start, end, new_start, new_end


def _blocks(old: str, new: str, regions: Sequence[Region]) -> Iterator[_Block]:
    line = counted = 0
    for start, end, new_start, new_end in _whole_lines(old, regions):
        line += old.count("\n", counted, start)
        counted = start
        before, after = old[start:end], new[new_start:new_end]
        if before == after:
            continue
        if before and after and before.find("\n", 0, -1) == after.find("\n", 0, -1) == -1:
            yield line, 1, [after]
            continue
        if before[-1:] in ("\n", "") and after.startswith(before):
            yield line + before.count("\n"), 0, _lines(after[len(before) :])
            continue
        removed, added = _lines(before), _lines(after)
        while removed and added and removed[-1] == added[-1]:
            del removed[-1], added[-1]
        same, most = 0, min(len(removed), len(added))
        while same < most and removed[same] == added[same]:
            same += 1
        yield line + same, len(removed) - same, added[same:]


def _hunks(blocks: list[_Block]) -> Iterator[list[_Block]]:
    first = 0
    for index in range(1, len(blocks)):
        start, count, _ = blocks[index - 1]
        if blocks[index][0] - (start + count) > 2 * _CONTEXT_LINES:
            yield blocks[first:index]
            first = index
    if blocks:
        yield blocks[first:]
