"""What a user would write instead of oxml-mcp: lxml and xmltodict behind the same SDK.

It gives the answers that we give, in the same shape and page size, and caches what it can.
"""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

import xmltodict
from lxml import etree
from mcp.server import MCPServer
from mcp_types import CallToolResult, TextContent

server = MCPServer("peer", log_level="ERROR")

_PAGE_CHARACTERS = 40_000
_SAFE = {"resolve_entities": False, "no_network": True, "encoding": "utf-8"}
_PARSER = etree.XMLParser(**_SAFE)
_LAYOUT_DROPPING_PARSER = etree.XMLParser(remove_blank_text=True, **_SAFE)
_COUNT_NODES = etree.XPath("1 + count(//node()) + count(//@*)")


def parse(xml: str, parser: etree.XMLParser = _PARSER) -> etree._ElementTree:
    return etree.fromstring(xml.encode(), parser).getroottree()


def to_string(item: Any) -> str:
    """An item of an lxml XPath result, as XPath's string()."""
    if isinstance(item, str):
        return item
    if isinstance(item, bool):
        return "true" if item else "false"
    if isinstance(item, float):
        return str(int(item) if item.is_integer() else item)
    return "".join(item.itertext()) if len(item) else item.text or ""


def as_list(result: Any) -> list[Any]:
    return result if isinstance(result, list) else [result]


@server.tool()
async def nothing(xml: str) -> CallToolResult:
    return _result("", {})


@server.tool()
async def xml_query(xml: str, xpath: str, namespaces: dict[str, str]) -> CallToolResult:
    items = as_list(parse(xml).xpath(xpath, namespaces=namespaces, smart_strings=False))
    values, room = [], _PAGE_CHARACTERS
    for value in map(to_string, items):
        room -= len(value.encode()) + len('"",')
        if room < 0:
            break
        values.append(value)
    return _result("\n".join(values), {"count": len(items), "values": values})


@server.tool()
async def xml_check(xml: str) -> CallToolResult:
    nodes = int(_COUNT_NODES(parse(xml)))
    return _result(f"Well-formed ({nodes} nodes).", {"well_formed": True, "nodes": nodes})


@server.tool()
async def xml_validate(xml: str, xsd: str, schemas: dict[str, str]) -> CallToolResult:
    schema = _schema(xsd, tuple(schemas.items()))
    valid = schema.validate(parse(xml))
    return _result(str(schema.error_log) or "Valid.", {"valid": valid})


@server.tool()
async def xml_format(xml: str, indent: int) -> CallToolResult:
    tree = parse(xml, _LAYOUT_DROPPING_PARSER)
    formatted = etree.tostring(tree, pretty_print=indent > 0, encoding="unicode")
    return _result(formatted, {"xml": formatted})


@server.tool()
async def xml_transform(value: str, direction: str, max_output_bytes: int) -> CallToolResult:
    converted = xmltodict.parse(value)
    text = json.dumps(converted, ensure_ascii=False, separators=(",", ":"))
    return _result(text, {"value": converted})


def _result(text: str, data: dict[str, Any]) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=data)


class _SuppliedSchemas(etree.Resolver):
    def __init__(self, texts: dict[str, str]) -> None:
        self._texts = texts

    def resolve(self, url: str, public_id: str, context: object) -> object:
        name = url.rpartition("/")[2]
        return self.resolve_string(self._texts[name].encode(), context, base_url=url)


@lru_cache
def _schema(xsd: str, imports: tuple[tuple[str, str], ...]) -> etree.XMLSchema:
    parser = etree.XMLParser(**_SAFE)
    parser.resolvers.add(_SuppliedSchemas(dict(imports)))
    return etree.XMLSchema(
        etree.fromstring(xsd.encode(), parser, base_url="/schemas/main/main.xsd")
    )


if __name__ == "__main__":
    server.run()
