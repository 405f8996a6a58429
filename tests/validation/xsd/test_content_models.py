"""Random nests of counted groups give the verdicts of the regular expression that they spell."""

import random
import re
from itertools import count

import pytest

from oxml_mcp import Schema, parse
from oxml_mcp.validation.particles import Particle, Term, counted, moves
from tests.safety.calls import schema

COUNTS = [(1, 1), (0, 1), (0, None), (1, None), (2, 2), (2, 3), (0, 2)]


def particle(rng, letters, depth):
    """As XSD, as a regular expression, and as a function that spells a near match."""
    low, high = rng.choice(COUNTS)
    occurs = f'minOccurs="{low}" maxOccurs="{high or "unbounded"}"'
    if depth == 0 or rng.random() < 0.3:
        letter = chr(next(letters))  # each name once, so that the model is never ambiguous
        xsd, pattern, once = f'<xs:element name="{letter}" {occurs}/>', letter, lambda: letter
    else:
        kind = rng.choice(["sequence", "choice"])
        items = [particle(rng, letters, depth - 1) for _ in range(rng.randint(1, 2))]
        xsds, patterns, spellers = zip(*items, strict=True)
        xsd = f"<xs:{kind} {occurs}>{''.join(xsds)}</xs:{kind}>"
        pattern = ("|" if kind == "choice" else "").join(patterns)

        def once():
            chosen = [rng.choice(spellers)] if kind == "choice" else spellers
            return "".join(spell() for spell in chosen)

    def spell():
        times = rng.randint(low, high or 2) + rng.choice([0] * 10 + [-1, 1])
        return "".join(once() for _ in range(times))

    return xsd, f"(?:{pattern}){{{low},{high or ''}}}", spell


def test_random_models():
    rng, verdicts = random.Random(3), []
    for _ in range(150):
        xsd, pattern, spell = particle(rng, count(ord("a")), 3)
        content = f"<xs:complexType><xs:sequence>{xsd}</xs:sequence></xs:complexType>"
        loaded = Schema(schema(f'<xs:element name="r">{content}</xs:element>'))
        for word in {spell()[:6] for _ in range(12)}:
            document = parse(f"<r>{''.join(f'<{letter}/>' for letter in word)}</r>")
            verdicts.append(bool(re.fullmatch(pattern, word)))
            assert document.validate(loaded).valid == verdicts[-1], (xsd, word)
    assert min(verdicts.count(True), verdicts.count(False)) > 100


@pytest.mark.parametrize(
    ("model", "children", "message"),
    [
        ("<sequence minOccurs='0'>ab</sequence>", "b", "<a> is missing before <b>."),
        ("<sequence minOccurs='0'>abd</sequence>c", "bdc", "<a> is missing before <b>."),
        ("<sequence maxOccurs='2'>abd</sequence>c", "abdbdc", "<a> is missing before <b>."),
        ("<choice><sequence>ab</sequence>c</choice>", "b", "<a> is missing before <b>."),
        ("<choice>ac</choice>b", "b", "<a> or <c> is missing before <b>."),
    ],
)
def test_the_missing_element_is_one_that_leads_to_the_child(model, children, message):
    particles = re.sub(
        "(?<=>)[a-d]+", lambda names: re.sub("(.)", r"<element name='\1'/>", names[0]), model
    )
    xsd = (
        "<schema xmlns='http://www.w3.org/2001/XMLSchema'><element name='r'><complexType>"
        f"<sequence>{particles}</sequence></complexType></element></schema>"
    )
    xml = "".join(f"<{name}/>" for name in children)
    report = Schema(xsd).validate(parse(f"<r>{xml}</r>"))
    assert [each.message for each in report.violations] == [message]


@pytest.mark.parametrize("kind", ["sequence", "all"])
def test_a_step_tries_only_the_particles_of_its_name(kind):
    leaves = [Term("leaf", declarations={f"e{index}": None}) for index in range(500)]
    rest, tried = (counted(Term(kind, [Particle(leaf, 0, 1) for leaf in leaves]), 1, 1),), []
    for index in range(0, 500, 2):
        [(_, rest)] = moves(rest, lambda leaf: not tried.append(leaf), f"e{index}")
        assert len(rest) == 1
    assert tried == leaves[::2]
