"""Sequences never change, so what was worked out from one holds while it is the same object."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TypeVar

from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.tokens.base import Token

T = TypeVar("T")


def remembered(token: Token, focus: Focus, inputs: list[object], compute: Callable[[], T]) -> T:
    last: tuple[list[object], T] | None = focus.run.kept.get(id(token))
    if last is None or not all(map(operator.is_, last[0], inputs)):
        last = focus.run.kept[id(token)] = inputs, compute()
    return last[1]
