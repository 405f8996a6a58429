"""A whole exchange with the real server: a folder of test reports, and then one document."""

import asyncio
from pathlib import Path

from conversation import ask, connect

HERE = Path(__file__).parent

SLOWEST = (
    "for $t in //testcase group by $c := $t/@classname let $s := sum($t/@time) "
    "order by $s descending return map {'class': $c, 'seconds': $s}"
)
QUESTIONS = {
    "Which orders were placed in 2026?": "//order[@placed >= '2026-01-01']/@id",
    "What is it all worth?": "sum(//line/(@price * @quantity))",
}


async def main() -> None:
    xml, xsd = ((HERE / name).read_text(encoding="utf-8") for name in ("orders.xml", "orders.xsd"))
    async with connect("--documents", str(HERE / "reports")) as client:
        question = "Which test classes are slowest, over all the reports?"
        await ask(client, question, "xml_query", documents="*.xml", xpath=SLOWEST, output="table")
        await ask(
            client,
            "Which tests failed, and in which report?",
            "xml_query",
            documents="*.xml",
            xpath="//testcase[failure]",
            columns={"test": "@name", "why": "failure/@message"},
        )
        summary = await ask(client, "What is in this document?", "xml_inspect", xml=xml)
        # From here on, the handle stands in for the text.
        document = summary["document"]
        (uri,) = summary["namespaces"]
        query = {"document": document, "namespaces": {"": uri}}
        for question, xpath in QUESTIONS.items():
            await ask(client, question, "xml_query", xpath=xpath, **query)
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
