"""Random constructors over `random_xpath1`'s documents, and questions about what they build."""

_NAMES = ["a", "b", "p:a", "q:b", "d:a", "Q{urn:q}c"]
_DECLARATIONS = [
    'xmlns="urn:d"',
    'xmlns=""',
    'xmlns:p="urn:other"',
    'xmlns:q="urn:p"',
    'xmlns:z="urn:z"',
]
_TEXTS = [" ", "t", " x y ", "&amp;", "&#10;", "{{}}", "<![CDATA[<]]>", "<!--c-->", "<?t d?>", "é"]
_VALUES = [
    "1",
    "''",
    "'&lt;'",
    "(1, 2.50)",
    "()",
    "[1, 'a']",
    "true()",
    "(//@n)[1]/normalize-space()",
]
_COPIED = ["(//*)[%d]", "(//*:a)[%d]", "(//node())[%d]", "(//text())[%d]", "(//*:b)[%d]/node()"]
_SETTERS = [
    "",
    "",
    "",
    "declare boundary-space preserve;",
    "declare default element namespace 'urn:d';",
]

#: A tree as text. A prefix that a processor may choose is left out: that of a namespaced attribute.
_DUMP = """
declare function local:dump($n) {
  typeswitch ($n)
  case element() return concat(
    '<', name($n), ' in ', namespace-uri($n),
    string-join(sort($n/@* ! concat(' {', namespace-uri(), '}', local-name(), '=', .))),
    '>', string-join($n/node() ! local:dump(.), '|'), '</>')
  case document-node() return concat('(', string-join($n/node() ! local:dump(.), '|'), ')')
  case comment() return concat('!', $n)
  default return concat(local-name($n), '"', $n, '"')
};"""
_QUESTIONS = [
    "$x ! local:dump(.)",
    "$x ! local:dump(.)",
    "local:dump(parse-xml-fragment(serialize(<w>{$x}</w>)))",
    "$x/descendant-or-self::* ! (namespace-uri-for-prefix('z', .) || '.')",
    "count($x | $x), count(($x, $y) | ()), count($x/..), count($x//node() intersect //node())",
    "count((for $i in 1 to 3 return local:new()) | ()), count((1 to 3) ! $x | ())",
    "$x[1] is $x[1], $x[1] is $y[1], deep-equal($x, $y), local:new()[1] is local:new()[1]",
    "$x//node() ! (root() is $x[1]), $x[1]/(descendant::node()[last()] >> descendant::node()[1])",
    "$x/descendant::node() ! count(preceding::node()), $x//@* ! local-name(..)",
    "let $w := <w>{$x, $x}</w> return (count($w/node()), $w/node()[1] is $x[1], string($w))",
]


def random_constructor_query(rng):
    pick = rng.choice

    def attribute():
        name = pick(["k", "m", "p:k", "q:k", "xml:lang", "{QName('urn:other', 'p:j')}"])
        return pick([f"attribute {name} {{{pick(_VALUES)}}}", f"(//@*)[{rng.randint(1, 6)}]"])

    def expression(depth):
        forms = [
            lambda: pick(_VALUES),
            lambda: pick(_COPIED) % rng.randint(1, 5),
            lambda: f"text {{{pick(_VALUES)}}}",
            lambda: f"comment {{{pick(_VALUES)}}}",
            lambda: f"processing-instruction t {{{pick(_VALUES)}}}",
        ]
        deeper = [
            lambda: element(depth),
            lambda: element(depth),
            lambda: f"({expression(depth - 1)}, {expression(depth - 1)})",
            lambda: f"(for $i in 1 to 2 return {expression(depth - 1)})",
            lambda: f"document {{{expression(depth - 1)}}}",
            lambda: f"(let $v := {element(depth - 1)} return ($v, $v/node()))",
        ]
        return pick(forms + 2 * deeper * (depth > 0))()

    def element(depth):
        attributes = [attribute() for _ in range(pick([0, 0, 0, 1, 2]))]
        if rng.random() < 0.3:
            name = pick([*_NAMES, "{'p:c'}", "{'c'}", "{QName('urn:other', 'p:c')}"])
            namespace = ["namespace z {'urn:y'}"] * (rng.random() < 0.2)
            return (
                f"element {name} {{{', '.join([*namespace, *attributes, expression(depth - 1)])}}}"
            )
        name = pick(_NAMES[:-1])
        start = [name, pick(["", f'v="a {{{pick(_VALUES)}}}{{1}}&#9;\t"', 'p:v="{name(<p:e/>)}"'])]
        start += [pick(_DECLARATIONS)] * (rng.random() < 0.4)
        parts = [lambda: pick(_TEXTS), lambda: f"{{{expression(depth - 1)}}}"]
        content = "".join(pick(parts)() for _ in range(rng.randint(0, 3)))
        return f"<{' '.join(start)}>{{({', '.join(attributes)})}}{content}</{name}>"

    made = pick([element(3), f"document {{{expression(2)}}}", f"({element(1)}, {element(2)})"])
    return (
        f"{pick(_SETTERS)} declare namespace q = 'urn:q'; {_DUMP} declare variable $doc := /;"
        f"declare function local:new() {{ $doc ! {made} }};"
        f"let $x := {made}, $y := local:new() return string-join(({pick(_QUESTIONS)}), ' ')"
    )
