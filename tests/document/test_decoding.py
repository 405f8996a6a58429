import pytest

from oxml_mcp.document.decoding import (
    begins_as_xml,
    decode,
    decode_chunks,
    decode_file,
    encode_as_declared,
    find_encoding,
    line_end,
)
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
        ("Shift_JIS", "cp932", "㈱～"),
        ("Windows-31J", "cp932", "①"),
        ("gb2312", "gbk", "镕"),
        ("gb2312", "gb18030", "🐝"),
        ("ISO-8859-1", "cp1252", "€"),
        ("ISO-8859-1", "latin-1", "\x81"),
        ("windows-874", "cp874", "ไทย…"),
        ("EUC-KR", "cp949", "똠"),
        ("ISO-2022-JP", "iso2022_jp", "実は"),
        ("ISO-2022-KR", "iso2022_kr", "한"),  # browsers refuse this one, and lack the next
        ("IBM437", "cp437", "░"),
    ],
)
def test_decodes_by_mark_then_label(label, codec, word):
    text = f"<?xml version='1.0' encoding='{label}'?><a>{word}</a>"
    assert decode(text.encode(codec)) == text
    assert begins_as_xml(text.encode(codec)[:31])
    longer = text + " " * 1024 + word
    assert "".join(decode_chunks(bytes([byte]) for byte in longer.encode(codec))) == longer
    changed = text.replace("<a>", "<a >")
    assert decode_file(text.encode(codec)).encode(changed) == changed.encode(codec)


@pytest.mark.parametrize(
    ("label", "spelled", "word"),
    [("Shift_JIS", b"\xfb\xfc\x8b\xb4 \xee\xe0", "髙橋 髙"), ("GBK", b"5\x80", "5€")],
)
def test_unchanged_words_keep_their_bytes(label, spelled, word):
    data = f'<?xml version="1.0" encoding="{label}"?><a>'.encode() + spelled + b"</a>"
    decoded = decode_file(data)
    assert decoded.text.endswith(f"<a>{word}</a>")
    assert decoded.encode(decoded.text.replace("a>", "b>")) == data.replace(b"a>", b"b>")


def test_new_text_may_use_only_what_the_label_strictly_has():
    latin = find_encoding("ISO-8859-1")
    assert [latin.has(character) for character in "é€雪"] == [True, False, False]
    assert find_encoding("windows-1252").has("€")
    assert not find_encoding("US-ASCII").has("é")
    assert decode_file("<a/>".encode("utf-16")).encoding.has("🐝")


def test_a_charset_yields_to_a_mark_and_overrides_the_declaration():
    text = '<?xml version="1.0" encoding="UTF-8"?><a>é</a>'
    assert decode(text.encode("utf-8-sig"), "ISO-8859-1") == text
    assert decode(text.encode("latin-1"), "ISO-8859-1") == text
    assert decode(text.encode("utf-16-be"), "UTF-16") == text
    with pytest.raises(EncodingError, match="unknown"):
        decode(b"<a/>", "zlib")


def test_one_pass_names_the_place_of_a_wrong_byte():
    chunks = [b"<a>" + b"\n" * 2000 + b"ab", b"c", b"d\xf6</a>"]
    with pytest.raises(EncodingError, match="line 2001, column 5: the bytes 0xF6"):
        list(decode_chunks(chunks))


@pytest.mark.parametrize("size", [1, 2, 1024, 1047, 1048, 5000])
def test_utf8_labelled_ascii_is_refused_or_read_as_utf8(size):
    text = '<?xml version="1.0" encoding="US-ASCII"?><a>'.ljust(1044) + "café</a>"

    def chunks(data):
        return (data[start : start + size] for start in range(0, len(data), size))

    for read in (decode, lambda data: "".join(decode_chunks(chunks(data)))):
        with pytest.raises(EncodingError, match="says US-ASCII, but the file is saved as UTF-8"):
            read(text.encode())
        assert read(text.encode("cp1252")) == text
    assert "".join(decode_chunks(chunks(text.encode()), lambda _: True)) == text
    assert decode(text.encode(), "us-ascii") == text


def test_the_line_end_is_the_commonest():
    assert [line_end(text) for text in ("", "a\r\nb\r\nc\n", "a\rb")] == ["\n", "\r\n", "\r"]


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
