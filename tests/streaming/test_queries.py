"""One pass and the whole tree give the same answers."""

import os
import random

import pytest

from oxml_mcp.document import parse
from oxml_mcp.errors import ExpressionError, LimitError
from oxml_mcp.limits import NATIVE, UNLIMITED
from oxml_mcp.serialization.fragments import write_node
from oxml_mcp.store import MemoryStore
from oxml_mcp.streaming import aggregates
from oxml_mcp.streaming.queries import Restart, plan_query
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.xpath import DynamicContext, StaticContext, XPath, is_node
from oxml_mcp.xpath.fast import looping
from oxml_mcp.xpath.values import collective_order
from tests.streaming.random_queries import export, query
from tests.xpath.test_certain_order import KINDS

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
ORDERS = "".join(
    f'<day on="{n % 3}"><order c="{n % 2}"><total>{n}.10</total></order></day>' for n in range(30)
)
EXPORT = f'<export by="x">{ORDERS}</export>'


@pytest.fixture(autouse=True)
def tiny_batches(monkeypatch):
    monkeypatch.setattr(looping, "MANY", 2)
    monkeypatch.setattr(aggregates, "_BATCH", 2)
    monkeypatch.setattr(collective_order, "SAMPLES", 3)


class Asked:
    def __init__(self, expression, columns=(), version="auto"):
        static = StaticContext({"p": "urn:p"}, version)
        self.xpath = XPath(expression, static)
        self.columns = [XPath(column, static) for column in columns]
        self.plan = plan_query(self.xpath, self.columns)
        self.skipped, self.sections = [], 0

    def render(self, item, context):
        if self.columns:
            return [list(map(each.to_text, each.evaluate(context, item))) for each in self.columns]
        if is_node(item):
            document = context.document_of(item)
            return document.name, write_node(document, item, NATIVE)
        return self.xpath.to_text(item)

    def on_trees(self, texts, keep=None):
        self.context = DynamicContext([parse(text, name=str(n)) for n, text in enumerate(texts)])
        items = self.xpath.evaluate(self.context)
        return len(items), [self.render(item, self.context) for item in items[:keep]]

    def in_one_pass(self, texts, keep=None, limit=UNLIMITED):
        store = MemoryStore({str(n): text.encode() for n, text in enumerate(texts)}, limit)
        sources = [
            StoredDocument(
                store, name, lambda text, name, *_: parse(text, name=name), whole_bytes=0
            )
            for name in store.names()
        ]
        self.context = DynamicContext()

        def make_context(documents):
            self.sections += len(documents)
            return self.context.fork(documents)

        def skip(source, _):
            self.skipped.append(source.name)

        def render(items, context):
            return lambda index: self.render(items[index], context)

        results = self.plan.run(sources, make_context, render, skip, keep)
        shown = [result() if keep is None or n < keep else None for n, result in enumerate(results)]
        return len(shown), shown[:keep]


@pytest.mark.parametrize("version", ["auto", "3.1+flwor", "1.0", "xquery"])
def test_random_queries(version):
    split = 0
    for seed in range(250 * ROUNDS):
        chance = random.Random(f"{version}{seed}")
        texts = [export(chance) for _ in range(chance.choice([1, 1, 3]))]
        (expression, columns), keep = query(chance, version == "xquery"), chance.choice([None, 2])
        try:
            asked = Asked(expression, columns, version)
            expected = asked.on_trees(texts, keep)
        except ExpressionError:
            continue
        if asked.plan:
            assert asked.in_one_pass(texts, keep) == expected, (seed, expression, columns, texts)
            split += asked.sections > len(texts)
    assert split > 30 * ROUNDS


@pytest.mark.parametrize(
    ("expression", "columns"),
    [
        ("//order[total > 27][../@on = 1]", ()),
        ("//order", ("total", "ancestor::export/@by", "document-uri(/)")),
        ("/export/@by", ()),
        ("//*", ("name()",)),
        ("(//order)[2]", ()),
        ("count(//*)", ()),
        ("distinct-values(/export/*/name())", ()),
        ("sum(//total) div count(//order)", ()),
        ("round(avg(//*[local-name() = 'total']), 1)", ()),
        ("let $t := //total return max($t) - min($t)", ()),
        ("//order/map { 'on': ../@on, 'total': total }", ()),
        ("for $o in //order where $o/@c = 1 order by $o/total descending return $o", ()),
        (
            "for $o in //order group by $c := $o/@c, $on := $o/../@on let $sum := sum($o/total) "
            "where count($o) > 1 order by $sum count $rank return [$rank, $sum div sum(//total)]",
            (),
        ),
    ],
)
def test_these_hold_only_a_record_at_a_time(expression, columns):
    asked = Asked(expression, columns)
    assert asked.in_one_pass([EXPORT], limit=150) == asked.on_trees([EXPORT])


@pytest.mark.parametrize(
    ("expression", "suggested"),
    [
        ("//order[total > avg(//total)]", "count(//order)"),
        ("/export/day[last()]/order", "count(/export/day/order)"),
        ("//order/following::total", "count(//order)"),
        ("//total[../../following-sibling::day]", "count(//total)"),
        ("/export", None),
    ],
)
def test_these_are_refused_with_a_form_that_works(expression, suggested):
    with pytest.raises(LimitError, match=r"--max-document-mib.*group by") as raised:
        Asked(expression).in_one_pass([EXPORT], limit=150)
    assert raised.value.remedy.settings.get("xpath") == suggested


@pytest.mark.parametrize(
    "expression",
    [
        "reverse(//order)",
        "(//order)[last()]",
        "//order[@c = collection()//@on]",
        "count(//order/doc(@c)//a)",
        "for $o in //order let $p := doc('p')//p group by $c := $o/@c return count($p/@id)",
        "string(//total)",
    ],
)
def test_these_need_all_documents_at_once(expression):
    assert Asked(expression).plan is None


def test_a_broken_file_adds_nothing():
    asked = Asked("count(//order)")
    assert asked.in_one_pass(["<a", EXPORT]) == (1, ["30"])
    with pytest.raises(Restart):
        asked.in_one_pass([EXPORT, EXPORT[:-3]])
    assert asked.skipped == ["0", "1"]


@pytest.mark.parametrize(
    "expression",
    [
        "max(//v)",
        "min(//v)",
        "for $v in //v order by $v descending return $v",
        "for $v in //v order by $v[@k] empty greatest, $v/@k descending return $v",
        "for $v in //v order by $v where $v/@k return $v",
        "for $v in //v group by $k := $v/@k return max($v)",
    ],
)
@pytest.mark.parametrize("name", ["v", "version"])
def test_mixed_values_have_one_order_or_one_refusal(expression, name):
    def outcome(ask, texts, keep):
        try:
            found = ask(texts, keep)
        except ExpressionError as error:
            assert "no certain order" in str(error)
            return None
        return found, any("no place" in hint for hint in asked.context.hints)

    asked, answered = Asked(expression.replace("//v", f"//{name}")), 0
    keys = "", ' k="1"', ' k="2"'
    for seed in range(120 * ROUNDS):
        chance = random.Random(seed)
        main, *others = chance.sample(KINDS, 3)
        makers = [main] * chance.randint(1, 12) + others[: chance.randint(0, 2)] * (1 + seed % 3)
        elements = (
            f"<{name}{chance.choice(keys)}>{make(chance)}</{name}>"
            for make in chance.sample(makers, len(makers))
        )
        texts, keep = [f"<r>{''.join(elements)}</r>"], chance.choice([1, 2, 20])
        expected = outcome(asked.on_trees, texts, keep)
        assert outcome(asked.in_one_pass, texts, keep) == expected, texts
        answered += expected is not None
    assert answered > 20 * ROUNDS
