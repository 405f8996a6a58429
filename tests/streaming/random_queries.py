"""Seeded exports, and queries about them. Some of the queries need the whole document."""

import random

_NUMBERS = ["1", "2", "2.50", "10", "-3", "0.1", "0.2", "7"]
_TEXTS = ["a", "b", "c", "", "é &amp; <![CDATA[<order>]]>"]


def export(chance: random.Random):
    def attributes(*names):
        values = {"n": _NUMBERS, "k": _TEXTS[:3], "p:k": _TEXTS[:3]}
        return "".join(
            f' {name}="{chance.choice(values[name])}"' for name in names if chance.random() < 0.85
        )

    def repeated(make, most):
        gaps = ["", "", "\n ", "<!--<order>-->", "t", "<?pi?>"]
        return "".join(chance.choice(gaps) + make() for _ in range(chance.randint(0, most)))

    def item():
        return f"<item{attributes('n', 'k')}>{chance.choice(_NUMBERS)}</item>"

    def order(depth=0):
        inner = order(depth + 1) if depth < 2 and chance.random() < 0.15 else ""
        note = chance.choice(["", f"<p:note>{chance.choice(_TEXTS)}</p:note>", "<p:note/>"])
        return f"<order{attributes('n', 'k', 'p:k')}>{repeated(item, 3)}{note}{inner}</order>"

    def day():
        return f"<day{attributes('k', 'n')}>{repeated(order, 5)}</day>"

    body = repeated(lambda: chance.choice([day, day, order])(), 6)
    return f'<!--c--><export xmlns:p="urn:p" k="a" n="5">{body}</export><!--d-->'


_SOURCES = [
    *["//order", "//order", "/export/day/order", "/*/day//order", "//day/order", "//item"] * 2,
    *("//day", "//*[@n]", "//*[local-name() = 'order']", "(//order | //item)", "//order/item"),
    *("export/*", "//order/(item | p:note)", "//day[@k = 'a']/order", "//order[item > 1]/item"),
    *("//item/ancestor::order", "//order/item[1]", "//order/item/..", "collection()//order"),
    *("//item/..", "//order/following-sibling::order", "/export/day[2]/order", "//order[last()]"),
]
_CONDITIONS = [
    *("~@k = 'a'", "~@n > 1", "~item", "not(~p:note)", "count(~item) > 1", "sum(~item) > 3"),
    *("~../@k = 'b'", "~ancestor::day/@k != ~@k", "~item[@n > 1] = 2", "contains(string(~.), '1')"),
    *("~.//item[last()]/@k = 'a'", "~ancestor::*[@k = 'c']", "~item[. > ../@n]", "~@p:k"),
    *("~ancestor::day/order", "~../item", "~preceding-sibling::*", "~root()/export/@k = ~@k"),
    *("some $i in ~item satisfies $i/following-sibling::item = $i", "~following::item"),
]
_NUMBER_FIELDS = ["@n", "item", "item/@n", ".//item", "../@n", "ancestor::day/@n", "item[1]"]
_FIELDS = [*_NUMBER_FIELDS, "@k", "p:note", "text()", "comment()", "@*", "name()", "../@k"]
_KEYS = ["~@k", "~../@k", "count(~item)", "~@n", "name(~.)", "number(~@n)", "sum(~item)"]
_AGGREGATES = ["count", "sum", "min", "max", "avg"]


def query(chance: random.Random, constructs=False):
    """An expression, and its columns."""
    pick = chance.choice

    def at(start, options):
        return pick(options).replace("~", start)

    def source():
        return pick(_SOURCES) + "".join(
            f"[{at('', _CONDITIONS)}]" for _ in range(pick([0, 0, 1, 2]))
        )

    def aggregate(of):
        return pick(
            [
                f"{pick(_AGGREGATES)}({of}/{pick(_NUMBER_FIELDS)})",
                f"{pick(_AGGREGATES)}({of}[{at('', _CONDITIONS)}] ! count(*))",
                f"{pick(['count', 'exists', 'not'])}({of})",
                f"count(distinct-values({of}/{pick(_FIELDS)}))",
                f"string-join(distinct-values({of}/{pick(_FIELDS)}), '|')",
            ]
        )

    def rows():
        clauses = ["", f"where {at('$o/', _CONDITIONS)}", "for $i in $o/item", "let $i := $o/item"]
        return f"for $o in {source()} {pick(clauses)}"

    def direction():
        return pick(["", "descending", "empty greatest", "descending empty greatest"])

    def ordered():
        keys = ", ".join(f"{at('$o/', _KEYS)} {direction()}" for _ in range(pick([1, 2])))
        result = pick(["$o", f"$o/{pick(_FIELDS)}", "map { 'k': $o/@k, 'up': $o/../@n }"])
        return f"{rows()} order by {keys} return {result}"

    def grouped():
        keys = ", ".join(f"${name} := {at('$o/', _KEYS)}" for name in pick(["a", "ab"]))
        after = pick(["", "where count($o) > 1", f"order by count($o) {direction()}, $a"])
        return (
            f"{rows()} group by {keys} let $items := $o/item {after} "
            f"return [$a, {aggregate('$o')}, max($items), {pick(['1', aggregate(source())])}]"
        )

    def plainly_grouped():
        fields = ["$o/@n", "$o/item", "$o/item/@n", "$i", "$i/@n"]
        key = pick(
            [
                "$o/@k",
                "$o/p:note",
                "string($o/p:note)",
                "$o/@p:k, $b := $o/@n",
                "$o/item",
                "$o/../@k",
                "$o/ancestor::day/@k",
                "$o/parent::day/../@n",
            ]
        )
        where = pick(["", f"where {at('$o/', _CONDITIONS)}"])
        return (
            f"for $o in {source()} let $i := $o/item {where} group by $a := {key} "
            f"return [$a, count($o), {pick(_AGGREGATES)}({pick(fields)})]"
        )

    def record():
        return pick(
            [
                f"<o k='{{$o/{pick(_FIELDS)}}}'>{{$o/{pick(['item', 'p:note', 'text()'])}}}</o>",
                "$o",
                "(count($o/item), element {name($o)} {$o/@*, $o/../@k ! string()})",
                "local:up($o)",
                "local:down($o)",
            ]
        )

    def content():
        return pick(
            [
                source(),
                f"{source()}/<i>{{@k, string(@n)}}</i>",
                f"{rows()} return {record()}",
                f"{rows()} order by {at('$o/', _KEYS)} {direction()} return {record()}",
                f"{rows()} group by $a := {at('$o/', _KEYS)} return <g a='{{$a}}'>{{$o}}</g>",
                f"{rows()} group by $a := $o/@k order by $a return "
                f"<g n='{{count($o)}}'>{{for $m in $o return <m>{{$m/@n, $m/item}}</m>}}</g>",
            ]
        )

    if constructs:
        up = pick(["item", "../item", "../@k"])
        prolog = (
            "declare function local:down($e) { <d>{$e/item}</d> };"
            f"declare function local:up($e) {{ <u>{{$e/{up}}}</u> }};"
        )
        body = pick(
            [content(), f"<r n='{{{aggregate(source())}}}'>{{{content()}}}-{{{content()}}}</r>"]
        )
        return prolog * ("local:" in body) + body, []
    forms = [
        source,
        lambda: f"{source()}/{pick(_FIELDS)}",
        lambda: pick(["//node()", "//@*", "//text()", "//comment()", "/export/@k", "/", "/*"]),
        lambda: f"count({pick(['//node()', '//@*', '//*', '/', '//comment()', '/*/node()'])})",
        lambda: aggregate(source()),
        lambda: f"let $all := {source()} return [{aggregate('$all')}, {aggregate('$all')}]",
        lambda: f"{rows()} return $o/{pick(_FIELDS)}",
        lambda: f"({source()})[{pick(['1', '3', 'position() <= 4', 'last()'])}]",
        lambda: f"subsequence({ordered()}, 2, 3)",
        ordered,
        grouped,
        grouped,
        plainly_grouped,
        plainly_grouped,
    ]
    if chance.random() < 0.15:
        return source(), [at("", _FIELDS + _CONDITIONS) for _ in range(2)]
    return pick(forms)(), []
