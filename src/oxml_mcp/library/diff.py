"""Comparing two parsed documents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oxml_mcp.diff import Change, compare, headline
from oxml_mcp.library.parsed import Parsed, tree_of
from oxml_mcp.limits import UNPAGED


@dataclass(frozen=True)
class Diff:
    changes: list[Change]
    hints: list[str]

    @property
    def equal(self) -> bool:
        return not self.changes

    def __str__(self) -> str:
        return "\n".join([headline(len(self.changes)), *(each.summary for each in self.changes)])


class DiffMethods(Parsed):
    def diff(
        self,
        other: Parsed,
        namespaces: Mapping[str, str] | None = None,
        *,
        ignore: str | Sequence[str] = (),
        keys: str | Sequence[str] = (),
        ignore_order: bool = False,
    ) -> Diff:
        """The changes from this document to `other`, which is what `parse` returns."""
        result = compare(
            self._document,
            tree_of(other),
            namespaces or {},
            UNPAGED,
            ignore=[ignore] if isinstance(ignore, str) else ignore,
            keys=[keys] if isinstance(keys, str) else keys,
            ignore_order=ignore_order,
        )
        return Diff(list(map(result.describe, result.differences)), list(result.hints))
