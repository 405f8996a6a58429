"""Random loops, joins and upward paths, which the optimiser rewrites."""

import os
import random
import re

import pytest

from oxml_mcp.document import parse
from oxml_mcp.errors import OxmlError
from oxml_mcp.xpath import DynamicContext, StaticContext, XPath, is_node
from oxml_mcp.xpath.fast import bounds, node_steps, predicates, searches

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
#: Each `<rule>` is replaced by one of its options, and deep down by one of the first two.
GRAMMAR = {
    "query": """<nodes> ; count(<nodes>) ; <values> ; <test> ; (for $a in <nodes> return <query>)
        ; (for $b in <nodes> where <test> return <query>) ; (let $s := <nodes> return <query>)
        ; (for $a in <nodes>, $b in <nodes> where <test> return $b) ; (<nodes> ! <query>)
        ; (for $a in <nodes>, $b in <nodes> return $a[<test>]) ; (let $k := <key> return <query>)
        ; (for $a in <nodes>, $b in <nodes> return if (<test>) then $a else ())
        ; (for $a in <nodes> let $k := <key> for $b in <nodes> where <test> return $k)
        ; (for $a in <nodes> group by $k := string(($a/@k, 0)[1]) return <query>)
        ; (for $a in <nodes> count $k where <test> return <query>)
        ; for-each(<nodes>, function($b) { $b ! <query> })""",
    "nodes": """//o ; $s ; //o[<test>] ; //o[<test>][1] ; //g/o[<test>][last()]/v ; $s[<test>] ; //g
        ; ../o[<test>] ; $a/../o[<test>] ; ancestor::g[1]//o ; $b/ancestor::*/o[2][<test>] ; o
        ; (//o)[<test>][2] ; preceding-sibling::o[<test>] ; $a/following::o[<test>][1] ; ../*
        ; $a/following-sibling::*[<test>][<test>] ; preceding::*[<test>][last()] ; (<nodes>)[<test>]
        ; (<nodes> except <nodes>) ; (<nodes> intersect <nodes>) ; (<nodes> | <nodes>) ; (<axis>)
        ; (<axis> except $a/<axis>) ; (<axis> intersect $b/<axis>) ; (../o except .) ; $a/<axis>
        ; <axis>[<place>] ; $s[<place>][<place>] ; $a/../<axis>[<test>] ; <axis>/v[. = $k]""",
    "axis": """following-sibling::o ; preceding-sibling::o ; following::o ; preceding::*
        ; preceding::o""",
    "place": """$k ; position() >= $k ; position() = $k to $k + 2 ; position() = ($k, 3, $k) ; 2
        ; position() > $k and position() le $k + 2 ; not(position() < $a/@k) ; last() - $k
        ; position() < last() and $k = 1 ; (position() < $k or position() < 3) ; position() = $x""",
    "test": """<key> = <key> ; @k = $a/@k ; <key> = <key> ; $b/@j = $a/@k ; @j = $k ; <key> < <key>
        ; <key> = <values> ; <test> and <test> ; not(<test>) ; (<test> or <test>) ; <key> != <key>
        ; (some $b in <nodes> satisfies <test>) ; <values> >= <key> ; @k = preceding::o[<test>]/@j
        ; position() = <key> ; exists(index-of(<values>, string(@k))) ; @k eq $b[1]/@j
        ; . << $a[1] ; not($b[1] >> .) ; (. >> $a[1] or $k = 2) ; <axis>[1] is $a[1]
        ; count(<axis>[1] | $a[1] treat as node()) = 1 ; count(. | $s) = count($s)
        ; (every $b in <nodes> satisfies $b/v != @k) ; <nodes>
        ; (every $b in <axis> satisfies not(<test>))
        ; count(<axis>[@k = 2]) = $k ; v[. = $k] ; string(@k) = <nodes>/string(@j)
        ; @j > 2 ; @k = <axis>/@j ; $x = <axis>/@k ; (true(), ., 1)[$k] = <axis>/@k""",
    "key": """@k ; $a/@k ; $b/@j ; @j ; v ; $b/v ; $k ; ../@k ; count(<nodes>) ; number(@k) ; 2
        ; '1' ; $a/../@k ; string($b/@k) ; max(../o/@k) ; /r/@k ; last() ; $x""",
    "values": "//o/@k ; $s/@j ; <nodes>/v ; <nodes>/number(@k) ; ancestor::g//o/@j ; <key>",
}
OPTIONS = {rule: re.split(r"\s+;\s+", options) for rule, options in GRAMMAR.items()}


def random_query(rng):
    def expand(rule, depth):
        option = rng.choice(OPTIONS[rule][: 2 if depth > 3 else None])
        return re.sub("<([a-z]+)>", lambda inner: expand(inner[1], depth + 1), option)

    return f"let $a := ., $b := ., $s := //o[v], $k := 1 return {expand('query', 0)}"


def random_document(rng, name):
    def value():
        return rng.choice(["1", "2", "3", "2.0", "10", "4"])

    def order():
        return f'<o k="{value()}" j="{value()}">{f"<v>{value()}</v>" * rng.randrange(3)}</o>'

    inner = f'<g k="2">{order()}{order()}</g>'
    groups = (f'<g k="{value()}">{order()}{inner}{order()}{order()}</g>' for _ in range(2))
    return parse(f'<r k="{value()}">{"".join(groups)}</r>', name=name)


def outcomes(query, version, documents, *, fast):
    """With the documents as the context, and then at some records in the same context."""
    xpath = XPath(query, StaticContext(version=version, variables=["x"]), fast=fast)
    context = DynamicContext(documents)
    for number, item in enumerate([None, *documents[-1].by_tag("o")[:3]]):
        try:
            items = xpath.evaluate(context, item, {"x": [number]})
            yield [each if is_node(each) else xpath.to_text(each) for each in items]
        except OxmlError:
            yield "an error"


@pytest.mark.parametrize("version", ["auto", "3.1+flwor"])
def test_optimising_changes_no_answer(version, monkeypatch):
    for module in (node_steps, predicates, searches):  # so that a few siblings get an index
        monkeypatch.setattr(module, "WIDE", 1)
    for module in (bounds, searches):
        monkeypatch.setattr(module, "FEW", 1)
    rng, answered = random.Random(version), 0
    for _ in range(100 * ROUNDS):
        query = random_query(rng)
        if query.count("//") + query.count("$s") > 5:
            continue  # the plain evaluator would take too long
        documents = [random_document(rng, name) for name in "ab"[: rng.choice([1, 1, 1, 2])]]
        plain, fast = (outcomes(query, version, documents, fast=on) for on in (False, True))
        for expected, found in zip(plain, fast, strict=True):
            assert expected in (found, "an error"), (query, [each.text for each in documents])
            answered += expected not in ([], "an error")
    assert answered > 50
