"""Seeded documents of four shapes. Standard library only, so that every host can use them.

python -m benchmarks.documents records 1MB > catalogue.xml
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

_UNITS = {"KB": 1_000, "MB": 1_000_000}
_MOST_MISFITS = 100  # parts vary in length, so a shorter one may still fit
_WORDS = [
    *("river", "stone", "lantern", "orchard", "signal", "harbour", "winter", "copper", "meadow"),
    *("engine", "letter", "garden", "thread", "window", "market", "island", "the", "of", "and"),
]
_TOWNS = ["Oslo", "Lyon", "Porto", "Zürich", "Leeds", "Malmö", "Graz", "Turin", "Cork", "Ghent"]


@dataclass(frozen=True)
class Shape:
    name: str
    opening: str
    part: Callable[[int, Random], str]
    closing: str

    def document(self, size: int) -> str:
        """Just under `size` bytes of UTF-8 (1,000 or more), and valid against `schema`."""
        random = Random(self.name)
        parts = ['<?xml version="1.0" encoding="UTF-8"?>\n', self.opening]
        size -= len("".join(parts)) + len(self.closing)
        number, misfits = 1, 0
        while misfits < _MOST_MISFITS:
            part = self.part(number, random)
            if (length := len(part.encode())) > size:
                misfits += 1
            else:
                parts.append(part)
                number, size = number + 1, size - length
        return "".join([*parts, self.closing])

    @property
    def schema(self) -> Path:
        return Path(__file__).parent / "schemas" / f"{self.name}.xsd"


def parse_size(size: str) -> int:
    """`200KB` or `8MB`, in bytes."""
    if size[-2:].upper() not in _UNITS:
        raise ValueError(f"{size} ends in neither KB nor MB")
    return int(size[:-2]) * _UNITS[size[-2:].upper()]


def _words(random: Random, length: int) -> str:
    return " ".join(random.choices(_WORDS, k=length))


def _record(number: int, random: Random) -> str:
    return f"""\
  <record id="r{number}" lang="{random.choice(["en", "fr", "de", "es"])}">
    <title>{_words(random, 3)}</title>
    <town>{random.choice(_TOWNS)}</town>
    <price>{random.randrange(100, 10_000) / 100:.2f}</price>
    <stock>{random.randrange(50)}</stock>
    <date>{random.randrange(1990, 2025)}-{random.randrange(1, 13):02}-15</date>
    <tag>{random.choice(_WORDS)}</tag>
  </record>
"""


def _order(number: int, random: Random) -> str:
    """Many attributes, an IDREF and a keyref, and entity and character references."""
    after, replaced = (random.randint(1, number) for _ in range(2))
    lines = "".join(
        f'    <line sku="{random.choice(["AB", "KL", "XY"])}-{random.randrange(10_000):04}" '
        f'quantity="{random.randrange(1, 20)}" price="{random.randrange(100, 10_000) / 100:.2f}" '
        f'currency="{random.choice(["EUR", "NOK"])}">{_words(random, 2)}</line>\n'
        for _ in range(random.randrange(1, 4))
    )
    return f"""\
  <order id="o{number}" after="o{after}" number="{number}" replaces="{replaced}" \
placed="2024-{random.randrange(1, 13):02}-{random.randrange(1, 29):02}" \
status="{random.choice(["open", "paid", "sent"])}" gift="{random.choice(["true", "false"])}">
    <customer>{_words(random, 1)} &amp; {_words(random, 1)}, Z&#252;rich</customer>
{lines}    <note>{_words(random, 3)} &lt; {random.randrange(50)} &#x20AC;</note>
  </order>
"""


def _assembly(number: int, random: Random) -> str:
    depth = random.randrange(4, 25)
    openings = "".join(
        f'<unit code="u{number}.{level}" kind="{random.choice(["pump", "valve", "pipe"])}">'
        f"<m:label>{_words(random, 2)}</m:label>"
        f'<m:mass m:unit="kg">{random.randrange(1, 1000)}</m:mass>\n'
        for level in range(depth)
    )
    return f'{openings}<part l:href="#u{random.randint(1, number)}.0"/>{"</unit>" * depth}\n'


def _section(number: int, random: Random) -> str:
    paragraphs = "".join(
        f"    <p>{_words(random, 12)} <em>{_words(random, 2)}</em> — {_words(random, 9)} &amp; "
        f'<a href="#s{random.randint(1, number)}">{_words(random, 1)} <b>{_words(random, 1)}</b>'
        f"</a>, “{_words(random, 7)}”.</p>\n"
        for _ in range(random.randrange(3, 7))
    )
    remark = "    <!-- to be revised -->\n" if number % 10 == 0 else ""
    return (
        f'  <section id="s{number}" level="{random.randrange(1, 4)}">\n'
        f"    <title>{_words(random, 4)}</title>\n{remark}{paragraphs}  </section>\n"
    )


RECORDS = Shape("records", "<catalogue>\n", _record, "</catalogue>\n")
ORDERS = Shape("orders", "<orders>\n", _order, "</orders>\n")
DEEP = Shape(
    "deep",
    '<plant xmlns="urn:example:plant" xmlns:m="urn:example:measure" xmlns:l="urn:example:link">\n',
    _assembly,
    "</plant>\n",
)
PROSE = Shape("prose", "<book>\n", _section, "</book>\n")
SHAPES = {shape.name: shape for shape in (RECORDS, ORDERS, DEEP, PROSE)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write a generated document to stdout.")
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("size", type=parse_size, help="such as 200KB or 8MB")
    options = parser.parse_args()
    sys.stdout.buffer.write(SHAPES[options.shape].document(options.size).encode())
