"""Expressions that a naive evaluator takes quadratic time for, and a document to ask them of."""

from __future__ import annotations

LINEAR_FORMS = [
    "for $c in //c return //o[@c = $c/@id][1]/@id",
    "let $os := //o return for $c in //c return count($os[@c = $c/@id and @st = 'a'])",
    "//o[t = max(../o/t)]",
    "//o[not(@c = ancestor::r//c/@id)], //c[not(@id = ancestor::r//o/@c)]",
    "for $o in //o, $c in //c return $o[@c = $c/@id]",
    "for $o in //o, $c in //c where $o/@c = $c/@id return $o",
    "//c[some $o in //o satisfies $o/@c = @id]",
    "let $ids := //c/@id return //o[index-of($ids, @c)]/@id, //o[exists(index-of(//c/@id, @c))]",
    "for $c in //c return //o[xs:date(@on) = xs:date($c/@on)]",
    "for $n in 1 to count(//c) return //o[@c = $n]",
    "//o[@on < //c/@on]",
    "let $os := //o return for $i in 2 to count($os) return $os[position() = $i - 1]",
    "//o/(following-sibling::*)[1]",
    "for $o in //o return (head($o/following-sibling::*), ($o/preceding-sibling::*)[last()])",
    "map:size(fold-left(//o, map {}, function($m, $o) { map:put($m, $o/@id, 1) }))",
    "map:size(fold-left(//o, map {}, function($m, $o) { map:merge(($m, map { $o/@id: 1 })) }))",
    "count(fold-left(//o, (), function($all, $o) { $all, $o/@id }))",
    "array:size(fold-left(//o, [], function($all, $o) { array:append($all, $o) }))",
    "for $o in //o group by $c := $o/@c order by sum($o/t), $c return $c",
    # Grouping siblings. An order with `t = 0` serves as a heading.
    "for $h in //o[t = 0] return $h/following-sibling::o[preceding-sibling::o[t = 0][1] is $h]",
    "for $h in //o[t = 0] let $next := $h/following-sibling::o[t = 0][1]"
    " return $h/following-sibling::*[empty($next) or . << $next]",
    "for $h at $n in //o[t = 0] return $h/following::o[count(preceding::o[t = 0]) = $n]",
    "for $h in //o[t = 0] return $h/following-sibling::o except"
    " $h/following-sibling::o[t = 0][1]/following-sibling::o",
    "let $s := //o for $k in 1 to count($s) return $s[position() = $k to $k + 2]",
    "let $s := //o for $k in 1 to count($s) return $s[position() >= $k and position() < $k + 3]",
    "let $n := 3 for $o in //o return $o/following-sibling::o[position() < $n]",
    # Duplicates and membership. `@st` has two values, and `@c` has many.
    "for $a in //o return //o[@id = 'o' || $a/@c or 'o' || @c = $a/@id]",
    "//o[@c = (../o except .)/@c], //o[@st = (../o except .)/@st]",
    "//o[@c = (preceding-sibling::o | following-sibling::o)/@c]",
    "//o/@c[not(. = ../preceding-sibling::o/@c)]",
    "for $a in //o return $a[every $b in preceding::o satisfies $b/@id ne $a/@id]",
    "let $s := //o[t > 2] return (//o[empty(. intersect $s)], //o[count(. | $s) = count($s)])",
]
#: As stylesheets and Schematron rules write them, for each order in turn. `$id` is its id.
FORMS_WITH_CURRENT = [
    "not(preceding-sibling::o[@id = current()/@id])",
    "not(preceding::o[@st = current()/@st and @c = current()/@c])",
    "count(preceding-sibling::o[@st = current()/@st])",
    "count(. | ../o[@st = current()/@st][1]) = 1",
    "following-sibling::o[generate-id(preceding-sibling::o[t = 0][1]) = generate-id(current())]",
    "following-sibling::*[count(preceding-sibling::o[t = 0][1] | current()) = 1][@st = 'b']",
    "not((preceding-sibling::o | following-sibling::o)[@id = current()/@id])",
    "preceding-sibling::*[self::c][1]",
    "generate-id() = generate-id(//o[@st = current()/@st][1])",
    "count(../o[@id = $id]) = 1 and not($id = following-sibling::o/@id)",
]


def orders(count: int) -> str:
    """As many customers as orders."""
    days = [f"{2000 + n // 28 // 12}-{n // 28 % 12 + 1:02}-{n % 28 + 1:02}" for n in range(count)]
    customers = (f'<c id="{n}" on="{day}"/>' for n, day in enumerate(days))
    placed = (
        f'<o id="o{n}" c="{n // 2 * 2}" st="{"aab"[n % 3]}" on="{day}"><t>{n % 7}</t></o>'
        for n, day in enumerate(days)
    )
    return f"<r>{''.join(customers)}{''.join(placed)}</r>"
