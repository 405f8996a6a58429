"""Mutated DocBook and XHTML, with the DTDs of Debian's docbook-xml and w3c-sgml-lib."""

import os
import random
import re
import shutil
import subprocess
from copy import deepcopy
from pathlib import Path

import pytest
from lxml import etree

from oxml_mcp.disk.resolver import DiskResolver
from oxml_mcp.document import parse
from tests.validation.dtd.paths import by_both_paths

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
_FOLDERS = [
    "/usr/share/xml/docbook",
    "/usr/share/xml/entities",
    "/usr/share/xml/w3c-sgml-lib",
    "/etc/sgml",
]
_CATALOGS = (
    "/usr/share/xml/docbook/schema/dtd/4.5/catalog.xml "
    "/usr/share/xml/w3c-sgml-lib/schema/dtd/catalog.xml"
)
_XHTML_11 = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "http://www.w3.org/TR/xhtml11/DTD/xhtml11.dtd">'

pytestmark = pytest.mark.skipif(
    not shutil.which("xmllint") or not all(map(os.path.isdir, _FOLDERS)),
    reason="needs the Debian packages libxml2-utils, docbook-xml and w3c-sgml-lib",
)


def mutate(root, generator):
    elements = list(root.iter("*"))
    element, other = generator.choice(elements[1:]), generator.choice(elements)
    attributes = [pair for each in elements for pair in each.items()]
    owner = generator.choice([each for each in elements if each.attrib])
    match generator.randrange(9):
        case 0:
            element.getparent().remove(element)
        case 1:
            element.addnext(deepcopy(element))
        case 2:
            other.insert(generator.randint(0, len(other)), deepcopy(element))
        case 3:
            element.getparent().append(element)
        case 4:
            element.tag = generator.choice([other.tag, element.tag + "x"])
        case 5:
            other.text = generator.choice(["text", " ", None])
        case 6:
            other.set(*generator.choice(attributes))
        case 7:
            del owner.attrib[generator.choice(owner.keys())]
        case 8:
            value = generator.choice([generator.choice(attributes)[1], "", "1 2", "new"])
            owner.set(generator.choice(owner.keys()), value)


@pytest.mark.parametrize(
    ("sample", "doctype"), [("book.xml", None), ("page.xhtml", None), ("page.xhtml", _XHTML_11)]
)
def test_the_same_verdicts(sample, doctype, tmp_path):
    generator = random.Random(1)
    text = (Path(__file__).parent / sample).read_text(encoding="utf-8")
    original = etree.fromstring(text, etree.XMLParser(resolve_entities=False, no_network=True))
    resolver = DiskResolver(_FOLDERS).for_validation()
    ours = {}
    for number in range(30 * ROUNDS):
        root = deepcopy(original)
        for _ in range(generator.randint(1, 2) if number else 0):
            mutate(root, generator)
        mutant = (doctype or text.splitlines()[0]) + "\n" + etree.tostring(root).decode()
        (tmp_path / f"{number}.xml").write_text(mutant, encoding="utf-8")
        ours[f"{number}.xml"] = [v.message for v in by_both_paths(parse(mutant, resolver=resolver))]
    report = subprocess.run(
        ["xmllint", "--valid", "--nonet", "--noout", *ours],
        cwd=tmp_path,
        env={**os.environ, "XML_CATALOG_FILES": _CATALOGS},
        capture_output=True,
        text=True,
    ).stderr
    invalid = set(re.findall(r"^(\d+\.xml):\d+: .*validity error", report, re.MULTILINE))
    assert {name: ours[name] for name in ours if bool(ours[name]) != (name in invalid)} == {}
    assert "0.xml" not in invalid
    assert len(ours) / 3 < len(invalid) < len(ours) - 1
