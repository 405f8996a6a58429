import pytest

from oxml_mcp.document.decoding import begins_as_xml, decode, encode_as_declared
from oxml_mcp.errors import EncodingError


@pytest.mark.parametrize(
    ("label", "codec", "word"),
    [
        ("UTF-8", "utf-8-sig", "雪"),
        ("ISO-8859-1", "utf-8-sig", "雪"),  # the mark comes before the label
        ("UTF-16", "utf-16", "🐝"),
        ("UTF-16", "utf-16-be", "🐝"),
        ("UTF-32", "utf-32", "🐝"),
        ("ISO-8859-1", "latin-1", "Malmö"),
        ("windows-1252", "cp1252", "€"),
        ("Shift_JIS", "shift_jis", "表"),
        ("GBK", "gbk", "雪"),
    ],
)
def test_decodes_by_mark_then_label(label, codec, word):
    text = f"<?xml version='1.0' encoding='{label}'?><a>{word}</a>"
    assert decode(text.encode(codec)) == text
    assert begins_as_xml(text.encode(codec)[:31])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("<a>\nMalmö</a>".encode("latin-1"), "line 2, column 5: the bytes 0xF6 are not UTF-8"),
        (b'<?xml version="1.0" encoding="utf-16"?><a/>', "says utf-16, but the file is not"),
        (b'<?xml version="1.0" encoding="nope"?><a/>', '"nope" is unknown'),
        (b'<?xml version="1.0" encoding="zlib"?><a/>', '"zlib" is unknown'),
        (b'<?xml version="1.0" encoding="unicode_escape"?><a/>', "is unknown"),
    ],
)
def test_never_guesses(data, message):
    with pytest.raises(EncodingError, match=message):
        decode(data)


@pytest.mark.parametrize("data", [b"", b"KEY=<value>", b"< 3", b"<<<<<<< HEAD", b"<?php echo 1;"])
def test_other_files_do_not_begin_as_xml(data):
    assert not begins_as_xml(data)


def test_text_is_saved_as_it_declares_or_not_at_all():
    text = '<?xml version="1.0" encoding="ISO-8859-1"?><a>ö</a>'
    assert encode_as_declared(text).endswith(b"<a>\xf6</a>")
    with pytest.raises(EncodingError, match=r"ISO-8859-1 has no character U\+96EA"):
        encode_as_declared(text.replace("ö", "雪"))
