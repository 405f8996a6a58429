import pytest

from benchmarks.documents import SHAPES
from oxml_mcp.document import expat_input, parse


def content(document):
    return [(node.tag, node.text, node.tail, node.items()) for node in document.tree_nodes]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("piece", [7, 1_000])
def test_the_tree_is_the_same_wherever_the_pieces_end(monkeypatch, shape, piece):
    text = SHAPES[shape].document(20_000)
    plain = content(parse(text, compact=False))
    monkeypatch.setattr(expat_input, "_FIRST_PIECE", piece)
    monkeypatch.setattr(expat_input, "_SHARES", len(text))
    assert content(parse(text)) == plain


def test_indentation_is_shared():
    document = parse(SHAPES["records"].document(200_000))
    tails = [node.tail for node in document.tree_nodes]
    assert len(set(map(id, tails))) < len(tails) / 50
