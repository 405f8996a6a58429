"""A whole exchange with the real server: inspect first, then use every other tool."""

import asyncio
from pathlib import Path

from conversation import ask, connect

HERE = Path(__file__).parent

QUESTIONS = {
    "How many order lines are there?": "count(//line)",
    "Which orders were placed in 2026?": "//order[@placed >= '2026-01-01']/@id",
    "Which towns ordered?": "distinct-values(//order/@town)",
    "What is it all worth?": "sum(//line/(xs:decimal(@price) * xs:integer(@quantity)))",
}


async def main() -> None:
    xml, xsd = ((HERE / name).read_text(encoding="utf-8") for name in ("orders.xml", "orders.xsd"))
    async with connect() as client:
        summary = await ask(client, "What is in this document?", "xml_inspect", xml=xml)
        # From here on, the handle stands in for the text.
        document = summary["document"]
        (uri,) = summary["namespaces"]
        query = {"document": document, "namespaces": {"": uri}}
        for question, xpath in QUESTIONS.items():
            await ask(client, question, "xml_query", xpath=xpath, **query)
        await ask(client, "Is it well-formed?", "xml_check", document=document)
        await ask(client, "Is it valid?", "xml_validate", document=document, xsd=xsd)
        reply = await ask(
            client,
            "Write a reply from JSON.",
            "xml_transform",
            direction="json_to_xml",
            value={"reply": {"@order": "A-102", "missing": ["twine", "shears"]}},
        )
        await ask(client, "Indent it.", "xml_format", xml=reply["value"], indent=2)


asyncio.run(main())
