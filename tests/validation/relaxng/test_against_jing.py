"""Our verdicts equal Jing's, on mutated DocBook and on random schemas."""

import os
from copy import deepcopy
from pathlib import Path
from random import Random

import pytest
from lxml import etree

from oxml_mcp.document import parse
from oxml_mcp.errors import SchemaError
from oxml_mcp.validation.relaxng import RelaxNG
from tests.validation.relaxng.jing import DOCBOOK, needs_jing, rejected_by_jing

pytestmark = needs_jing

ROUNDS = int(os.environ.get("OXML_ROUNDS", 1))
BOOK = etree.parse(Path(__file__).with_name("book.xml")).getroot()


def mutated(random):
    root = deepcopy(BOOK)
    elements = list(root.iter())[1:]
    one, other = random.choices(elements, k=2)
    attributes = [item for element in elements for item in element.items()]
    match random.randrange(7):
        case 0:
            one.getparent().remove(one)
        case 1:
            one.addnext(deepcopy(random.choice([one, other])))
        case 2:
            one.tag = other.tag
        case 3:
            one.set(*random.choice(attributes))
        case 4:
            one = random.choice([each for each in elements if each.keys()])
            one.set(
                random.choice(one.keys()), random.choice(["", " 3 ", "-1", "a b", "note", "all"])
            )
        case 5:
            random.choice([each for each in elements if each.keys()]).attrib.clear()
        case 6:
            one.text = random.choice(["words", " ", None])
    return etree.tostring(root, encoding="unicode")


@pytest.mark.parametrize("name", ["docbook.rng", "docbook.rnc"])
def test_mutated_docbook(name, tmp_path):
    texts = {f"{seed}.xml": mutated(Random(seed)) for seed in range(300 * ROUNDS)}
    for file, text in texts.items():
        (tmp_path / file).write_text(text, encoding="utf-8")
    schema = RelaxNG((DOCBOOK / name).read_text(encoding="utf-8"))
    ours = {file for file, text in texts.items() if not schema.validate(parse(text)).valid}
    assert ours == rejected_by_jing(DOCBOOK / name, [tmp_path / file for file in texts])
    assert len(texts) / 4 < len(ours) < len(texts) * 3 / 4


NAMES = ["a", "a", "b", "c", "n:a", "*", "* - a", "n:*", "(a | b)", "* - (n:* - n:a)"]
LEAVES = [
    "text",
    "empty",
    "empty",
    "notAllowed",
    '"1"',
    'xsd:int "1"',
    "xsd:int",
    'token - "x"',
    "string",
]


def random_pattern(random, depth):
    def inner():
        return random_pattern(random, depth - 1)

    match random.randrange(10) if depth else random.choice([0, 1, 2]):
        case 0 if depth < 2:
            return f"({random.choice(LEAVES)})"
        case 0 | 1 | 3:
            return f"element {random.choice(NAMES)} {{ {inner() if depth else 'text'} }}"
        case 2:
            name = random.choice(NAMES)
            return f"(attribute {name} {{ {random.choice(LEAVES)} }}{'*' * ('*' in name)})"
        case 4 | 5:
            return f"({inner()}{random.choice('?*+')})"
        case 6 if depth == 1:
            return f"list {{ ({random.choice(LEAVES)}){random.choice('?*+')} }}"
    return f"({inner()} {random.choice(',,||&')} {inner()})"


def random_element(random, name, depth):
    attributes = random.sample(["a", "b", "n:a"], random.choice([0, 0, 1, 2]))
    tag = name + "".join(f" {each}='{random.choice(['1', '01', 'x', ''])}'" for each in attributes)
    content = (
        random_element(random, random.choice(["a", "a", "b", "c", "n:a"]), depth - 1)
        if depth and random.random() < 0.75
        else random.choice(["1", "x", " ", "1 1"])
        for _ in range(random.choice([0, 1, 1, 2, 3]))
    )
    return f"<{tag} xmlns:n='urn:n'>{''.join(content)}</{name}>"


def test_random_schemas(tmp_path):
    """One schema holds them all, each under a root of its own, since Jing is slow to start."""
    random, head = Random(ROUNDS), 'namespace n = "urn:n"\n'
    correct, incorrect = [], []
    while len(correct) < 150 * ROUNDS:
        element = f"element r{len(correct)} {{ {random_pattern(random, 3)} }}"
        try:
            RelaxNG(head + element)
            correct.append(element)
        except SchemaError:
            incorrect.append(element)
    path = tmp_path / "all.rnc"
    path.write_text(head + " |\n".join(correct))
    texts = {
        f"{n}.xml": random_element(random, f"r{n % len(correct)}", random.choice([1, 2]))
        for n in range(10 * len(correct))
    }
    for file, text in texts.items():
        (tmp_path / file).write_text(text)
    schema = RelaxNG(path.read_text())
    ours = {file for file, text in texts.items() if not schema.validate(parse(text)).valid}
    assert ours == rejected_by_jing(path, [tmp_path / file for file in texts])
    assert len(texts) - len(ours) > len(texts) / 20
    for element in incorrect[: 4 * ROUNDS**2]:
        path.write_text(head + element)
        assert rejected_by_jing(path, []) == {path.name}, element
