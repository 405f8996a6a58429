import pickle

import pytest

from oxml_mcp.errors import ArgumentError, LimitError
from oxml_mcp.json_text import decode_json, encode_json, encode_json_exactly, json_pieces


def test_depth_is_measured_outside_strings():
    assert decode_json('["\\"' + "[" * 500 + '"]') == ['"' + "[" * 500]
    assert decode_json("[" * 150 + "]" * 150)
    with pytest.raises(LimitError, match="150"):
        decode_json("[" * 151 + "]" * 151)


def test_an_integer_keeps_its_digits_up_to_the_limit():
    assert decode_json("9" * 10_000) == 10**10_000 - 1
    with pytest.raises(LimitError, match="10,000"):
        decode_json("9" * 10_001)


def test_a_repeated_key_is_not_dropped():
    with pytest.raises(ArgumentError, match='"a" twice'):
        decode_json('{"r": {"a": 1, "a": 2}}')


def test_every_number_keeps_its_digits_through_a_pickle():
    text = '{"a":[1700000000.123456789,1.10,1E400,-0.0,0.5,7,true,null,"é\\n"],"b":{}}'
    assert encode_json_exactly(pickle.loads(pickle.dumps(decode_json(text)))) == text


def test_the_pieces_of_a_value_are_short_and_make_its_text():
    value = {"a": {"b": [{"c": "é\n"}] * 1001, "": {}, "d": [], "e": '"🐝' * 99_999, "f": None}}
    pieces = list(json_pieces(value))
    assert "".join(pieces) == encode_json(value)
    assert max(map(len, pieces)) < 100_000
