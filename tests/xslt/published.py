"""Published stylesheets give what xsltproc gives. `make conformance` runs them all.

python -m tests.xslt.published
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from lxml import etree, isoschematron

from oxml_mcp import Stylesheet
from tests.xslt import documents

DOCBOOK = Path("/usr/share/xml/docbook/stylesheet/docbook-xsl")
ISO = Path(isoschematron.__file__).parent / "resources/xsl/iso-schematron-xslt1"
_GENERATED_ID = re.compile(r"\b(?:id[mp]?\d+|d\d+[ne]\d+)")


class Job(NamedTuple):
    stylesheet: Path
    source: str

    @property
    def is_installed(self):
        return self.stylesheet.exists() and bool(shutil.which("xsltproc"))

    def load(self):
        return Stylesheet(self.stylesheet, resolve=[DOCBOOK] * (DOCBOOK in self.stylesheet.parents))


JOBS = {
    "DocBook to HTML": Job(DOCBOOK / "html/docbook.xsl", documents.book(8)),
    "DocBook to chunked HTML": Job(DOCBOOK / "html/chunk.xsl", documents.book(8)),
    "DocBook to FO": Job(DOCBOOK / "fo/docbook.xsl", documents.book(8)),
    "DocBook to a man page": Job(DOCBOOK / "manpages/docbook.xsl", documents.manual_page(12)),
    "nmap's report": Job(Path("/usr/share/nmap/nmap.xsl"), documents.scan(20)),
    "ISO Schematron to XSLT": Job(ISO / "iso_svrl_for_xslt1.xsl", documents.rules(40)),
}


def content(output, method):
    """What a reader sees: markup without its layout, and generated ids by their order."""
    if method == "text":
        return [line for line in output.splitlines() if line and "Generator:" not in line]
    ids = {}
    output = _GENERATED_ID.sub(lambda old: ids.setdefault(old[0], f"id{len(ids)}"), output)
    output = re.sub(r"\A<\?xml[^>]*>|<!DOCTYPE[^>]*>", "", output)
    if method == "html":
        top = etree.HTML(output.strip() or "<html/>")
    else:
        top = etree.XML(f"<output>{output}</output>")
    return [
        (each.tag, dict(each.attrib), (each.text or "").split(), (each.tail or "").split())
        for each in top.iter()
    ]


def differences(job):
    """The names of the outputs that are not the same."""
    result = job.load().transform(job.source)
    ours = {"main": result, **result.result_documents}
    with TemporaryDirectory() as folder:
        command = ["xsltproc", "--nonet", "-o", "main", job.stylesheet, "-"]
        subprocess.run(
            command, input=job.source.encode(), cwd=folder, capture_output=True, check=True
        )
        theirs = {"main": b""} | {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    return sorted(ours.keys() ^ theirs.keys()) or [
        name
        for name, each in ours.items()
        if content(each.output, each.method)
        != content(theirs[name].decode(each.encoding), each.method)
    ]


def main():
    found = {label: differences(job) for label, job in JOBS.items() if job.is_installed}
    for label in JOBS:
        print(f"{label}: {found.get(label, 'not installed') or 'the same'}")
    return any(found.values())


if __name__ == "__main__":
    sys.exit(main())
