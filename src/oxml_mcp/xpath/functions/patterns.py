"""The functions that use regular expressions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import chain

from oxml_mcp.document.builder import Builder, element_names
from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import Node
from oxml_mcp.errors import truncate
from oxml_mcp.lru import Lru
from oxml_mcp.xpath.context import Frame
from oxml_mcp.xpath.faults import Fault
from oxml_mcp.xpath.functions.registry import function
from oxml_mcp.xpath.parsing.reader import FUNCTIONS_NAMESPACE
from oxml_mcp.xpath.regexes import Regex, compile_regex

_KEPT_PATTERNS = 64
_NAMES = element_names(FUNCTIONS_NAMESPACE, "analyze-string-result match non-match group")
_REPLACEMENT = re.compile(
    r"(?P<text>[^\\$]+)|\\(?P<escaped>[\\$])|\$(?P<digits>[0-9]+)|.", re.DOTALL
)


def cached_regex(frame: Frame, pattern: str, flags: str) -> Regex:
    memo = frame.context.memo
    if Regex not in memo:
        memo[Regex] = Lru(_KEPT_PATTERNS)
    kept: Lru[tuple[str, str], Regex] = memo[Regex]
    return kept.get((pattern, flags)) or kept.put((pattern, flags), compile_regex(pattern, flags))


def _matcher(pattern: str, flags: str = "") -> Callable[[str], bool]:
    search = compile_regex(pattern, flags).pattern.search
    return lambda text: search(text) is not None


@function(
    "matches(xs:string?, xs:string, xs:string) as xs:boolean", given="frame", prepare=_matcher
)
def _matches(frame: Frame, text: str | None, pattern: str, flags: str = "") -> bool:
    return cached_regex(frame, pattern, flags).pattern.search(text or "") is not None


@function("replace(xs:string?, xs:string, xs:string, xs:string) as xs:string", given="frame")
def _replace(
    frame: Frame, text: str | None, pattern: str, replacement: str, flags: str = ""
) -> str:
    regex = _never_empty(frame, pattern, flags).pattern
    if "$" not in replacement and "\\" not in replacement and len(replacement) <= 1:
        return str(regex.sub(replacement, text or ""))  # which cannot grow
    template = [replacement] if "q" in flags else list(_template(replacement, regex.groups))
    length = len(text or "")

    def expand(match: re.Match[str]) -> str:
        nonlocal length
        new = frame.joined(
            [part if isinstance(part, str) else match[part] or "" for part in template]
        )
        length += len(new) - len(match[0])
        frame.check_text(length)
        return new

    return str(regex.sub(expand, text or ""))


@function("tokenize(xs:string?, xs:string, xs:string) as xs:string*", given="frame")
def _tokenize(
    frame: Frame, text: str | None, pattern: str | None = None, flags: str = ""
) -> list[str]:
    if pattern is None:
        return words(text or "")
    regex = _never_empty(frame, pattern, flags).pattern
    if not text:
        return []
    stride = regex.groups + 1  # split() puts each separator's groups between the tokens
    tokens = regex.split(str(text), min(frame.limits.range_items, len(text)))[::stride]
    frame.check_items(len(tokens))
    return tokens


@function(
    "analyze-string(xs:string?, xs:string, xs:string) as element(fn:analyze-string-result)",
    given="frame",
)
def _analyze_string(frame: Frame, text: str | None, pattern: str, flags: str = "") -> Node:
    regex, text = _never_empty(frame, pattern, flags), text or ""
    builder, done = frame.builder(), 0
    builder.open(_NAMES["analyze-string-result"])
    for match in chain(regex.pattern.finditer(text), [None]):
        if between := text[done : match and match.start()]:
            builder.open(_NAMES["non-match"])
            builder.text(between)
            builder.end()
        if match:
            _add_group(builder, regex, match, 0)
            done = match.end()
    builder.end()
    return builder.document.top


def _add_group(builder: Builder, regex: Regex, match: re.Match[str], number: int) -> None:
    builder.open(_NAMES["group" if number else "match"])
    if number:
        builder.attribute("nr", str(number))
    done, end = match.span(number)
    inner = [group for group, outer in regex.outer_groups.items() if outer == number]
    for group in sorted(inner, key=match.span):
        if done <= match.start(group) and match.end(group) <= end:
            builder.text(match.string[done : match.start(group)])
            _add_group(builder, regex, match, group)
            done = match.end(group)
    builder.text(match.string[done:end])
    builder.end()


def _never_empty(frame: Frame, pattern: str, flags: str) -> Regex:
    regex = cached_regex(frame, pattern, flags)
    if regex.pattern.match(""):
        raise Fault("FORX0003", f'the pattern "{truncate(pattern)}" must not match an empty string')
    return regex


def _template(replacement: str, groups: int) -> Iterator[str | int]:
    """A replacement's texts and group numbers."""
    for part in _REPLACEMENT.finditer(replacement):
        if part.lastgroup is None:
            raise Fault(
                "FORX0004", r"in a replacement, write a group as $1, `$` as \$ and `\` as \\"
            )
        if part.lastgroup != "digits":
            yield part[part.lastgroup]
            continue
        digits = part["digits"][:9]
        while int(digits) > max(groups, 9):
            digits = digits[:-1]
        yield int(digits) if int(digits) <= groups else ""
        yield part["digits"][len(digits) :]
