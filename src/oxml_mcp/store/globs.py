"""Globs: `*` and `?` within one step of a name, and `**` for any number of folders."""

from __future__ import annotations

import fnmatch
import re
from functools import reduce
from typing import TypeAlias

#: The steps of the glob that the next step of a name may match.
States: TypeAlias = frozenset[int]


def is_glob(name: str) -> bool:
    return "*" in name or "?" in name


class Glob:
    """Matches one step at a time, so that a walk can leave out the folders that cannot match."""

    def __init__(self, pattern: str) -> None:
        self._steps: list[re.Pattern[str] | None] = []  # None is `**`
        for step in pattern.split("/"):
            if step.startswith("**") and self._steps[-1:] != [None]:
                self._steps.append(None)
            if step != "**":
                # Brackets are ordinary characters, as in a docx's [Content_Types].xml.
                self._steps.append(re.compile(fnmatch.translate(step.replace("[", "[[]"))))
        if self._steps[-1] is None:
            self._steps.append(re.compile(""))
        self.start = self._past_folders({0})

    def enter(self, states: States, folder: str) -> States:
        """The states inside this folder. Nothing there matches if they are empty."""
        inside = set()
        for index in states:
            step = self._steps[index]
            if step is None:
                inside.add(index)
            elif index + 1 < len(self._steps) and step.match(folder):
                inside.add(index + 1)
        return self._past_folders(inside)

    def accepts(self, states: States, file: str) -> bool:
        last = self._steps[-1]
        return len(self._steps) - 1 in states and last is not None and bool(last.match(file))

    def matches(self, name: str) -> bool:
        *folders, file = name.split("/")
        return self.accepts(reduce(self.enter, folders, self.start), file)

    def _past_folders(self, states: set[int]) -> States:
        """`**` may stand for no folder at all."""
        return frozenset(states | {index + 1 for index in states if self._steps[index] is None})
