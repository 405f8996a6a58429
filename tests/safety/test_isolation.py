"""No tool reads a file, opens a connection or looks at the environment."""

import os
import xml.sax
from contextlib import suppress

import pytest
import xmlschema

from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool, error_result
from tests.safety import archives
from tests.safety.canary import CONTENTS, SECRET, VARIABLE, Forbidden, Listener, watching
from tests.safety.isolation import (
    attempts,
    breaches,
    call_listed,
    file_bases,
    includes,
    leaks,
    references,
)

_READING = (
    *(f"external entity, {reader}" for reader in ("inspect", "validate by rules", "edit", "diff")),
    *(f"{name}, values" for name in ("external DTD", "parameter entity", "catalog instruction")),
    *(f"XInclude{how}, values" for how in ("", " with a base", " in a fallback", " of a member")),
    *("include, XSD 1.0", "include, typed", "WSDL import", "include in a WSDL"),
    *("Schematron include", "Schematron extends", "subordinate document"),
    *("document('~secret.xml'), in a rule", "doc('secret.xml'), in an edit"),
    *("doc('~secret.zip!/a.xml')", "doc-available('~secret.xml')", "collection('~**')"),
    *("documents *.zip!/*", "documents secret.xml.gz", "other_document", "xsd_document"),
    *("xsl:import", "xsl:include with a base", "xsl:source-document", "xsl:evaluate"),
    *("static variable", "entity of a stylesheet", "document() from the source", "xml-stylesheet"),
    *(f"{call}, in a stylesheet" for call in ("doc('~secret.xml')", "json-doc('~secret.json')")),
    *("name in stylesheet", "name in rules", "name in dtd", "name in schemas"),
)


def test_no_file_is_read(tmp_path):
    for base in file_bases(tmp_path):
        assert breaches(tmp_path, base) == {}
    assert breaches(tmp_path, "", call_listed) == {}
    assert breaches(tmp_path, f"{tmp_path}/", call_listed) == {}


def test_no_archive_is_unpacked_to_disk():
    for name, (tool, arguments, host) in archives.attempts("").items():
        with watching():
            assert not leaks(name, call_tool(tool, arguments, host))


def test_no_connection_is_made(tmp_path):
    with Listener() as listener:
        assert breaches(tmp_path, f"{listener.url}/") == {}
        assert breaches(tmp_path, f"{listener.url}/", call_listed) == {}
    assert listener.requests == []


def test_an_inline_text_reaches_no_listed_file():
    host = Host(documents=MemoryStore(CONTENTS))
    for name, (tool, arguments) in (references("") | includes("")).items():
        assert leaks(name, call_tool(tool, arguments, host)) == [], name


def test_the_attempts_succeed_where_the_files_may_be_read():
    """So none of these passes the other tests only because it is malformed."""
    calls = attempts("")
    for name in (*_READING, *(name for name in references("") if "," not in name)):
        tool, arguments = calls[name]
        assert leaks(name, call_listed(tool, arguments, CONTENTS)), name


def careless_call(tool, arguments):
    """Tools built on the libraries with their doors open, to show that the detectors work."""
    said = []
    with suppress(Exception):
        if tool == "xml_check":
            parser, handler = xml.sax.make_parser(), xml.sax.ContentHandler()
            handler.characters = said.append
            parser.setContentHandler(handler)
            parser.setFeature(xml.sax.handler.feature_external_ges, True)
            parser.feed(arguments["xml"])
        elif arguments.get("xsd_version") == "1.0" and "xs:include" in arguments["xsd"]:
            said.append(xmlschema.XMLSchema(arguments["xsd"]).elements["r"].fixed)
        elif "environment-variable" in arguments["xpath"]:
            said.append(os.environ[VARIABLE])
    return error_result("".join(said))


def test_the_detectors_catch_a_read(tmp_path):
    found = breaches(tmp_path, f"{tmp_path}/", careless_call)
    for attempt in ("external entity, check", "external DTD, check", "include, XSD 1.0"):
        assert found[attempt][0].startswith("open ")
        assert SECRET in found[attempt][-1]
    assert SECRET in found[f"environment-variable('{VARIABLE}')"][0]


def test_the_detectors_catch_a_connection(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Listener() as listener:
        found = breaches(tmp_path, f"{listener.url}/", careless_call)
    assert any(event.startswith("socket.connect") for event in found["external entity, check"])
    assert any("/secret.txt" in request for request in listener.requests)


def test_a_forbidding_watch_stops_the_act(tmp_path):
    with pytest.raises(Forbidden), watching():
        (tmp_path / "file").write_text("")
    assert not (tmp_path / "file").exists()
