"""Globs: `*` and `?` within one step of a name, and `**` for any number of folders."""

from __future__ import annotations

import fnmatch
import re
from functools import reduce
from typing import TypeAlias
from unicodedata import normalize

from oxml_mcp.lazy import regex
from oxml_mcp.store.kinds import Kind, kind_of

#: The steps of the glob that the next step of a name may match.
States: TypeAlias = frozenset[int]

_EXTENSION = regex(r"\.[^.]*(?:\.(?:gz|bz2|xz))?\Z", re.IGNORECASE)
_TAKEN_BY_ANY_GLOB = (Kind.XML, Kind.ZIP, Kind.UNKNOWN)


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name


class Glob:
    """Matches one step at a time, so that a walk can leave out the folders that cannot match."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        steps = normalize("NFC", pattern).split("/")
        self._kind = kind_of(steps[-1].rstrip("*?"))
        #: Whether it ends in an extension with no wildcard, as `*.txt` does.
        self.has_extension = "." in steps[-1] and not is_glob(steps[-1].rpartition(".")[2])
        self._hidden = [_compile(step) for step in steps if step.startswith(".")]
        self._any_case = _compile(_with_lower_extension(steps[-1]))
        self._steps: list[re.Pattern[str] | None] = []  # None is `**`
        for step in steps:
            if step.startswith("**") and self._steps[-1:] != [None]:
                self._steps.append(None)
            if step != "**":
                self._steps.append(_compile(step))
        if self._steps[-1] is None:
            self._steps.append(re.compile(""))
        self.start = self._past_folders(set() if ".." in steps else {0})

    def enter(self, states: States, folder: str) -> States:
        """The states inside this folder. Nothing there matches if they are empty."""
        inside, folder = set(), normalize("NFC", folder)
        for index in states:
            step = self._steps[index]
            if step is None:
                inside.add(index)
            elif index + 1 < len(self._steps) and step.match(folder):
                inside.add(index + 1)
        return self._past_folders(inside)

    def accepts(self, states: States, file: str) -> bool:
        last, file = self._steps[-1], normalize("NFC", file)
        if last is None or len(self._steps) - 1 not in states:
            return False
        if last.match(file):
            return True
        is_lower = file.islower() and self.pattern.islower()
        return not is_lower and bool(self._any_case.match(_with_lower_extension(file)))

    def takes(self, kind: Kind) -> bool:
        """DTDs, HTML, backups and the like count only for a glob that has their extension."""
        return kind in _TAKEN_BY_ANY_GLOB or kind is self._kind

    def names_hidden(self, step: str) -> bool:
        """Whether it asks for this hidden name with a dot of its own, as a shell requires."""
        return any(hidden.match(step) for hidden in self._hidden)

    def matches(self, name: str) -> bool:
        *folders, file = name.split("/")
        return self.accepts(reduce(self.enter, folders, self.start), file)

    def _past_folders(self, states: set[int]) -> States:
        """`**` may stand for no folder at all."""
        return frozenset(states | {index + 1 for index in states if self._steps[index] is None})


def _compile(step: str) -> re.Pattern[str]:
    """Brackets are ordinary characters, as in a docx's [Content_Types].xml."""
    return re.compile(fnmatch.translate(step.replace("[", "[[]")))


def _with_lower_extension(name: str) -> str:
    return _EXTENSION.sub(lambda match: match[0].lower(), name)
