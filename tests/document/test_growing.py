import pytest

from oxml_mcp.document import expat_input, parse
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import ELEMENT_DEPTH


@pytest.mark.parametrize("piece", [5, 100, 1_500, 100_000])
@pytest.mark.parametrize("inside", ["", "<!--c-->"])
def test_the_depth_is_checked_wherever_the_pieces_end(monkeypatch, piece, inside):
    def nested(depth):
        return f"<r><x/>{'<a>' * (depth - 1)}{inside}{'</a>t' * (depth - 1)}{'<x/>' * 500}</r>"

    monkeypatch.setattr(expat_input, "_FIRST_PIECE", piece)
    monkeypatch.setattr(expat_input, "_SHARES", 10**6)
    assert len(parse(nested(ELEMENT_DEPTH)).by_tag("a")) == ELEMENT_DEPTH - 1
    with pytest.raises(LimitError, match="depth limit"):
        parse(nested(ELEMENT_DEPTH + 1))
