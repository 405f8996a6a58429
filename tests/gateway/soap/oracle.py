"""Holds our requests and replies to zeep's, without any connection."""

import json
from base64 import b64decode
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from random import Random
from unittest.mock import patch

import jsonschema
import xmlschema
import zeep
from isodate import parse_duration
from lxml import etree
from zeep import xsd
from zeep.helpers import serialize_object
from zeep.proxy import ServiceProxy
from zeep.xsd.valueobjects import CompoundValue

from oxml_mcp.gateway.config import read_config
from oxml_mcp.gateway.secrets import Secrets
from oxml_mcp.gateway.soap.encoding import shapes_for
from oxml_mcp.gateway.soap.replies import ReplySettings, read_reply
from oxml_mcp.gateway.soap.requests import write_request
from oxml_mcp.tools import Host
from oxml_mcp.typed_json.json_schema import json_schema
from tests.gateway.soap.arguments import make_value

URL = "http://127.0.0.1:9/never-called"
ENCODING = "http://schemas.xmlsoap.org/soap/encoding/"
XSI = "{http://www.w3.org/2001/XMLSchema-instance}"


class Offline(zeep.Transport):
    """Reads files, and keeps each request where it would send it."""

    def _load_remote_data(self, url):
        if url == ENCODING:
            return (
                Path(xmlschema.__file__)
                .parent.joinpath("schemas/WSDL/soap-encoding.xsd")
                .read_bytes()
            )
        raise AssertionError(f"zeep asked for {url}")

    def post(self, address, message, headers):
        raise SentError(message, headers)


class SentError(Exception):
    pass


class Tools:
    """A `soap` entry's tools, with the workers' jobs run in this process."""

    def __init__(self, folder, wsdl, variables=None, **fields):
        path = Path(folder, "gateway.yaml")
        path.write_text(json.dumps({"soap": [{"wsdl": str(wsdl), "url": URL, **fields}]}))
        self.config = read_config(path, variables or {})
        self.by_name = {tool.name: tool for tool in self.config.soap_tools}

    @cached_property
    def schema(self):
        return self.config.soap_tools[0].contract.load()

    def request(self, name, arguments):
        tool = self.by_name[name]
        return write_request(
            self.schema, tool.operation, tool.headers, tool.keys, arguments, host=Host()
        )

    def reply(self, name, text):
        tool = self.by_name[name]
        schema = tool.listing["outputSchema"]
        settings = ReplySettings(schema, Secrets([]), None)
        output = {"status": 200, "body": text}
        result = read_reply(self.schema, tool.operation, settings, output, host=Host())
        jsonschema.Draft202012Validator(schema).validate(result["structuredContent"])
        return result["structuredContent"]


class Oracle:
    def __init__(self, wsdl, **settings):
        self.client = zeep.Client(str(wsdl), transport=Offline(), **settings)
        self.types = {
            each.qname.localname: each for each in self.client.wsdl.types.types if each.qname
        }

    def bound(self, name):
        ports = [it for each in self.client.wsdl.services.values() for it in each.ports.values()]
        bindings = [*(port.binding for port in ports), *self.client.wsdl.bindings.values()]
        return next(each for each in bindings if name in each.all())

    def request(self, name, arguments, binding=None, **more):
        """The envelope and the HTTP headers."""
        binding = self.client.wsdl.bindings[binding] if binding else self.bound(name)
        service = ServiceProxy(self.client, binding, address=URL)
        try:
            with _writing_empty_branches():
                service[name](**self.spelled(arguments), **more)
        except SentError as sent:
            return sent.args

    def spelled(self, value):
        """A value of our mapping, as zeep wants it."""
        if isinstance(value, list):
            return list(map(self.spelled, value))
        if not isinstance(value, dict):
            return xsd.Nil if value is None else "false" if value is False else value
        members = {
            "_value_1" if key == "#text" else key.lstrip("@"): self.spelled(member)
            for key, member in value.items()
        }
        if value.get("@type") in self.types:
            return self.types[members.pop("type")](**members)
        return members

    def compare(self, tools, name, seed):
        tool, random = tools.by_name[name], Random(f"{name} {seed}")
        published = {**tool.listing["inputSchema"], "description": tool.listing["description"]}
        arguments = make_value(published, random)
        jsonschema.Draft202012Validator(published).validate(arguments)
        body = {key: it for key, it in arguments.items() if key != "soap_headers"}
        given = arguments.get("soap_headers", {})
        parts = {
            part.name: self.spelled(given[key])
            for part in tool.operation.request.headers
            if (key := etree.QName(part.tag).localname) in given
        }
        envelope, headers = self.request(tool.operation.name, body, _soapheaders=parts)
        sent = tools.request(name, arguments)
        if tool.operation.request.is_encoded:
            sent, envelope = _without_encoding(sent, envelope)
        assert tree(sent) == tree(envelope), arguments
        ours = tool.operation.http_headers
        assert ours == {key: headers[key] for key in ours}
        if tool.operation.reply and tool.operation.reply.parts:
            self._compare_reply(tools, tool, random)

    def _compare_reply(self, tools, tool, random):
        shapes = shapes_for(tools.schema, tool.operation.reply.is_encoded)
        described = json_schema(shapes, *tool.operation.reply.content(shapes), is_input=True)
        value = make_value(described, random)
        output = self.bound(tool.operation.name).get(tool.operation.name).output
        given = self.spelled(value)
        if tool.operation.reply.is_encoded:
            given = _with_typed_members(given, output.body.type)
        with _writing_empty_branches():
            text = etree.tostring(output.serialize(**given).content)
        ours = tools.reply(tool.name, text.decode())
        # zeep writes its placeholder in place of some inherited attributes.
        assert b'="NotSet"' in text or ours == _as_read(value)
        theirs = output._deserialize_body(etree.fromstring(text).find("{*}Body"))["body"]
        assert_same_values(ours, serialize_object(theirs, dict))


def _without_encoding(*envelopes):
    """zeep leaves out the types and the style, and an array's items may have any name."""
    ours, theirs = map(etree.fromstring, envelopes)
    for mine, other in zip(ours.iter(), theirs.iter(), strict=True):
        if mine.get(f"{{{ENCODING}}}arrayType"):
            for item in other:
                item.tag = "item"
        for element in (mine, other):
            for name in element.keys():  # noqa: SIM118
                if etree.QName(name).localname in ("type", "arrayType", "encodingStyle"):
                    del element.attrib[name]
    return map(etree.tostring, (ours, theirs))


def _with_typed_members(value, zeep_type):
    return {key: _typed(it, dict(zeep_type.elements)[key].type) for key, it in value.items()}


def _typed(value, zeep_type):
    """Within an encoded array, zeep takes only its own objects."""
    if isinstance(value, list):
        return zeep_type([_typed(item, zeep_type._array_type.array_type) for item in value])
    return zeep_type(**_with_typed_members(value, zeep_type)) if isinstance(value, dict) else value


def _writing_empty_branches():
    """zeep leaves out the branch of a choice whose value is falsy, as an empty element is."""
    return patch.object(CompoundValue, "__bool__", lambda _: True, create=True)


def _as_read(value):
    """An element that has only text is read as that text."""
    if isinstance(value, list):
        return list(map(_as_read, value))
    if not isinstance(value, dict):
        return value
    return (
        value["#text"] if value.keys() == {"#text"} else {k: _as_read(v) for k, v in value.items()}
    )


def assert_same_values(ours, theirs):
    """zeep has None for what is absent or empty, and Python's types for what we leave as text."""
    if isinstance(ours, list):
        for one, other in zip(ours, theirs, strict=True):
            assert_same_values(one, other)
    elif isinstance(ours, dict):
        members = {
            "_value_1" if key == "#text" else key.lstrip("@"): it for key, it in ours.items()
        }
        present = {key: it for key, it in (theirs or {}).items() if it not in (None, [], {})}
        assert present.keys() <= members.keys()
        for key in members.keys() - ({"type"} - present.keys()):
            assert_same_values(members[key], present.get(key))
    elif isinstance(theirs, dict) and ours is not None:  # text whose attributes are all absent
        assert_same_values({"#text": ours}, theirs)
    elif isinstance(theirs, timedelta):
        assert parse_duration(ours) == theirs
    elif isinstance(theirs, dict):  # zeep reads a nil of a complex type as an empty one
        assert all(member in (None, []) for member in theirs.values())
    elif isinstance(theirs, bytes):
        assert b64decode(ours) == theirs
    elif hasattr(theirs, "isoformat"):
        assert type(theirs).fromisoformat(ours) == theirs
    elif isinstance(ours, str):
        assert ours == ("" if theirs is None else str(theirs))
    elif (ours, theirs) != (False, None):  # zeep loses a false branch of a choice
        assert (type(ours), ours) == (type(theirs), theirs)


def tree(xml):
    """All that matters of an envelope: no prefixes, and no value that is new for each request."""
    return _node(etree.fromstring(xml))


def _node(element):
    attributes = dict(element.attrib)
    if XSI + "type" in attributes:
        prefix, _, local = attributes[XSI + "type"].rpartition(":")
        attributes[XSI + "type"] = element.nsmap.get(prefix or None), local
    text = "" if element.tag.endswith("}MessageID") else element.text or ""
    return element.tag, attributes, text, list(map(_node, element))
