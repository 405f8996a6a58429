"""Decides which DOCTYPE is kept: only a well-formed one, before the first root element."""

from __future__ import annotations

import re
from collections.abc import Iterator

from oxml_mcp.document import tokens
from oxml_mcp.document.characters import NAME_START
from oxml_mcp.document.declarations import Dtd
from oxml_mcp.document.doctype import read_doctype
from oxml_mcp.document.tokens import COMMENT, INSTRUCTION, NAME, S
from oxml_mcp.errors import NotWellFormedError, truncate
from oxml_mcp.inputs.repair.fixes import Damage, Fix
from oxml_mcp.limits import Limits

_BEFORE_ROOT = re.compile(f"(?:{S}++|{COMMENT}|{INSTRUCTION})*+<[{NAME_START}]", re.DOTALL)
# Quotes and brackets cannot be trusted in a broken one. It never takes in a start tag.
_UP_TO_ROOT = re.compile(f"(?:[^<]++|{COMMENT}|<(?![{NAME_START}]))*+(?=<)", re.DOTALL)
_LAST_BRACKET = re.compile(rf".*\]{S}*+>(?={S}*+(?:<!--|<\?|\Z))", re.DOTALL)
_COMMENTS = re.compile(COMMENT, re.DOTALL)
_ENTITY = re.compile(f"<!ENTITY{S}++({NAME})", re.IGNORECASE)
# A default, an ID, or a parameter entity that may declare one
_AFFECTS_ATTRIBUTES = re.compile(rf"""<!ATTLIST[^<>]*?(?:["']|{S}ID{S})|%{NAME};""", re.IGNORECASE)


def find_end(text: str, start: int, limit: int) -> int | None:
    """The end of the DOCTYPE at `start`. None if no start tag follows before `limit`."""
    sound = tokens.DOCTYPE.match(text, start, limit)
    if sound and _BEFORE_ROOT.match(text, sound.end(), limit):
        return sound.end()
    return _broken_end(text, start, limit)


def _broken_end(text: str, start: int, limit: int) -> int | None:
    found = _UP_TO_ROOT.match(text, start, limit)
    if not found:
        return None
    closed = _LAST_BRACKET.match(text, start, found.end())
    return closed.end() if closed else start + len(found[0].rstrip())


class Doctypes:
    def __init__(self, limits: Limits, *, guesses: bool) -> None:
        self._limits, self._guesses = limits, guesses
        self._kept = ""
        self._dtd: Dtd | None = None
        #: The entities of the current document's DOCTYPE, if that was left out.
        self._lost: set[str] = set()

    def first(self, text: str, start: int, end: int) -> Iterator[Fix]:
        if self._kept:
            yield from self.further(text, start, end)
        elif not self._keep(text[start:end]):
            end = min(end, _broken_end(text, start, len(text)) or end)
            head = text[start:end].partition("[")[0].rstrip()
            replacement = f"{head}>" if "\n" not in head and self._keep(f"{head}>") else ""
            yield from self._left_out(text, Fix(start, end, replacement, Damage.DOCTYPE), "")

    def further(self, text: str, start: int, end: int) -> Iterator[Fix]:
        """For a later document in a row. The first one's DOCTYPE stands for them all."""
        fix = Fix(start, end, "", None)
        if text[start:end] == self._kept:
            self._lost = set()
            yield fix
        else:
            yield from self._left_out(text, fix, self._kept)

    def is_declared(self, name: str, text: str, offset: int) -> bool:
        """Whether the reader gives the entity its meaning, or says itself why it cannot."""
        if name in self._lost:
            if self._guesses:
                return False
            cause = (
                f"the entity &{truncate(name)}; is declared in a DOCTYPE that is broken, or that "
                "belongs to a later document. Correct the DOCTYPE, or split the file."
            )
            raise NotWellFormedError(cause, text, offset)
        return bool(self._dtd and (self._dtd.has_external_markup or name in self._dtd.entities))

    def _keep(self, doctype: str) -> bool:
        sound = tokens.DOCTYPE.match(doctype)
        if not sound or sound.end() < len(doctype):
            return False
        try:
            self._dtd = read_doctype(doctype, 0, self._limits, None, None, None).dtd
        except NotWellFormedError:
            return False
        self._kept = doctype
        return True

    def _left_out(self, text: str, fix: Fix, in_its_place: str) -> Iterator[Fix]:
        declarations = _COMMENTS.sub("", text[fix.start : fix.end])
        self._lost = set(_ENTITY.findall(declarations))
        if not _AFFECTS_ATTRIBUTES.search(declarations + _COMMENTS.sub("", in_its_place)):
            yield fix
        elif self._guesses:
            yield fix._replace(damage=Damage.DEFAULTS)
