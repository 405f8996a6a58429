"""The real server and the real command read nothing outside the folders that they were given."""

import re
import subprocess

import pytest

from tests.safety.canary import CONTENTS, SECRET
from tests.safety.isolation import attempts, includes, leaks, references, with_names
from tests.servers import COMMAND, PATIENCE, stdio_server

# A call here costs a round trip, so attempts that differ only in their reader count as one.
_SELECTED = re.compile(r"[^,(]*(, values|, XSD 1.0|, as dtd)?|(doc|document|collection)\(.*")


def selected(calls):
    return {
        name: call
        for name, call in calls.items()
        if _SELECTED.fullmatch(name) and not name.startswith("location as the text")
    }


def write_secrets(folder):
    folder.mkdir(exist_ok=True)
    for name, content in CONTENTS.items():
        (folder / name).write_bytes(content)


@pytest.fixture
def listed(tmp_path):
    """Secrets lie beside this folder, in a hidden folder in it, and behind links in it."""
    listed = tmp_path / "listed"
    listed.mkdir()
    for folder in (tmp_path, tmp_path / "listed-too", listed / ".hidden"):
        write_secrets(folder)
    (listed / "link").symlink_to(tmp_path / "listed-too")
    for name in CONTENTS:
        (listed / name).symlink_to(tmp_path / name)
    return listed


def outside(listed):
    """The ways to the secrets, as seen from a file in `listed`."""
    parent = listed.parent
    return ["", "link/", "../", "%2e%2e/", "..\\listed-too\\", f"{parent}/", f"{parent.as_uri()}/"]


def test_the_server_reads_only_listed_files(listed):
    def saved(name, text):
        (listed / name).write_text(text, encoding="utf-8")
        return name

    with stdio_server("--documents", listed) as server:
        for base in (*outside(listed), ".hidden/"):
            for name, (tool, arguments) in selected(attempts(base)).items():
                result = server.call(tool, **with_names(arguments, saved))
                assert leaks(name, result) == [], f"{name}, from {base}"
        write_secrets(listed / "open")
        tool, arguments = attempts("open/")["external DTD, values"]
        assert SECRET in str(server.call(tool, **with_names(arguments, saved)))


def test_a_handle_reaches_no_listed_file_and_no_reference_reaches_a_handle(tmp_path):
    write_secrets(tmp_path)
    with stdio_server("--documents", tmp_path) as server:

        def handle(_, text):
            kept = server.call("xml_inspect", xml=text).get("structuredContent", {})
            return kept.get("document", text)

        for name, (tool, arguments) in selected(references("") | includes("")).items():
            if "xsd" not in arguments:  # the includes of `xsd_document` are among the listed files
                assert leaks(name, server.call(tool, **with_names(arguments, handle))) == [], name

        secret = handle("", f"<r>{SECRET}</r>")
        assert SECRET in str(server.call("xml_query", document=secret, xpath="/"))
        (tmp_path / "a.xml").write_text(f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret}">]><r>&e;</r>')
        assert SECRET not in str(server.call("xml_query", document="a.xml", xpath="/"))


@pytest.mark.parametrize(
    ("options", "reaches"), [([], False), (["--resolve", "."], False), (["--resolve", ".."], True)]
)
def test_the_command_resolves_only_inside_its_folders(listed, options, reaches):
    documents = [
        arguments["xml"]
        for base in outside(listed)
        for name, (_, arguments) in references(base).items()
        if name.endswith(", values")
    ]
    for number, text in enumerate(documents):
        (listed / f"{number}.xml").write_text(text, encoding="utf-8")
    files = [f"{number}.xml" for number in range(len(documents))]
    command = [*COMMAND, "query", *options, "/ | //@*", *files]
    done = subprocess.run(command, cwd=listed, capture_output=True, text=True, timeout=PATIENCE)
    assert "Traceback" not in done.stderr
    assert (SECRET in done.stdout + done.stderr) == reaches
