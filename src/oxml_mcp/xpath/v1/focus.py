"""What a compiled expression is called with: the context node, and the rest of the context."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from oxml_mcp.document.nodes import Node
from oxml_mcp.document.tree import Document

T = TypeVar("T")


@dataclass(slots=True)
class Focus:
    document: Document
    #: Values worked out earlier in this evaluation.
    memo: dict[object, Any]
    position: int = 1
    size: int = 1


Evaluate: TypeAlias = Callable[[Node, Focus], T]
