"""`Tools.reply` holds each result to the published output schema, as clients do."""

import json
from random import Random

import jsonschema
import pytest

from oxml_mcp.gateway.errors import BackendError
from oxml_mcp.gateway.soap.conformance import nonconforming_keys
from tests.gateway.soap.arguments import make_value
from tests.gateway.soap.zoo import BIRD, bird, envelope, found


def test_prefixes_do_not_matter(tools):
    reply = found(f"<count> 1 </count>{bird()}")
    assert tools.reply("find", reply) == {"count": 1, "animal": [BIRD]}
    renamed = reply.replace("<z:", "<ns3:").replace("</z:", "</ns3:").replace('"z:', '"ns3:')
    assert tools.reply("find", renamed.replace(":z=", ":ns3=")) == {"count": 1, "animal": [BIRD]}


def test_a_type_on_a_simple_value_changes_nothing(tools):
    count = '<count xmlns:x="http://www.w3.org/2001/XMLSchema" i:type="x:short">2</count>'
    assert tools.reply("find", found(count)) == {"count": 2}


@pytest.mark.parametrize(
    ("reply", "value", "mention"),
    [
        (found("<count>0</count><new>1</new>"), {"count": 0, "new": "1"}, "<new> is not allowed"),
        (found(""), {}, "<count> is missing"),
        (found('<count xmlns="">3</count>'), {"count": 3}, "no namespace"),
        (found("<count>many</count>"), {"#unexpected": {"count": "many"}}, "xs:int"),
        (found('<count i:nil="true"/>'), {"#unexpected": {"count": None}}, "nillable"),
        (found("<count>1</count>" * 2), {"#unexpected": {"count": [1, 1]}}, "not allowed"),
        (
            found("<count>1</count>" + bird("<z:diet>cake</z:diet><z:wingspan>?</z:wingspan>")),
            {
                "count": 1,
                "#unexpected": {"animal": [{"@type": "Bird", "diet": "cake", "wingspan": "?"}]},
            },
            "cake",
        ),
        (
            found("<count>2</count>" + bird() + bird("<z:wingspan>1</z:wingspan>")),
            {"count": 2, "#unexpected": {"animal": [BIRD, {"@type": "Bird", "wingspan": 1}]}},
            "name",
        ),
        (envelope("<findResponse><count>1</count></findResponse>"), {"count": 1}, "{urn:zoo}"),
        (envelope("<other><a>1</a></other>"), {"other": {"a": "1"}}, "findResponse is expected"),
        (envelope(""), {}, "it has nothing"),
        ("", {}, "empty"),
    ],
)
def test_a_reply_that_strays_is_returned_with_a_hint(tools, reply, value, mention):
    result = tools.reply("find", reply)
    assert mention in " ".join(result.pop("#hints"))
    assert result == value


@pytest.mark.parametrize("seed", range(5))
def test_conformance_is_what_jsonschema_says(tools, seed):
    schema, random = tools.by_name["admit"].listing["inputSchema"], Random(seed)
    open_schema = json.loads(json.dumps(schema).replace('"additionalProperties"', '"x"'))
    accepts = jsonschema.Draft202012Validator(open_schema).is_valid
    verdicts = set()
    for _ in range(20):
        value = make_value(schema, random)
        holder = value[random.choice(sorted(value))]
        key = random.choice(sorted(holder))
        holder[key] = random.choice([None, 1, 1.5, "meat", [], {}, [{}], "absent"])
        if holder[key] == "absent":
            del holder[key]
        verdicts.add(accepts(value))
        assert accepts(value) == (not nonconforming_keys(value, schema)), value
    assert verdicts == {True, False}


def test_other_styles(tools):
    assert tools.reply("feed", envelope("<any><cost>1.50</cost></any>")) == {"cost": "1.50"}
    ticket = envelope('<ticket xmlns="urn:zoo">T-1</ticket>')
    assert tools.reply("admit", ticket) == {"ticket": "T-1"}
    assert tools.reply("gate_close", "") == tools.reply("gate_close", envelope("")) == {}


@pytest.mark.parametrize("reply", ["<html>private</html>", "private <"])
def test_what_is_no_envelope_is_an_error_that_does_not_quote_it(tools, reply):
    with pytest.raises(BackendError) as caught:
        tools.reply("find", reply)
    assert "private" not in str(caught.value)
