import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oxml_mcp.document import parse
from oxml_mcp.document.skim import skim
from oxml_mcp.inspection.check import count_nodes
from oxml_mcp.limits import NATIVE
from tests.document.random_documents import documents


def without_doctype(text):
    text = re.sub(r"<!DOCTYPE.*?\]>", "", text, count=1)
    return text.replace("&co;", "'").replace("&sign;", '"<![CDATA[]]>')


@given(documents.map(without_doctype))
def test_it_answers_when_brackets_are_only_in_markup(text):
    text = text.replace("1 > 0", "1").replace('a>"b', 'a"b')
    assert skim(text, NATIVE).count_nodes() == count_nodes(parse(text))


@settings(max_examples=400)
@given(documents.map(without_doctype), st.data())
def test_any_answer_is_the_readers(text, data):
    at = data.draw(st.integers(text.index("<r "), len(text)))
    text = text[:at] + data.draw(st.sampled_from(["", *"<>/\"'\0\1", "/>", "<a>"])) + text[at:]
    if skimmed := skim(text, NATIVE):
        assert skimmed.count_nodes() == count_nodes(parse(text))


@pytest.mark.parametrize(("depth", "answers"), [(255, True), (256, False)])
def test_depth_is_left_to_the_reader(depth, answers):
    assert bool(skim("<a>" * depth + "<b/>" + "</a>" * depth, NATIVE)) == answers
