"""An answer over many files is the same, whichever process reads which of them."""

import json
import pickle
import random
import subprocess
import sys

import pytest

from oxml_mcp.native.cores import usable_cores
from oxml_mcp.native.workers.sharing import run_batch
from oxml_mcp.operations import sharing
from oxml_mcp.query import stored
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from tests.servers import COMMAND, stdio_server, tool_call, wait_until

GROUPS = "for $i in //i group by $k := $i/@k order by $k return map {'k': $k, 's': sum($i/@v)}"
QUERIES = [
    {"xpath": "count(//i), sum(//i/@v), avg(//i/@v), max(//i/@v), min(//@d), exists(//rare)"},
    {"xpath": "sum(//i/@v)", "xpath_version": "1.0"},
    {"xpath": "distinct-values(//i/@k), max(//i/xs:date(@d))"},
    {"xpath": GROUPS, "output": "table"},
    {"xpath": "//i", "columns": {"v": "@v", "t": "t"}},
    {"xpath": "//i/@v", "offset": 7, "limit": 9},
    {"xpath": "//i/@v", "max_characters": 300},
    {"xpath": "subsequence(//i, 20, 5)", "output": "path"},
    {"xpath": "/r/i[@k = 'Z']/@v"},
    {"xpath": "//i[@d = '2026-01-02']/@v"},
    {"xpath": "count(//rare), count(//rore)"},
    {"xpath": "for $i in //i order by $i/@v descending return $i/@k", "limit": 3},
    {"xpath": "for $i in //i order by $i/@k, $i/@v return map {$i/@k: 1}", "output": "table"},
    {"xpath": "<all n='{count(//i)}'>{//rare}</all>"},
    {"xpath": "//i[@v > $least]/@v", "variables": {"least": 900}},
]
#: Each is put in one file, as a replacement.
ODDITIES = [
    ("<r>", '<r xmlns="urn:other">'),
    ("<r>", "<r><rare/>"),
    ("<r>", "<r>&"),
    ("</r>", ""),
    ("<r>", '<r><i k="z" v="n/a"/>'),
    ("<r>", '<r><i k="a" v="1.2.3" d="2026-01-02T10:00:00"/>'),
    ("<r>", "<r><i><t>1</t><t>2</t></i>"),
    ("r>", "suite>"),
]


def random_files(chance):
    def item():
        value, day = chance.randrange(100_000) / 100, chance.randrange(1, 9)
        return f'<i k="{chance.choice("abc")}" v="{value}" d="2026-01-0{day}"/>'

    texts = [
        "<r>" + "".join(item() for _ in range(chance.randrange(9))) + "</r>" for _ in range(12)
    ]
    for oddity in chance.sample(ODDITIES, chance.randrange(3)):
        place = chance.randrange(len(texts))
        texts[place] = texts[place].replace(*oddity)
    return {f"{number:02}.xml": text for number, text in enumerate(texts)}


RULES = """<schema xmlns="http://purl.oclc.org/dsdl/schematron"><pattern><rule context="i">
<assert test="@v &lt; 900">High</assert></rule></pattern></schema>"""
STYLESHEET = """<p xsl:version="2.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
<xsl:message select="count(//i)"/><xsl:value-of select="generate-id(/*), sum(//@v)"/></p>"""
CALLS = [("xml_query", each) for each in QUERIES]
CALLS += [("xml_check", {}), ("xml_check", {"recover": True}), ("xml_validate", {"rules": RULES})]
CALLS += [("xml_inspect", {}), ("xml_transform", {"stylesheet": STYLESHEET})]


@pytest.mark.parametrize(("tool", "query"), CALLS)
def test_helpers_change_no_result(tool, query, monkeypatch):
    monkeypatch.setattr(stored, "_ALL_AT_ONCE_BYTES", 0)
    monkeypatch.setattr("oxml_mcp.streaming.queries._RENDERED_IN_BATCH", 6)
    monkeypatch.setattr(sharing, "_LEAST_BYTES", 0)
    monkeypatch.setattr(sharing, "_BATCH_BYTES", 10_000)
    helped = []
    for seed in range(12):
        chance = random.Random(f"{query}{seed}")
        alone = Host(documents=MemoryStore(random_files(chance)))

        def share(work, batches, chance=chance, alone=alone):
            for batch in batches:
                is_taken = batch is not batches[0] and chance.random() < 0.8
                result = run_batch(pickle.dumps(work), batch, alone) if is_taken else None
                helped.append(result and pickle.loads(result))
                yield helped[-1]

        arguments = {"documents": "*.xml", **query}
        shared = call_tool(tool, arguments, Host(documents=alone.documents, share=share))
        assert shared == call_tool(tool, arguments, alone), seed
    assert any(helped) or query["xpath"].startswith("<")  # nodes stay in their process


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for number in range(600):
        item = f'<i k="{number % 3}" v="0.1" pad="{"x" * 2000}"/>'
        (folder / f"{number}.xml").write_text(f"<r>{item * 5}</r>")
    return folder


@pytest.mark.skipif(
    usable_cores() < 2 or sys.platform != "linux", reason="needs two cores and Linux"
)
def test_the_server_calls_in_a_second_worker(many):
    with stdio_server("--documents", many) as server:

        def ask():
            result = server.call("xml_query", documents="*.xml", xpath=GROUPS, output="table")
            assert result["structuredContent"]["rows"] == [[k, "100"] for k in "012"]
            return [worker.io_counters().read_chars for worker in server.workers()]

        def both_read_files():
            before, after = ask(), ask()
            return sum(new - old > 300_000 for old, new in zip(before, after, strict=False)) > 1

        wait_until(both_read_files)
        server.send(tool_call(1, "xml_query", documents="*.xml", xpath="sum(//@v)"))
        server.workers()[-1].kill()  # the call's own, or its helper
        assert server.receive()["result"]["structuredContent"]["values"] == ["300"]


def test_the_command_gives_the_same_on_several_cores(many):
    def printed(*arguments):
        command = [*COMMAND, "query", *arguments, many]
        return subprocess.run(command, capture_output=True, check=True).stdout

    total = printed("--together", "-j2", "--json", "sum(//@v), count(//i)")
    assert json.loads(total)["values"] == ["300", "3000"]
    assert printed("//i[1]/@k") == printed("-j1", "//i[1]/@k")
