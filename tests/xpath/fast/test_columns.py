"""Evaluating by columns gives the values, the hints and the refusals that the closures give."""

import os
import random
import re

import pytest

from oxml_mcp.document import parse
from oxml_mcp.errors import OxmlError
from oxml_mcp.query import rendering
from oxml_mcp.tools import Host, call_tool
from oxml_mcp.xpath import DynamicContext, StaticContext, XPath, is_node
from oxml_mcp.xpath.fast import looping, texts
from oxml_mcp.xpath.fast.columns import rows
from tests.xpath.random_flwor import random_flwor, random_records

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))
#: For each field, its usual values and its odd ones.
VALUES = {
    "n": (["1", "2", "3", "10", "-4", "0"], ["", " 2 ", "2.0", "1e1", "x", "$5", "1" * 120, "INF"]),
    "p": (["0.5", "2.50", "3.0", "19.99", "7"], ["", ".", "1,5", "+3", "0.1000000000000000001"]),
    "s": (
        ["ab", "b c", "Ab", "é", "ab"],
        ["", "3", "a<i>b</i>", "a<!--c-->b", "<?p?>", "2024-03-01"],
    ),
    "d": (
        ["2024-02-29", "2024-03-01", "2023-12-31"],
        ["", "2023-02-29", "2024-03-01Z", "1.3.2024"],
    ),
    "t": (
        ["2024-03-01T00:00:00", "2024-02-29T23:30:00-01:00", "2024-03-01T00:00:00.5Z"],
        ["2024-03-01", "2024-02-29T24:00:00", "2024-03-01T00:00:00+15:00", "2024-03-01 10:00:00"],
    ),
}


def export(chance):
    oddness = chance.choice([0, 0, 0.03, 0.2])

    def value(name):
        return chance.choice(VALUES[name][chance.random() < oddness])

    def record(depth):
        present = [name for name in VALUES if chance.random() >= oddness]
        attributes = "".join(f' {name}="{value(name).partition("<")[0]}"' for name in present)
        repeated = [name for name in VALUES if chance.random() < oddness / 2]
        fields = "".join(f"<{name}>{value(name)}</{name}>" for name in present + repeated)
        lines = "".join(f'<l n="{value("n")}">{value("p")}</l>' for _ in range(chance.randrange(3)))
        inner = record(0) if depth and chance.random() < oddness else ""
        return f"<o{attributes}>{inner}{fields}{lines}</o>"

    groups = (f'<g n="{value("n")}">{"".join(record(1) for _ in range(4))}</g>' for _ in range(3))
    return f"<r>{''.join(groups)}</r>"


#: In each form, N, S, B and F stand for a number, a string, a test and a field, and `~` for `$o/`.
GRAMMAR = {
    "F": "~n|~@n|~p|~@p|~s|~@s|~l|~l/@n|~l[@n > 1]|~../@n|~ancestor::g/@n|~s/text()|~*|~x|~../o/n|"
    "~.//n|~.//l[. > 1]/@n|~*:p|(~x union ~l)|~l[1]|~l[last()]/@n|~*[2]|~l[. > 1][1]|~@*|~@*[1]|"
    "~l[position() < 3]|~s/node()|~..|~l/..|~parent::g[o/@n = 2]/@n|~self::o/@n|~l/self::l|~*/*|"
    "~following-sibling::*[1]/@n|~preceding-sibling::o[1][@n > 1]|~n/following-sibling::l[1]|"
    "~l/preceding-sibling::*[1]|(~x, ~n)[1]|(~l, ~@n)|(~l, ~p)[last()]|~ancestor::*[@n = 2]/@n",
    "N": "~n|~@p|~p|2|0.5|1e0|N + N|(N) * (N)|(N) div (N)|(N) mod 2|number(F)|count(F)|sum(F)|"
    "sum(~l/(@n * .))|string-length(S)|xs:decimal(~p)|xs:integer(~@n)|xs:double(~p)|floor(N)|"
    "round(N, 1)|max(F)|(if (B) then N else N)|year-from-date(xs:date(~d))|-~@n|"
    "count(F) mod 2|count(~ancestor::*)|(~@x, 2)[1]",
    "S": "~s|~@s|'ab'|string(F)|concat(S, N)|upper-case(S)|substring(S, 2)|substring(S, N)|"
    "substring-before(S, 'b')|string-join(F, ',')|normalize-space(F)|replace(S, 'a', 'xx')|"
    "string(xs:dateTime(~t))|(if (B) then S else ())|name(~.)|name(F)|local-name(F)|"
    "name(~..)|string(namespace-uri(F))|string-join((F, S, N), ';')",
    "B": "F|F >= 2|2.5 = F|not(B)|(B and B)|(B or B or B)|empty(F)|N > N|N = N|N le N|F != 3|S = S|"
    "S eq S|S < S|F = F|F = ('ab', '2')|S = ('ab', 'AB')|N = (1, 2.5)|contains(S, S)|"
    "starts-with(F, 'a')|matches(S, '^a')|~d >= '2024-03-01'|~@t < '2024-03-01T00:00:00Z'|"
    "~t <= '2024-02'|~@d = xs:date('2024-03-01')|~t > xs:dateTime('2024-03-01T00:00:00')|~@t < ~t|"
    "xs:date(~d) lt xs:date('2024-03-01')|xs:dateTime(~@t) >= xs:dateTime('2024-03-01T00:00:00Z')|"
    "(some $l in ~l satisfies $l > 2)|(every $l in ~l satisfies $l/@n * 2 > 0)|F = true()|"
    "(some $l in F satisfies $l = 2)|(every $l in F satisfies contains($l, '1'))",
}
OF_FOCUS = [
    "//o[B]",
    "//o ! (N, S)",
    "//o/(S)",
    "//o ! (F)",
    "sum(//o/(N))",
    "(//o, //s/text())[B]",
]
OF_VARIABLE = [
    "for $o at $i in //o where B return ($i, N)",
    "for $o in //o let $a := F, $b := N where $a = $b or B return ($a, $b, S)",
    "for $o in //o let $f := F group by $k := S return ($k, count($o), $f, sum($o/n), count(F))",
    "for $o in //o group by $k := F, $j := N order by $k count $c return ($c, $k, $j)",
    "(for $o in //o return map { 'a': F, 'b': N, 'c': S })?('b', 'a', 'c')",
    "//o ! map { S: N, 'ab': [F, S] } ! (map:keys(.), data(?*))",
    "for $o in //o order by N descending, S return $o",
    "for $g in //g, $o in $g/o let $c := count($g/o) where B return ($g/@n, $c, F)",
    "let $c := 2 for $o in //o let $d := $c + 1 where N < $d return $o",
    "(some $o in (//o, //o) satisfies B), (every $o in //o satisfies B)",
    "sort(//o, (), function($o) { (F, N) }), filter(//o, function($o) { boolean(B) })",
    "for-each(//o, function($o) { S }), max(//o/p), min(//o/@n), distinct-values(//o/s)",
]


def expanded(chance, form, depth=0):
    def symbol(match):
        options = GRAMMAR[match[0]].split("|")
        return expanded(chance, chance.choice(options[: 3 if depth > 2 else None]), depth + 1)

    return re.sub(r"\b[NSBF]\b", symbol, form)


def query(chance, version):
    form = "//o[B]" if version == "1.0" else chance.choice(OF_FOCUS + OF_VARIABLE)
    return expanded(chance, form).replace("~", "$o/" if form in OF_VARIABLE else "")


def outcome(source, document, version, monkeypatch, *, many, fast=True):
    monkeypatch.setattr(looping, "MANY", many)
    monkeypatch.setattr(texts, "MANY", many)
    monkeypatch.setattr(rows, "CHUNK", 5)
    context = DynamicContext([document])
    try:
        xpath = XPath(source, StaticContext({}, version), fast=fast)
        items = xpath.evaluate(context)
    except OxmlError:
        return None
    shown = [item if is_node(item) else (type(item), xpath.to_text(item)) for item in items]
    return shown, len(context.hints)


@pytest.mark.parametrize("version", ["auto", "3.1+flwor", "1.0"])
def test_random_queries(version, monkeypatch):
    answered = 0
    for seed in range(150 * ROUNDS):
        chance = random.Random(f"{version}{seed}")
        xml, source = export(chance), query(chance, version)
        given = source, parse(xml), version, monkeypatch
        by_closures, by_columns = (outcome(*given, many=many) for many in (10**9, 1))
        assert by_columns == by_closures, (seed, source, xml)
        if plain := outcome(*given, many=1, fast=False):
            assert by_columns and by_columns[0] == plain[0], (seed, source, xml)
            answered += 1
    assert answered > 30 * ROUNDS


def test_random_clauses(monkeypatch):
    for seed in range(60 * ROUNDS):
        chance = random.Random(seed)
        given = random_flwor(chance), parse(random_records(chance)), "3.1+flwor", monkeypatch
        assert outcome(*given, many=1) == outcome(*given, many=1, fast=False) is not None, given[0]


def test_a_later_item_of_a_quantifier_is_never_reached():
    document = parse(f"<r>{'<v>1</v>' * 500}<v>2</v><v>x</v>{'<v>1</v>' * 9}</r>")
    context = DynamicContext([document])
    for test in ("xs:integer($v) = 2", "$v * 1 > 1"):
        assert XPath(f"some $v in //v satisfies {test}").evaluate(context) == [True]
    assert not context.hints


@pytest.mark.parametrize(
    ("column", "hint"), [("number(../n)", "Only the first node"), ("sum(../x)", "is NaN")]
)
def test_a_column_that_rows_share_keeps_its_hint(column, hint):
    xml = f"<r><n>1</n><n>2</n><x/>{'<o/>' * 100}</r>"
    arguments = {"xml": xml, "xpath": "//o", "columns": {"c": column}}
    (found,) = call_tool("xml_query", arguments, Host())["structuredContent"]["hints"]
    assert hint in found


def test_a_table_by_columns_is_the_table_by_rows(monkeypatch):
    monkeypatch.setattr(rendering, "_ROWS_AT_ONCE", 5)
    tables = 0
    for seed in range(60 * ROUNDS):
        chance = random.Random(seed)
        columns = {name: expanded(chance, name).replace("~", "") for name in "FNSB"}
        arguments = {"xml": export(chance), "xpath": "//o", "columns": columns}
        arguments |= {"limit": chance.choice([2, 100]), "offset": chance.randrange(3)}
        results = []
        for many in (1, 10**9):
            monkeypatch.setattr(rendering, "_FEWEST_ROWS_AT_ONCE", many)
            results.append(call_tool("xml_query", arguments, Host()))
        assert results[0] == results[1], arguments
        tables += not results[0]["isError"]
    assert tables > 20 * ROUNDS


@pytest.mark.parametrize(
    "source",
    [
        "//v/(if (. = 1) then <a/> else <b/>) ! name()",
        "(for $v in //v let $e := if ($v = 1) then <a/> else <b/> return $e)/. ! name()",
    ],
)
def test_new_nodes_are_made_in_the_order_of_their_rows(source):
    context = DynamicContext([parse(f"<r>{'<v>1</v><v>2</v>' * 50}</r>")])
    assert "".join(XPath(source).evaluate(context)) == "ab" * 50
