"""A rule set as it is run: one phase, with abstract patterns and rules written out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from oxml_mcp.validation.schematron.absent_names import Features
from oxml_mcp.validation.schematron.functions import Key
from oxml_mcp.validation.schematron.matching import MatchPattern
from oxml_mcp.validation.schematron.source import SourceElement
from oxml_mcp.validation.schematron.variables import VariableDeclaration, Variables
from oxml_mcp.xpath import XPath

if TYPE_CHECKING:
    from oxml_mcp.validation.schematron.run import Run

Message: TypeAlias = Callable[["Run", Any, Variables], str]


class Remark(NamedTuple):
    """A diagnostic or a property."""

    written: SourceElement
    message: Message


@dataclass(frozen=True, eq=False, slots=True)
class Assertion:
    """An `assert`, which fires when its test is false, or a `report`, which fires when true."""

    written: SourceElement
    test: XPath
    fires_on: bool
    #: It cannot fire in a document that lacks one of these.
    needed: Features
    message: Message
    #: `id`, `flag`, `role` and the like, as written or as a variable that holds the value.
    labels: Mapping[str, str | XPath]
    subject: XPath | None
    diagnostics: Sequence[Remark]
    properties: Sequence[Remark]


@dataclass(frozen=True, eq=False)
class Rule:
    written: SourceElement
    context: MatchPattern
    labels: Mapping[str, str | XPath]
    subject: XPath | None
    body: Sequence[VariableDeclaration | Assertion]


@dataclass(frozen=True, eq=False)
class Pattern:
    written: SourceElement
    lets: Mapping[str, VariableDeclaration]
    rules: Sequence[Rule]
    #: The locations of other documents, to validate in place of the given one.
    documents: XPath | None
    #: In a `group`, a node may match several rules. In a pattern, only the first counts.
    is_group: bool


@dataclass(frozen=True)
class Program:
    root: SourceElement
    #: None for all patterns.
    phase: str | None
    namespaces: Mapping[str, str]
    lets: Mapping[str, VariableDeclaration]
    patterns: Sequence[Pattern]
    keys: Mapping[str, Sequence[Key]]
    #: Any expression in the rules' XPath version, for spelling values as that version does.
    sample: XPath
