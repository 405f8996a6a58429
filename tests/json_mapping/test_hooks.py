import copy

import pytest

from oxml_mcp.errors import TransformError
from oxml_mcp.transform import (
    ChainEntry,
    Failed,
    Modified,
    Unchanged,
    run_chain,
    run_step,
    transform_arguments,
    transform_result,
)

DECODE = {"direction": "xml_to_json", "pointer": "/body"}
VALUE = {"body": "<a>1</a>", "keep": [1]}
DECODED = Modified({"body": {"a": "1"}, "keep": [1]})


@pytest.mark.parametrize(
    ("phase", "outcomes"),
    [
        (None, [DECODED, DECODED]),
        ("both", [DECODED, DECODED]),
        ("arguments", [DECODED, Unchanged()]),
        ("result", [Unchanged(), DECODED]),
    ],
)
def test_a_hook_runs_in_its_phase(phase, outcomes):
    config = {**DECODE, "phase": phase}
    assert [transform_arguments(VALUE, config), transform_result(VALUE, config)] == outcomes


def test_the_input_is_not_changed():
    value = {"a/b": [0, {"~": "<a/>"}]}
    before = copy.deepcopy(value)
    outcome = transform_result(value, {"direction": "xml_to_json", "pointer": "/a~1b/1/~0"})
    assert outcome == Modified({"a/b": [0, {"~": {"a": ""}}]})
    assert value == before


@pytest.mark.parametrize(
    ("config", "mention"),
    [
        (None, "object"),
        ({}, "`direction` is missing"),
        ({**DECODE, "colour": None}, "`colour`"),
        ({**DECODE, "direction": ["up"]}, "`direction` must be"),
        ({**DECODE, "phase": "never"}, "`phase` must be"),
        ({**DECODE, "lossless": "no"}, "`lossless` must be"),
        ({**DECODE, "force_list": "a"}, "`force_list` must be"),
        ({**DECODE, "force_list": ["a,b"]}, "Correct `force_list`"),
        ({**DECODE, "root_name": "a\x00"}, "Correct `root_name`"),
        ({**DECODE, "max_output_bytes": True}, "`max_output_bytes` must be"),
        ({**DECODE, "max_output_bytes": 8}, "Raise `max_output_bytes`"),
        ({**DECODE, "pointer": "body"}, "no JSON Pointer"),
        ({**DECODE, "pointer": "/keep"}, "an array at /keep"),
        *(
            ({**DECODE, "pointer": pointer}, f"{pointer} finds nothing")
            for pointer in ("/body/0", "/keep/-", "/keep/1", "/keep/00", "/keep/-1", "/keep/0/x")
        ),
    ],
)
def test_a_failure_is_an_outcome(config, mention):
    outcome = transform_arguments(VALUE, config)
    assert isinstance(outcome, Failed)
    assert mention in outcome.message


def test_a_failure_holds_no_excerpt():
    outcome = transform_result({"body": "<a>private</b>"}, DECODE)
    assert "line 1" in outcome.message
    assert "private" not in outcome.message


def test_a_chain_runs_in_order_and_passes_over_failures():
    decode = ChainEntry("decode", DECODE)
    wrap = ChainEntry("wrap", {"direction": "json_to_xml", "pointer": "/body/a", "root_name": "n"})
    assert run_chain([decode, wrap], "result", "t", VALUE) == (
        {"body": {"a": "<n>1</n>"}, "keep": [1]},
        [],
    )
    value, failures = run_chain([wrap, decode], "result", "t", VALUE)
    assert value == DECODED.value
    assert [alias for alias, _ in failures] == ["wrap"]


def test_an_entry_may_name_its_tools():
    chain = [ChainEntry("decode", DECODE, ["mine"])]
    assert run_chain(chain, "arguments", "mine", VALUE) == (DECODED.value, [])
    assert run_chain(chain, "arguments", "other", VALUE) == (VALUE, [])


def test_a_step_uses_the_result_hook_and_raises():
    assert run_step(VALUE, {**DECODE, "phase": "result"}) == DECODED.value
    assert run_step(VALUE, {**DECODE, "phase": "arguments"}) == VALUE
    with pytest.raises(TransformError, match="/body"):
        run_step({}, DECODE)
