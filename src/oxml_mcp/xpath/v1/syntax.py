"""A checked XPath 1.0 expression: names are resolved, types are known and chains are flat."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from oxml_mcp.document.nodes import join_name

ValueType: TypeAlias = Literal["node-set", "string", "number", "boolean"]
Kind: TypeAlias = Literal[
    "node", "element", "attribute", "namespace", "text", "comment", "processing-instruction"
]


class NodeTest(NamedTuple):
    """None matches any URI or name. An instruction's target is its `local` name."""

    kind: Kind
    uri: str | None = None
    local: str | None = None

    @property
    def name(self) -> str | None:
        """The one name that matches, as the tree spells it. None for a wildcard."""
        if self.uri is None or self.local is None:
            return None
        return join_name(self.uri, self.local)


ANY_NODE = NodeTest("node")


@dataclass(frozen=True)
class Step:
    axis: str
    test: NodeTest
    predicates: tuple[Expression, ...] = ()


#: What `//` stands for.
ANY_DEPTH = Step("descendant-or-self", ANY_NODE)


@dataclass(frozen=True)
class Root:
    """The document node."""


@dataclass(frozen=True)
class Path:
    """Without a `start`, the steps begin at the context node."""

    start: Expression | None
    steps: tuple[Step, ...]


CONTEXT_NODE = Path(None, ())


@dataclass(frozen=True)
class Filter:
    nodes: Expression
    predicates: tuple[Expression, ...]


@dataclass(frozen=True)
class Union:
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Constant:
    value: str | float


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Expression, ...]
    returns: ValueType


@dataclass(frozen=True)
class Logic:
    symbol: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Comparison:
    symbol: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Arithmetic:
    """Worked from left to right, with one symbol between each two operands."""

    symbols: tuple[str, ...]
    operands: tuple[Expression, ...]


Expression: TypeAlias = (
    Root | Path | Filter | Union | Constant | Call | Logic | Comparison | Arithmetic
)


def type_of(expression: Expression) -> ValueType:
    """There are no variables, so every type is known before evaluation."""
    match expression:
        case Constant(value):
            return "string" if isinstance(value, str) else "number"
        case Call():
            return expression.returns
        case Logic() | Comparison():
            return "boolean"
        case Arithmetic():
            return "number"
    return "node-set"
