import pytest

from oxml_mcp.disk.resolver import DiskResolver
from oxml_mcp.document.resolver import Reference
from oxml_mcp.errors import EncodingError


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("dtd", "dtd-private"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a b.ent").write_text(f"\ufeff{folder}", encoding="utf-16-le")

    def text_at(location, folders=("dtd",)):
        resolver = DiskResolver(folders)
        file = resolver.find(Reference(location, resolver.base("docs/a.xml"), "entity"))
        return file and file.text

    return text_at


def test_only_files_inside_the_folders_are_read(find, tmp_path):
    for folder, text in (("dtd", "dtd"), ("dtd-private", None)):
        path = tmp_path / folder / "a b.ent"
        for location in (
            f"../{folder}/a%20b.ent",
            f"../dtd/../{folder}/a b.ent",
            str(path),
            path.as_uri(),
        ):
            assert find(location) == text
    assert find("../dtd/a b.ent", folders=()) is None


@pytest.mark.parametrize("location", ["", "../dtd", "../dtd/%00", "../dtd/" + "x" * 5000])
def test_what_is_no_file_is_not_found(find, location):
    assert find(location) is None


def test_a_link_cannot_lead_out(find, tmp_path):
    (tmp_path / "dtd/link").symlink_to(tmp_path / "dtd-private")
    assert find("../dtd/link/a b.ent") is None
    assert find("../dtd/link/a b.ent", folders=("dtd", "dtd-private")) == "dtd-private"


def test_a_wrong_encoding_names_the_file(find, tmp_path):
    (tmp_path / "dtd/latin.ent").write_bytes(b"caf\xe9")
    with pytest.raises(EncodingError, match=r"of dtd/latin\.ent"):
        find("../dtd/latin.ent")
