"""One pass and the whole tree agree on the outline, the count of nodes and the first fault."""

import os
import random

import pytest
from hypothesis import given

from oxml_mcp.document import parse
from oxml_mcp.document.sections import Splitter
from oxml_mcp.errors import LimitError, OxmlError
from oxml_mcp.inspection.check import Checker
from oxml_mcp.inspection.outline import Outline
from oxml_mcp.inspection.summary import summarize
from oxml_mcp.limits import NATIVE, UNLIMITED
from oxml_mcp.store import MemoryStore
from oxml_mcp.streaming.stored_document import StoredDocument
from tests.document.random_documents import documents

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))

EXPORT = (
    '<?xml version="1.0"?>\r\n<!-- <a> -->\r\n<export xmlns:p="urn:p" on="a/>b">\r\n'
    + "".join(
        f' <group\n n="{g}">'
        + "".join(f'<row p:n="{r}">é&amp;<![CDATA[<row>]]><v/></row>\r\n' for r in range(3))
        + "</group >"
        for g in range(3)
    )
    + "</export>\n<?done?>"
)


def streamed(text, codec="utf-8", limit=UNLIMITED):
    store = MemoryStore({"d.xml": text.encode(codec)}, limit)
    return StoredDocument(store, "d.xml", lambda text, *_: parse(text), whole_bytes=0)


def outcome(check, argument):
    try:
        return check(argument)
    except OxmlError as error:
        return str(error), getattr(error, "offset", None)


def without_samples(outline):
    """A sample is cut short where a section ends."""
    summary, _ = summarize(outline, UNLIMITED)
    return {**summary, "outline": [{**e, "sample": bool(e["sample"])} for e in summary["outline"]]}


@given(documents)
def test_outline_and_count_are_those_of_the_whole_tree(text):
    assert without_samples(Outline.read(streamed(text))) == without_samples(Outline.of(parse(text)))
    assert Checker(NATIVE).check_stored(streamed(text)) == Checker(NATIVE).check_text(text)


def test_the_runs_make_up_the_text_however_its_pieces_fall():
    for size in (1, 7, 1000):
        pieces = (EXPORT[start : start + size] for start in range(0, len(EXPORT), size))
        runs = [section.run for section, _ in Splitter(pieces, parse, UNLIMITED)]
        assert "".join(runs) == EXPORT
        assert len(runs) >= 9


def test_a_fault_gets_the_message_and_place_that_the_whole_text_gives():
    chance, faults = random.Random(13), 0
    for _ in range(400 * ROUNDS):
        start = chance.randrange(1, len(EXPORT))
        inserted = chance.choice(
            ["", "", "<", "&", '"', "</x>", "<x>", "<q:x/>", "<!--", "\1", "<!X"]
        )
        rest = EXPORT[start + chance.choice([0, 1, 9, 9999]) :]
        text = EXPORT[:start] + inserted + rest
        expected = outcome(Checker(NATIVE).check_text, text)
        if "encoding" not in str(expected):
            assert outcome(Checker(NATIVE).check_stored, streamed(text)) == expected, text
        faults += isinstance(expected, tuple)
    assert faults > 200


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_mark_is_no_part_of_the_text(codec):
    expected = Checker(NATIVE).check_text(EXPORT)
    assert Checker(NATIVE).check_stored(streamed(EXPORT, codec)) == expected


def test_names_that_only_the_fifth_edition_allows_are_read():
    outline = Outline.read(streamed("<🐝>" + "<ሀ>text</ሀ>" * 9 + "</🐝>"))
    assert summarize(outline, UNLIMITED)[0]["elements"] == {"🐝": 1, "ሀ": 9}


def test_the_head_leaves_the_stream_to_be_read():
    stored = streamed(EXPORT)
    assert stored.head().bindings == [("p", "urn:p")]
    assert Checker(NATIVE).check_stored(stored) == Checker(NATIVE).check_text(EXPORT)


def test_what_cannot_be_split_is_held_only_up_to_the_limit():
    text = f"<r>\n<a/>\n<b>{'x' * 900}</b>\n</r>"
    assert Checker(NATIVE).check_stored(streamed(text, limit=1000)) == 8
    with pytest.raises(LimitError, match="line 3 on is larger than the limit of 500 bytes"):
        Checker(NATIVE).check_stored(streamed(text, limit=500))
