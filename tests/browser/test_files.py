import gzip
import io
from base64 import b64decode, b64encode
from zipfile import ZipFile

import pytest

LATIN = '<?xml version="1.0" encoding="ISO-8859-1"?><r>é</r>'


def opened(page, contents):
    files = [
        {"name": name, "base64": b64encode(data).decode(), "isLoose": True}
        for name, data in contents.items()
    ]
    return page.ask("decode_files", files=files, asParts=False)


def saved(page, *files):
    return b64decode(page.ask("encode_files", files=files)["base64"])


def zipped(members):
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_file_is_saved_in_its_encoding_until_another_is_declared(page):
    (file,) = opened(page, {"a.xml": LATIN.encode("latin-1")})["files"]
    assert saved(page, file) == LATIN.encode("latin-1")
    text = LATIN.replace("ISO-8859-1", "UTF-8")
    assert saved(page, {**file, "text": text}) == text.encode()


def test_unpacked_files_never_take_each_others_names(page):
    result = opened(page, {"a.xml": b"<a/>", "a.xml.gz": gzip.compress(b"<b/>")})
    assert {file["name"]: file["text"] for file in result["files"]} == {
        "a.xml": "<a/>",
        "a.xml.gz": "<b/>",
    }


@pytest.mark.parametrize(
    "archive",
    [
        zipped({"a.xml": "<a/>"})[:-30],
        zipped({"../a.xml": "<a/>"}),
        zipped({"a.xml": zipped({"b.xml": "<b/>"})}),
        zipped({"a.png": "no XML"}),
        gzip.compress(bytes(40 << 20), 1),
    ],
    ids=["cut off", "outside", "nested", "no XML", "bomb"],
)
def test_a_bad_archive_is_refused_by_name_and_the_rest_are_opened(page, archive):
    result = opened(page, {"bad.zip": archive, "good.xml": b"<good/>"})
    assert [file["name"] for file in result["files"]] == ["good.xml"]
    (refusal,) = result["refused"]
    assert refusal.startswith("bad.zip")


def test_a_saved_archive_names_nothing_outside_its_folder(page):
    files = [{"name": name, "text": "<a/>"} for name in ("../up.xml", "/abs.xml", "in/ok.xml")]
    assert ZipFile(io.BytesIO(saved(page, *files))).namelist() == [
        "_/up.xml",
        "_/abs.xml",
        "in/ok.xml",
    ]
