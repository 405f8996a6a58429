"""The gateway's SOAP work against zeep's, in processor time and with no connection.

We validate each request and each reply against the schema, and zeep does neither.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from zeep.helpers import serialize_object

from benchmarks import report, timing
from oxml_mcp.gateway.secrets import Secrets
from oxml_mcp.gateway.soap.replies import ReplySettings, read_reply
from oxml_mcp.tools import Host
from tests.gateway.soap.oracle import Oracle, Tools, tree
from tests.gateway.soap.zoo import WSDL, bird, found, write_large_wsdl


def main() -> None:
    print(report.machine())
    with tempfile.TemporaryDirectory() as folder:
        report.table(["Work", "Ours", "zeep", "Ratio"], map(_measure, _contests(Path(folder))))


def _measure(contest: timing.Contest) -> list[str]:
    outcome = timing.run(contest, 3, cpu=True)
    assert outcome.agreed, contest.label
    times = (f"{seconds * 1000:,.2f} ms" for seconds in (outcome.ours, outcome.peer))
    return [contest.label, *times, f"{outcome.ratio:.2f}"]


def _contests(folder: Path) -> Iterator[timing.Contest]:
    large = write_large_wsdl(folder / "large.wsdl", 1_200, cycle=30)  # zeep recurses
    yield timing.Contest(
        "Load a WSDL of 1,200 operations, and list 10",
        lambda _: "op1199" in Tools(folder, large, operations="op119?").by_name,
        lambda _: "op1199" in Oracle(large).bound("op1199").all(),
    )
    tools, oracle = Tools(folder, WSDL), Oracle(WSDL)
    binding = oracle.bound("find").get("find")
    yield timing.Contest(
        "Write a small request",
        lambda _: tools.request("find", {"name": "Pip"}),
        lambda _: etree.tostring(binding.create(name="Pip").content),
        agree=lambda ours, theirs: tree(ours) == tree(theirs),
    )
    tool = tools.by_name["find"]
    settings = ReplySettings(tool.listing["outputSchema"], Secrets([]), None)
    for count in (1, 10_000):
        yield timing.Contest(
            f"Read a reply of {count:,} record(s)",
            lambda text: read_reply(
                tools.schema, tool.operation, settings, {"body": text}, host=Host()
            )["structuredContent"],
            lambda text: serialize_object(binding.process_reply(etree.fromstring(text))),
            agree=lambda ours, theirs: len(ours["animal"]) == len(theirs["animal"]),
            prepare=lambda count=count: found(f"<count>{count}</count>{bird() * count}"),
        )


if __name__ == "__main__":
    main()
