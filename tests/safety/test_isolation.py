"""No tool reads a file, opens a connection or looks at the environment."""

import os
import xml.sax
from contextlib import suppress

import pytest
import xmlschema

from oxml_mcp.tools import error_result
from tests.safety.canary import SECRET, VARIABLE, Forbidden, Listener, watching
from tests.safety.isolation import breaches, file_bases


def test_no_file_is_read(tmp_path):
    for base in file_bases(tmp_path):
        assert breaches(tmp_path, base) == {}


def test_no_connection_is_made(tmp_path):
    with Listener() as listener:
        assert breaches(tmp_path, f"{listener.url}/") == {}
    assert listener.requests == []


def careless_call(tool, arguments):
    """Tools built on the libraries with their doors open, to show that the witnesses speak."""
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


def test_the_witnesses_catch_a_read(tmp_path):
    found = breaches(tmp_path, f"{tmp_path}/", careless_call)
    for attempt in ("external entity, check", "external DTD, check", "include, XSD 1.0"):
        assert found[attempt][0].startswith("open ")
        assert SECRET in found[attempt][-1]
    assert SECRET in found[f"environment-variable('{VARIABLE}')"][0]


def test_the_witnesses_catch_a_connection(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Listener() as listener:
        found = breaches(tmp_path, f"{listener.url}/", careless_call)
    assert any(event.startswith("socket.connect") for event in found["external entity, check"])
    assert any("/secret.txt" in request for request in listener.requests)


def test_a_forbidding_watch_stops_the_act(tmp_path):
    with pytest.raises(Forbidden), watching():
        (tmp_path / "file").write_text("")
    assert not (tmp_path / "file").exists()
