"""Runs calls of user functions: tail calls in a loop, and others far past Python's usual depth.

Python calls Python without using the C stack, so its recursion limit can be raised safely while
only plain calls lie between two levels. A generator, `map()` or `f(*arguments)` does use the C
stack, and overflowing that ends the process, soonest in WebAssembly. So a closure that evaluates
another uses loops and list comprehensions. tests/safety/recursions.py checks each construct.
"""

from __future__ import annotations

import sys
from _thread import allocate_lock
from types import FrameType
from typing import Any

from oxml_mcp.errors import LimitError
from oxml_mcp.limits import EXPRESSION_DEPTH, TAIL_CALLS, Limits
from oxml_mcp.xpath.context import DynamicContext, Frame
from oxml_mcp.xpath.values.items import Item, TailCall

_STRIDE = 8  # call levels between two checks of the stack
_CALLS_PER_LOOK = 1024  # a power of two
_IS_GENERATOR = 0x20  # inspect.CO_GENERATOR
_MOST_GENERATORS = 300  # more than the depth of a tree, and what the smallest stack holds

_lock = allocate_lock()
#: The frames that each deep evaluation has added to Python's limit, which threads share.
_added: dict[DynamicContext, int] = {}


def too_recursive(limits: Limits) -> LimitError:
    return LimitError(
        f"The recursion goes too deep: the limits are {limits.call_depth:,} calls inside each "
        f"other, and {EXPRESSION_DEPTH} levels of nesting in an expression. A call does not count "
        "if it is the last thing that its function does."
    )


def too_many_tail_calls() -> LimitError:
    return LimitError(
        f"The recursion goes too deep: it makes more than {TAIL_CALLS:,} calls in a row, the limit."
    )


def nested(body: Any, item: Item, frame: Frame, out: Any = None) -> Any:
    """Runs `body` one level deeper, and then the tail calls that follow. `out` is for a push."""
    context = frame.context
    depth = context.call_depth = context.call_depth + 1
    try:
        if depth % _STRIDE == 0 and depth > _STRIDE:
            return _with_more_room(body, item, frame, out)
        result = body(item, frame) if out is None else body(item, frame, out)
        return _finish(result, out) if type(result) is TailCall else result
    finally:
        context.call_depth = depth - 1


def _finish(result: Any, out: Any) -> Any:
    conversions: dict[Any, None] = {}  # the innermost is last
    calls, earlier = 0, None
    while type(result) is TailCall:
        body, frame, convert = result
        calls += 1
        if calls == TAIL_CALLS and frame.context.limits_tail_calls:
            raise too_many_tail_calls()
        if not calls % _CALLS_PER_LOOK and out is None:  # Brent's search for a cycle
            if (state := _state(body, frame))[0] == (earlier and earlier[0]):
                raise LimitError(
                    "The recursion never ends, however deep it goes: a function calls itself "
                    "with the same arguments."
                )
            earlier = earlier if calls & (calls - 1) else state
        if convert:
            conversions.pop(convert, None)
            conversions[convert] = None
        result = body(None, frame) if out is None else body(None, frame, out)
    for convert in reversed(conversions):
        result = convert(result)
    return result


def _state(body: Any, frame: Frame) -> tuple[list[object], object]:
    """What decides a call's result, and the values whose ids are in it, to keep them alive."""
    values = list(frame.variables.values())
    keys = [
        id(items)
        if len(items) != 1
        else (items[0],)
        if type(items[0]) in (int, str)
        else id(items[0])
        for items in values
    ]
    return [body, *keys], values


def _with_more_room(body: Any, item: Item, frame: Frame, out: Any) -> Any:
    context = frame.context
    frames, generators = _frames_since_last_look()
    outer_generators = context.generator_depth
    is_too_deep = context.call_depth > frame.limits.call_depth
    if is_too_deep or outer_generators + generators > _MOST_GENERATORS:
        raise too_recursive(frame.limits)
    context.generator_depth += generators
    _move_limit(context, frames)
    try:
        return _finish(body(item, frame) if out is None else body(item, frame, out), out)
    except BaseException as error:
        # A long traceback is freed recursively, on the C stack.
        raise error.with_traceback(None)  # noqa: B904 (it is the same error)
    finally:
        context.generator_depth = outer_generators
        _move_limit(context, -frames)


def _frames_since_last_look() -> tuple[int, int]:
    """How many there are, and how many of them are generators."""
    frames, generators = 1, 0
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_code is not _with_more_room.__code__:
        frames += 1
        generators += bool(frame.f_code.co_flags & _IS_GENERATOR)
        frame = frame.f_back
    return frames, generators


def _move_limit(context: DynamicContext, frames: int) -> None:
    with _lock:
        usual = sys.getrecursionlimit() - max(_added.values(), default=0)
        _added[context] = _added.get(context, 0) + frames
        if not _added[context]:
            del _added[context]
        sys.setrecursionlimit(usual + max(_added.values(), default=0))
