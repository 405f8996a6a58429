"""Skipping the tests about absent names changes no finding."""

import random

from oxml_mcp.document import parse
from oxml_mcp.validation.schematron import Rules, absent_names
from tests.validation.schematron.test_language import schema

NAMES = "abcde"


def path(rng):
    axes = ("", "", "", "descendant::", "ancestor::", "self::", "following-sibling::")
    steps = [rng.choice(axes) + rng.choice(NAMES + "*") for _ in range(rng.randint(1, 3))]
    steps[-1] += rng.choice(("", "", "", "/@x", "/@y", "[not(e)]", "/..", "/text()"))
    return rng.choice(("", "", "//", "/r/", "../")) + "/".join(steps)


def condition(rng, depth):
    if not depth:
        relation = f"{rng.choice(('=', '!=', '&lt;', '&lt;=', '>', '>='))} {rng.randint(0, 2)}"
        forms = ("{}", "exists({})", "empty({})", f"count({{}}) {relation}", "{} = 't'")
        return rng.choice(forms).format(path(rng))
    parts = [condition(rng, rng.randrange(depth)) for _ in range(rng.randint(2, 3))]
    joined = rng.choice((" and ", " or ")).join(parts)
    return rng.choice(("({})", "not({})", "boolean({})")).format(joined)


def tree(rng, depth):
    name, attribute = rng.choice(NAMES), rng.choice(("", "", ' x="1"', ' y="2"'))
    content = "".join(tree(rng, depth - 1) for _ in range(rng.randrange(3) if depth else 0))
    return f"<{name}{attribute}>{content or 't'}</{name}>"


def test_the_findings_are_those_of_the_plain_run():
    rng = random.Random(1)
    patterns = ""
    for context in ("*", "a", "a/b | c", "r//d/@x", "/r/*", "e[not(a)]"):
        kinds = (rng.choice(("assert", "report")) for _ in range(40))
        tests = (f'<{kind} test="{condition(rng, rng.randrange(3))}"/>' for kind in kinds)
        patterns += f'<pattern><rule context="{context}">{"".join(tests)}</rule></pattern>'
    rules, findings, skipped = Rules(schema(patterns)), 0, 0
    for _ in range(25):
        document = parse(f"<r>{tree(rng, 2)}{tree(rng, 1)}</r>")
        fast, plain = (rules.run(document, fast=fast) for fast in (True, False))
        assert (fast.found, fast.failure) == (plain.found, None)
        features = absent_names.features_of(document)
        assertions = fast.rules.patterns[0].rules[0].assertions
        findings += len(fast.found)
        skipped += sum(not each.needed <= features for each in assertions)
    assert findings > 1_000 and skipped > 100
