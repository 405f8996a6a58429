"""Finds the pointers of a pipeline that no call could ever resolve."""

from __future__ import annotations

from collections.abc import Sequence

from oxml_mcp.errors import truncate
from oxml_mcp.gateway.config.settings import Step, TransformStep
from oxml_mcp.json_mapping.pointers import split_pointer

_FIXED_PLACES = (["tool_name"], ["context"], ["context", "request_id"], ["context", "transport"])


def context_fault(keys: list[str], earlier: Sequence[Step]) -> str | None:
    """What is wrong with a pointer into the context that follows the `earlier` steps."""
    match keys:
        case [] | ["arguments", *_] | ["steps"]:
            return None
        case ["steps", step_id, *inside]:
            ids = [step.id for step in earlier]
            if step_id not in ids:
                return (
                    f'The pointer names the step "{truncate(step_id)}", which is no earlier step. '
                    f"Earlier steps: {', '.join(ids) or 'none'}."
                )
            if inside[:1] not in ([], ["output"]):
                return f"A step's output is at /steps/{step_id}/output."
            index = ids.index(step_id)
            return output_fault(inside[1:], earlier[index], earlier[:index])
    if keys in _FIXED_PLACES:
        return None
    return (
        "A step sees only /arguments, /tool_name, /steps/<id>/output, "
        "/context/request_id and /context/transport."
    )


def output_fault(keys: list[str], step: Step, earlier: Sequence[Step]) -> str | None:
    """What is wrong with a pointer into the output of `step`."""
    if not isinstance(step, TransformStep):
        if keys in ([], ["status"], ["body"]) or keys[0] == "attachments":
            return None
        return f'The output of the step "{step.id}" has only /status, /body and /attachments.'
    converted = split_pointer(step.config.get("pointer") or "")
    return None if keys[: len(converted)] == converted else context_fault(keys, earlier)
