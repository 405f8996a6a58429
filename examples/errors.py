"""Every kind of error, as a model sees it. The server answers the next call each time."""

import asyncio

from conversation import ask, connect

XML = '<shed xmlns:g="urn:garden"><g:tool>rake</g:tool></shed>'
SCHEMA = '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema">{}</xs:schema>'
NUMBER = SCHEMA.format('<xs:element name="n" type="xs:int"/>')
INCOMPLETE = SCHEMA.format(
    '<xs:include schemaLocation="types.xsd"/><xs:element name="n" type="T"/>'
)
EXTERNAL = '<!DOCTYPE r [<!ENTITY part SYSTEM "part.txt">]><r>&part;</r>'
ENDLESS = "some $i in 1 to 1000000, $j in 1 to 1000000 satisfies $i * $j < 0"

ERRORS = [
    ("A malformed document", "xml_check", {"xml": "<order>\n<item>\n</order>"}),
    ("A malformed expression", "xml_query", {"xml": XML, "xpath": "//tool["}),
    ("An unbound prefix", "xml_query", {"xml": XML, "xpath": "//g:tool"}),
    ("An external entity", "xml_query", {"xml": EXTERNAL, "xpath": "/r"}),
    ("An invalid document", "xml_validate", {"xml": "<n>one</n>", "xsd": NUMBER}),
    ("A missing schema", "xml_validate", {"xml": "<n>1</n>", "xsd": INCOMPLETE}),
    ("JSON that is no XML", "xml_transform", {"value": {"a b": 1}, "direction": "json_to_xml"}),
    ("A missing argument", "xml_query", {"xml": XML}),
    ("A mistyped argument", "xml_format", {"xml": XML, "indent": "wide"}),
    ("An unknown argument", "xml_query", {"xml": XML, "xpath": "/", "namespace": {}}),
    ("An unknown tool", "xml_search", {}),
    ("A path for content", "xml_inspect", {"xml": "exports/stock.xml"}),
    ("An expired handle", "xml_inspect", {"document": "doc:0123"}),
    ("The depth limit", "xml_check", {"xml": "<a>" * 300 + "</a>" * 300}),
    ("The time limit", "xml_query", {"xml": XML, "xpath": ENDLESS}),
]


async def main() -> None:
    async with connect("--timeout", "5") as client:
        for kind, tool, arguments in ERRORS:
            await ask(client, kind, tool, **arguments)
        await ask(client, "No error, but a hint", "xml_query", xml=XML, xpath="count(//tool)")


asyncio.run(main())
