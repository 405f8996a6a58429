"""A small command's time is nearly all imports, so what it imports is held here."""

import subprocess
import sys

import pytest

from oxml_mcp.document.characters import NAME_PART, NAME_START, NCNAME
from oxml_mcp.lazy import regex

PROGRAM = """
import dataclasses, re, sys
counts = {"patterns": 0, "methods": 0}
def counting(module, name, key, weigh):
    real = getattr(module, name)
    def counted(*arguments, **named):
        counts[key] += weigh(*arguments, **named)
        return real(*arguments, **named)
    setattr(module, name, counted)
counting(re._compiler, "compile", "patterns", lambda *_: 1)
counting(dataclasses, "_process_class", "methods", lambda _, init, *rest: init)
from oxml_mcp.native.main import main
assert main() == 0
print(*counts.values(), *sys.modules, file=sys.stderr)
"""
SLOW = [
    "elementpath.datatypes",
    "xmlschema",
    "mcp",
    "asyncio",
    "multiprocessing",
    "logging",
    "zipfile",
    "tempfile",
    "shutil",
    "difflib",
    "html",
    "justhtml",
    "openpyxl",
    "pypdf",
    "csv",
    "json",
    "webencodings",
    "jsonpointer",
    "oxml_mcp.tools",
    "oxml_mcp.validation",
    "oxml_mcp.xslt",
    "oxml_mcp.json_mapping",
    "oxml_mcp.streaming.queries",
    "oxml_mcp.xpath.functions.serializing",
]


@pytest.mark.parametrize(
    ("arguments", "most_modules", "most_patterns", "most_dataclasses"),
    [
        (["query", "sum(//a[@id = '2' or contains(., '1')])"], 200, 55, 17),
        (["check"], 85, 45, 9),
        (["format"], 85, 45, 9),
    ],
)
def test_a_small_command_loads_little(
    tmp_path, arguments, most_modules, most_patterns, most_dataclasses
):
    """Past a bound, import inside the function, and use `regex` and `Record` of `lazy.py`."""
    file = tmp_path / "a.xml"
    file.write_text('<?xml version="1.0"?><r xmlns="urn:r"><a id="1">1.5</a><a id="2">2</a></r>')
    command = [sys.executable, "-c", PROGRAM, *arguments, file]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    patterns, dataclasses, *modules = finished.stderr.split()
    assert [name for name in SLOW if name in modules] == []
    assert sum(name.startswith("oxml_mcp") for name in modules) <= most_modules
    assert int(patterns) <= most_patterns
    assert int(dataclasses) <= most_dataclasses


@pytest.mark.parametrize(
    ("xpath", "printed"),
    [
        ("xs:date('2024-02-28') + xs:dayTimeDuration('P2D')", "2024-03-01"),
        ("matches('é', '\\p{Ll}'), month-from-date(xs:date('2024-02-28'))", "true\n2"),
        ("format-date(xs:date('2024-02-28'), '[D] [MNn]')", "28 February"),
        ("format-integer(21, 'w')", "twenty-one"),
    ],
)
def test_a_query_loads_only_its_part_of_elementpath(xpath, printed):
    command = [sys.executable, "-c", PROGRAM, "query", xpath]
    finished = subprocess.run(command, input="<a/>", capture_output=True, text=True, check=True)
    assert finished.stdout == f"{printed}\n"
    assert "format" in xpath or "elementpath.xpath_nodes" not in finished.stderr.split()


def test_the_quicker_pattern_of_a_name_has_the_same_characters():
    characters = "".join(map(chr, range(sys.maxunicode + 1)))
    starts, parts = NCNAME.pattern.removesuffix("*").split("][")
    for quick, plain in ((f"{starts}]", NAME_START), (f"[{parts}", NAME_PART)):
        assert regex(f"{quick}+").findall(characters) == regex(f"[{plain}]+").findall(characters)
