"""The values of variables. As in XSLT, one that is never used is never computed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from oxml_mcp.validation.schematron.source import SourceElement

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.run import Run

Items: TypeAlias = Sequence[Any]
Variables: TypeAlias = Mapping[str, Items]
#: Takes the run, the context item and the variables in scope.
Compute: TypeAlias = Callable[["Run", Any, Variables], Items]


class VariableDeclaration(NamedTuple):
    """A `let`, an `xsl:variable` or a global parameter."""

    name: str
    compute: Compute
    written: SourceElement


class _LookupOnly(Variables):
    __slots__ = ()

    def __iter__(self) -> Iterator[str]:
        raise TypeError("variables are only looked up")

    def __len__(self) -> int:
        raise TypeError("variables are only looked up")

    def __bool__(self) -> bool:
        return True


class Local(_LookupOnly):
    """One variable, in front of those that were in scope before it."""

    __slots__ = ("_item", "_let", "_outer", "_run", "_value")

    def __init__(self, let: VariableDeclaration, run: Run, item: Any, outer: Variables) -> None:
        self._let, self._run, self._item, self._outer = let, run, item, outer
        self._value: Items | None = None

    def __getitem__(self, name: str) -> Items:
        if name != self._let.name:
            return self._outer[name]
        if self._value is None:
            self._value = self._let.compute(self._run, self._item, self._outer)
        return self._value


class Globals(_LookupOnly):
    """The variables of a schema or a pattern, which may refer to one another in any order."""

    def __init__(
        self,
        lets: Mapping[str, VariableDeclaration],
        run: Run,
        item: Any,
        outer: Callable[[str], Items],
    ) -> None:
        self._lets, self._run, self._item, self._outer = lets, run, item, outer
        self._values: dict[str, Items] = {}
        self._computing: set[str] = set()

    def __getitem__(self, name: str) -> Items:
        if name not in self._values:
            # In its own definition, a name means the variable that it hides.
            if name not in self._lets or name in self._computing:
                return self._outer(name)
            let = self._lets[name]
            self._computing.add(name)
            with self._run.blaming(f"variable ${name}", let.written):
                self._values[name] = let.compute(self._run, self._item, self)
            self._computing.remove(name)
        return self._values[name]
