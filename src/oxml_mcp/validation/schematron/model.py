"""A rule set as it is run: one phase, with abstract patterns and rules written out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from oxml_mcp.validation.schematron.absent_names import Features
from oxml_mcp.validation.schematron.expressions import Expression
from oxml_mcp.validation.schematron.source import SourceElement
from oxml_mcp.xslt import patterns, program

#: A fixed string, or an expression that is evaluated for each node.
Text: TypeAlias = str | Expression


class Remark(NamedTuple):
    """A diagnostic or a property."""

    written: SourceElement
    message: Text


@dataclass(frozen=True, eq=False, slots=True)
class Assertion:
    """An `assert`, which fires when its test is false, or a `report`, which fires when true."""

    written: SourceElement
    test: Expression
    fires_on: bool
    #: It cannot fire in a document that lacks one of these.
    needed: Features
    message: Text
    #: `id`, `flag`, `role` and the like.
    labels: Mapping[str, Text]
    subject: Expression | None
    diagnostics: Sequence[Remark]
    properties: Sequence[Remark]


@dataclass(frozen=True, eq=False)
class Rule:
    written: SourceElement
    #: The source text of its `context`.
    context: str
    #: Each matches nothing in a document that lacks one of its features.
    alternatives: Sequence[tuple[patterns.Alternative, Features]]
    labels: Mapping[str, Text]
    subject: Expression | None
    #: Its variables, by slot.
    lets: Mapping[int, Expression]
    assertions: Sequence[Assertion]


@dataclass(frozen=True, eq=False)
class Pattern:
    written: SourceElement
    #: The names that its variables have among the global ones.
    lets: frozenset[str]
    rules: Sequence[Rule]
    #: The locations of other documents, to validate in place of the given one.
    documents: Expression | None
    #: In a `group`, a node may match several rules. In a pattern, only the first counts.
    is_group: bool


@dataclass(frozen=True)
class Program:
    root: SourceElement
    #: None for all patterns.
    phase: str | None
    namespaces: Mapping[str, str]
    patterns: Sequence[Pattern]
    #: The global variables, and the rule set's XSLT.
    xslt: program.Program
