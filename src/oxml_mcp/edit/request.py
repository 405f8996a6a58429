"""One edit as it is asked for, and why it may be refused."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.errors import OxmlError
from oxml_mcp.remedies import Remedy, Wording

Action = Literal[
    "set",
    "set_attribute",
    "rename",
    "delete",
    "replace",
    "before",
    "after",
    "prepend",
    "append",
    "wrap",
    "unwrap",
]
ACTIONS: tuple[Action, ...] = get_args(Action)
MARKUP_ACTIONS = ("replace", "before", "after", "prepend", "append")


@dataclass(frozen=True)
class Edit:
    xpath: str
    action: Action
    #: The text, name or markup. Or `value_xpath`, an expression for it at each node.
    value: str | None = None
    value_xpath: str | None = None
    #: For `set_attribute`.
    name: str | None = None
    #: The number of nodes in all the documents together. Without it, none is an error.
    expect: int | None = None
    #: Whether it is no error to select nothing.
    optional: bool = False


class EditError(OxmlError):
    """An edit cannot be made exactly, so none is.

    `index` counts the edits from 0. `field` is the one at fault, and `reason` the error met there.
    """

    def __init__(
        self, index: int, reason: OxmlError, field: str | None = None, place: str = ""
    ) -> None:
        super().__init__(reason.cause, reason.remedy)
        self.index = index
        self.reason = reason
        self.field = field
        self.place = place

    def message(self, wording: Wording) -> str:
        place = f" at {self.place}" if self.place else ""
        reason = self.reason.message(wording)
        return f"Edit {self.index + 1} fails{place}, so nothing was changed. {reason}"


class Refusal(OxmlError):
    """Why one edit cannot be made. It reaches the caller inside an EditError."""


class FieldError(OxmlError):
    """An error in one field of an edit. It too reaches the caller as an EditError."""

    def __init__(self, field: str, reason: OxmlError) -> None:
        super().__init__(reason.cause)
        self.field = field
        self.reason = reason


def check_edit(edit: Edit) -> None:
    action, has_value = edit.action, edit.value is not None
    if action not in ACTIONS:
        raise Refusal(f"The action must be one of: {', '.join(ACTIONS)}.")
    if action == "set_attribute" and not edit.name:
        raise Refusal("set_attribute needs the attribute's `name`.")
    if action != "set_attribute" and edit.name:
        raise Refusal(f"Only set_attribute takes a `name`; {action} does not.")
    takes_value = action not in ("delete", "unwrap")
    if not takes_value and (edit.value or edit.value_xpath):
        raise Refusal(f"{action} takes no value. To select by value, use a predicate: [. = 'x'].")
    if edit.value and edit.value_xpath:
        raise Refusal("Give either `value` or `value_xpath`, not both.")
    if takes_value and not has_value and not edit.value_xpath:
        raise Refusal(f"{action} needs a value.", Remedy("Give `value` or `value_xpath`."))
    if edit.expect is not None and edit.expect < 0:
        raise Refusal("The expected number of nodes cannot be negative.")
    check_characters(edit.value or "")


def check_characters(value: str) -> None:
    if forbidden := FORBIDDEN.search(value):
        raise Refusal(f"The value has U+{ord(forbidden[0]):04X}, which XML forbids. Remove it.")
