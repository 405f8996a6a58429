"""Schemas in files, through the command, the library and a listed folder."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import oxml_mcp
from tests.validation.relaxng.jing import DOCBOOK, needs_jing


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "main.rnc").write_text('include "parts/base.rnc" { value = xsd:int }')
    (tmp_path / "parts/base.rnc").write_bytes(
        "\ufeff# größe\r\nstart = element r { value }\r\nvalue = text\r\n".encode("utf-16-le")
    )
    (tmp_path / "good.xml").write_text("<r>1</r>")
    (tmp_path / "bad.xml").write_text("<r>one</r>")
    return tmp_path


def validate(folder, *arguments):
    command = [Path(sys.executable).with_name("oxml-mcp"), "validate", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_command_finds_includes_beside_the_schema(folder):
    assert validate(folder, "--relaxng", "main.rnc", "good.xml").returncode == 0
    result = validate(folder, "--relaxng", "main.rnc", "bad.xml")
    assert result.returncode == 1
    assert "bad.xml:1:1" in result.stdout + result.stderr


def test_a_second_schema_is_not_dropped(folder):
    result = validate(folder, "--relaxng", "main.rnc", "--relaxng", "parts/base.rnc", "bad.xml")
    assert (result.returncode, "takes one schema" in result.stderr) == (2, True)


def test_compact_syntax_given_as_xsd(folder):
    assert "with --relaxng" in validate(folder, "--xsd", "main.rnc", "good.xml").stderr


def test_the_library(folder):
    schema = pickle.loads(pickle.dumps(oxml_mcp.RelaxNG(folder / "main.rnc")))
    assert schema.validate(folder / "good.xml")
    bad = oxml_mcp.parse(folder / "bad.xml")
    for report in (
        bad.validate(schema),
        bad.validate(relaxng=folder / "main.rnc"),
        bad.validate(relaxng="element r { xsd:int }"),
    ):
        assert [violation.path for violation in report] == ["/r"]


@needs_jing
@pytest.mark.parametrize("name", ["docbook.rng", "docbook.rnc"])
def test_docbook_with_its_embedded_rules(name):
    book = oxml_mcp.parse(
        '<article xmlns="http://docbook.org/ns/docbook" version="5.0"><title>T</title>'
        "<note><note><para/></note></note></article>"
    )
    assert book.validate(relaxng=DOCBOOK / name)
    [violation] = book.validate(relaxng=DOCBOOK / name, rules=DOCBOOK / name)
    assert violation.message == "note must not occur in the descendants of note"
