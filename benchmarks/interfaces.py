"""Every feature through the server, the command and the library, on any XML files.

Each is timed beside a Python script that does the same with lxml, or with xmltodict for JSON. The
work suits any document, and no cache holds one, so new files show gaps that tuned ones hide:
make bench-interfaces ARGS='big.xml small.xml'
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import oxml_mcp
from benchmarks import report
from benchmarks.shell import printed
from benchmarks.stdio_client import OXML_MCP, Server, serving
from benchmarks.timing import Contest, run

_SECONDS = 0.5
_STYLESHEET = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:template match="*"><div class="{local-name()}"><xsl:apply-templates select="@*|node()"/></div>
</xsl:template><xsl:template match="@*"><b><xsl:value-of select="."/></b></xsl:template>
</xsl:stylesheet>"""
_RULES = """<schema xmlns="http://purl.oclc.org/dsdl/schematron"><pattern><rule context="*[not(*)]">
<assert test="string-length(normalize-space()) &lt; 100000">Too long</assert></rule></pattern>
</schema>"""
_GRAMMAR = """<grammar xmlns="http://relaxng.org/ns/structure/1.0"><start><ref name="any"/></start>
<define name="any"><element><anyName/><zeroOrMore><choice><attribute><anyName/></attribute><text/>
<ref name="any"/></choice></zeroOrMore></element></define></grammar>"""
_LEAVES = "//*[not(*)]"
_EACH_LEAF = "(e for e in tree.iter('*') if not len(e))"  # libxml2 may sort in quadratic time
_COLUMNS = {"name": "local-name()", "parent": "local-name(..)", "text": "."}
_REBUILT = f"<all>{{for $e in {_LEAVES} return <v of='{{local-name($e)}}'>{{data($e)}}</v>}}</all>"
_EDIT = {"xpath": _LEAVES, "action": "set_attribute", "name": "seen", "value": "1"}
_TREE = "from lxml import etree; tree = etree.parse(file)\n"
_NAME = "def name(e): return e.tag.rpartition('}')[2]\n"


class Feature(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    command: list[str]
    library: Callable[[oxml_mcp.XmlDocument], object]
    #: Has the name of the document in `file`, and keeps what it has loaded in `once`.
    script: str


@cache
def _loaded(kind: Any, file: str) -> Any:
    return kind(Path(file))


def _validation(option: str, kind: Any, file: str, peer: str) -> Feature:
    return Feature(
        "xml_validate",
        {"xsd_document" if option == "xsd" else option: file},
        ["validate", f"--{option}", file],
        lambda d: _loaded(kind, file).validate(d),
        f"{_TREE}from lxml import {peer.split('.')[0]}\n"
        f"assert once(lambda: {peer}(file={file!r})).validate(tree)",
    )


FEATURES = {
    "check": Feature("xml_check", {}, ["check"], lambda d: d, _TREE),
    "inspect": Feature(
        "xml_inspect",
        {},
        ["inspect"],
        lambda d: d.inspect(),
        f"{_TREE}from collections import Counter; paths = {{None: ''}}\n"
        "for e in tree.iter('*'): paths[e] = paths[e.getparent()] + '/' + e.tag\n"
        "Counter(paths.values()); Counter((paths[e], a) for e in tree.iter('*') for a in e.keys())",
    ),
    "count": Feature(
        "xml_query",
        {"xpath": f"count({_LEAVES})"},
        ["query", f"count({_LEAVES})"],
        lambda d: d.query(f"count({_LEAVES})").values,
        f"{_TREE}tree.xpath('count({_LEAVES})')",
    ),
    "table": Feature(
        "xml_query",
        {"xpath": _LEAVES, "columns": _COLUMNS, "save_as": "{}.csv"},
        ["query", _LEAVES, *(f"--column={name}={path}" for name, path in _COLUMNS.items())],
        lambda d: d.query(_LEAVES, columns=_COLUMNS).to_csv(),
        f"{_TREE}{_NAME}import csv, io; csv.writer(io.StringIO()).writerows("
        f"(name(e), name(e.getparent()), e.text) for e in {_EACH_LEAF})",
    ),
    "XQuery": Feature(
        "xml_query",
        {"xpath": _REBUILT, "save_as": "{}.xml"},
        ["query", _REBUILT],
        lambda d: d.query(_REBUILT).values,
        f"{_TREE}{_NAME}top = etree.Element('all')\n"
        f"for e in {_EACH_LEAF}: etree.SubElement(top, 'v', of=name(e)).text = e.text\n"
        "etree.tostring(top)",
    ),
    "XSLT": Feature(
        "xml_transform",
        {"stylesheet": "view.xsl", "save_as": "{}.xml"},
        ["xslt", "view.xsl"],
        lambda d: _loaded(oxml_mcp.Stylesheet, "view.xsl").transform(d),
        f"{_TREE}bytes(once(lambda: etree.XSLT(etree.parse('view.xsl')))(tree))",
    ),
    "XSD": _validation("xsd", oxml_mcp.Schema, "main.xsd", "etree.XMLSchema"),
    "RELAX NG": _validation("relaxng", oxml_mcp.RelaxNG, "any.rng", "etree.RelaxNG"),
    "Schematron": _validation(
        "rules",
        oxml_mcp.Rules,
        "rules.sch",
        "isoschematron.Schematron",
    ),
    "infer": Feature("xml_schema", {}, ["schema", "--json"], lambda d: d.infer_schema(), _TREE),
    "format": Feature(
        "xml_format",
        {"indent": 3, "save_as": "{}.xml"},
        ["format", "--indent", "3"],
        lambda d: d.format(indent=3),
        f"{_TREE}etree.indent(tree, '   '); etree.tostring(tree)",
    ),
    "JSON": Feature(
        "xml_transform",
        {"direction": "xml_to_json", "save_as": "{}.json"},
        ["to-json"],
        lambda d: json.dumps(d.to_json()),
        "import json, xmltodict; json.dumps(xmltodict.parse(open(file, 'rb')))",
    ),
    "typed JSON": Feature(
        "xml_transform",
        {"direction": "xml_to_json", "xsd_document": "main.xsd", "save_as": "{}.json"},
        ["to-json", "--xsd", "main.xsd"],
        lambda d: json.dumps(d.to_json(schema=_loaded(oxml_mcp.Schema, "main.xsd"))),
        f"{_TREE}assert once(lambda: etree.XMLSchema(file='main.xsd')).validate(tree)\n"
        "import json, xmltodict; json.dumps(xmltodict.parse(open(file, 'rb')))",
    ),
    "edit": Feature(
        "xml_edit",
        {"edits": [_EDIT], "save_as": "{}.xml"},
        ["edit", "-a", _LEAVES, "seen", "1"],
        lambda d: d.edit([_EDIT]),
        f"{_TREE}for e in {_EACH_LEAF}: e.set('seen', '1')\netree.tostring(tree)",
    ),
    "diff": Feature(
        "xml_diff",
        {"other_document": "other.xml"},
        ["diff", "other.xml"],
        lambda d: d.diff(_loaded(oxml_mcp.parse, "other.xml")),
        f"{_TREE}import difflib; other = once(lambda: etree.parse('other.xml'))\n"
        "lines = (etree.tostring(t, method='c14n').decode().splitlines() for t in (other, tree))\n"
        "len({*next(lines)} ^ {*next(lines)})",
    ),
}
_numbers = count()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=FEATURES)
    options = parser.parse_args()
    for file in options.files:
        print(f"\n{file.name}, {file.stat().st_size / 1000:,.0f} KB: our time and its ratio")
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            lines = _lines(file, options.features)
            report.table(["Feature", "Server", "Command", "Library"], lines)


def _lines(file: Path, features: list[str]) -> Iterator[list[str]]:
    _loaded.cache_clear()
    document = oxml_mcp.parse(file)
    inferred = document.infer_schema()
    other = document.edit([_EDIT | {"xpath": f"({_LEAVES})[position() mod 500 = 1]"}]).xml
    files = {"view.xsl": _STYLESHEET, "rules.sch": _RULES, "any.rng": _GRAMMAR, "other.xml": other}
    for name, text in {**files, "main.xsd": inferred.xsd, **inferred.schemas}.items():
        Path(name).write_text(text, encoding="utf-8")
    content = file.read_bytes()
    del document

    def new_file() -> str:
        for old in Path().glob("new*.xml"):
            old.unlink()
        name = f"new{next(_numbers)}.xml"
        Path(name).write_bytes(content + b"<!--%b-->" % name.encode())
        return name

    with (
        tempfile.TemporaryDirectory() as saved,
        serving(OXML_MCP, "--documents", ".", "--save-to", saved, "--timeout", "600") as server,
    ):
        for name in features:
            yield [name, *(_cell(*sides, new_file) for sides in _sides(FEATURES[name], server))]


def _sides(feature: Feature, server: Server) -> Iterator[tuple[Callable[[str], object], ...]]:
    code, loaded = compile(feature.script, "<peer>", "exec"), []

    def once(load: Callable[[], object]) -> object:
        loaded[:] = loaded or [load()]
        return loaded[0]

    def script(file: str) -> None:
        exec(code, {"file": file, "once": once})

    def call(file: str) -> object:
        saving = {k: v.format(file) for k, v in feature.arguments.items() if k == "save_as"}
        return server.call(feature.tool, document=file, **feature.arguments | saving)

    program = f"import sys; file = sys.argv[1]; once = lambda load: load()\n{feature.script}"
    yield call, script
    yield (
        lambda file: printed(OXML_MCP, *feature.command, file, check=feature.tool != "xml_diff"),
        lambda file: printed(sys.executable, "-c", program, file),
    )
    yield lambda file: feature.library(oxml_mcp.parse(Path(file))), script


def _cell(ours: Callable[[str], object], peer: Callable[[str], object], new_file: Any) -> str:
    """Both must succeed. Their answers differ in form, and other benchmarks compare them."""
    try:
        outcome = run(Contest("", ours, peer, lambda *_: True, new_file), _SECONDS, cpu=True)
    except Exception as error:
        return f"failed: {error}"[:150]
    return f"{outcome.ours * 1000:,.1f} ms, {outcome.ratio:.1f}"


if __name__ == "__main__":
    main()
