"""The functions that read what instructions set: the current item, group and captured groups."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn

from oxml_mcp.errors import truncate
from oxml_mcp.xpath import Fault, Frame, Function, Items
from oxml_mcp.xpath.syntax import CURRENT, Call, Syntax, Variable
from oxml_mcp.xpath.values.atomic import Uri
from oxml_mcp.xslt.functions.registry import function
from oxml_mcp.xslt.nodes import Failure
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import MERGE_GROUPS, MERGE_KEY, STATE, State
from oxml_mcp.xslt.transformation import transformation_of


def _reading(
    slot: int, head: str, code: str, **options: Any
) -> Callable[[Callable[..., Any]], None]:
    """Declares a function whose body first gets a slot's value. A dynamic call does not see it."""
    name, _, rest = head.partition("(")

    def refuse(*arguments: object) -> NoReturn:
        raise Fault(code, f"{name}() has no value here")

    def declare(body: Callable[..., Any]) -> None:
        with_slot = Function(f"{name}(item()*{', ' * (rest[0] != ')')}{rest}", body)

        def direct(arguments: tuple[Syntax, ...], written: StyleElement) -> Syntax:
            if slot != STATE and not _is_in_merge_action(written):
                failure = Failure(code, f"{name}() has a value only inside <xsl:merge-action>")
                return Call(with_slot, (failure, *arguments))
            return Call(with_slot, (Variable(slot), *arguments))

        counts = [count - 1 for count in with_slot.counts]
        function(head, direct=direct, needs_run=True, arities=counts)(
            options.get("dynamic", refuse)
        )

    return declare


def _is_in_merge_action(written: StyleElement | None) -> bool:
    while written and written.kind != "merge-action":
        written = written.parent
    return written is not None


@function(
    "current() as item()", direct=lambda arguments, written: Variable(CURRENT), needs_run=True
)
def _current() -> NoReturn:
    raise Fault("XTDE1360", "current() cannot be called as a function item")


@_reading(STATE, "current-group() as item()*", "XTDE1061")
def _current_group(state: State) -> Items:
    if state.group is None:
        raise Fault("XTDE1061", "there is no current group outside <xsl:for-each-group>")
    return state.group


@_reading(STATE, "current-grouping-key() as xs:anyAtomicType*", "XTDE1071")
def _current_grouping_key(state: State) -> Items:
    if state.grouping_key is None:
        raise Fault("XTDE1071", "only `group-by` and `group-adjacent` give a grouping key")
    return state.grouping_key


@_reading(STATE, "regex-group(xs:integer) as xs:string", "", dynamic=lambda number: "")
def _regex_group(state: State, number: int) -> str:
    return state.captured[number] if 0 <= number < len(state.captured) else ""


@_reading(MERGE_GROUPS, "current-merge-group(xs:string) as item()*", "XTDE3480")
def _current_merge_group(groups: Items, source: str | None = None) -> Items:
    if source not in groups[0]:
        raise Fault("XTDE3490", f'no merge source is named "{truncate(source or "")}"')
    return groups[0][source]  # type: ignore[no-any-return]


@_reading(MERGE_KEY, "current-merge-key() as xs:anyAtomicType*", "XTDE3510")
def _current_merge_key(key: Items) -> Items:
    return key


@function("current-output-uri() as xs:anyURI?", given="frame", creates_nodes=True, needs_run=True)
def _current_output_uri(frame: Frame) -> Uri | None:
    """Results have no absolute URI, so this is the `href`."""
    href = transformation_of(frame).output_href
    return Uri(href) if href else None
