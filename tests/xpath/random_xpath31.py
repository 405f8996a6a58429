"""Random XPath 3.1: queries of the kinds that people write, and calls on awkward values."""

import re

from oxml_mcp.xpath.axes import AXES

#: Each `<rule>` is replaced by one of its options. Deep down, only the first few are chosen.
#: No query can fail, and none depends on an order that the specification leaves open.
_GRAMMAR = {
    "query": "<nodes> ; <strings> ; <number> ; <nodes> ; <strings> ; <boolean> ; <numbers>",
    "name": "a ; b ; * ; div ; p:a ; or ; x.y ; d:b ; *:a ; p:* ; Q{urn:d}a ; *",
    "test": """<name> ; <name> ; <name> ; node() ; text() ; comment() ; processing-instruction()
        ; element() ; element(b) ; processing-instruction(a) ; document-node()""",
    "axis": " ; ".join(axis for axis in AXES if axis not in ("attribute", "namespace")),
    "attribute": "@n ; @m ; @* ; @p:n ; @*:n ; attribute(n) ; @xml:id",
    "step": """<name> ; <attribute> ; <axis>::<test> ; <test> ; .. ; <axis>::<test>[<predicate>]
        ; <name>[<predicate>] ; <axis>::<test>[<predicate>][<predicate>] ; (<step> | <step>)
        ; <name>/<step> ; .//<step> ; (<axis>::<test>)[<predicate>] ; <attribute>[<predicate>]""",
    "nodes": """//<name> ; . ; <step> ; //<step> ; //<step> ; /*/<step> ; <nodes>/<step>
        ; <nodes>/<step> ; (<nodes>)[<predicate>] ; //*[<predicate>] ; (<nodes> except <nodes>)
        ; (<nodes> intersect <nodes>) ; (<nodes> | <nodes>) ; (<nodes> ! <step>) ; $v ; $v/<step>
        ; (for $v in <few> return <nodes>) ; (let $v := <few> return <nodes>) ; reverse(<nodes>)
        ; (if (<boolean>) then <nodes> else <nodes>) ; outermost(<nodes>) ; innermost(<nodes>)
        ; id(<strings>) ; root() ; tail(<nodes>) ; sort(<nodes>, (), string#1)
        ; filter(<nodes>, function($v) { $v/(<boolean>) })
        ; (for $v in <few> return //*[<attribute> = $v/<attribute>])
        ; (for $s in <strings>[position() lt 6] return //*[@n eq $s and <boolean>])""",
    "few": "//b[1] ; (//*)[position() le 4] ; subsequence(<nodes>, <integer>, 4)",
    "node": ". ; .. ; (<nodes>)[1] ; (<nodes>)[last()] ; head($v)",
    "predicate": """1 ; 2 ; last() ; <boolean> ; <boolean> ; <boolean> ; <step> ; <number>
        ; position() <compare> <integer> ; position() = last() - 1 ; not(<step>)
        ; <step> = <text> ; <step> != <step> ; <step> and <step> or . = <text>""",
    "compare": "= ; != ; < ; >= ; > ; <=",
    "value-compare": "eq ; ne ; lt ; ge",
    "boolean": """exists(<step>) ; @n = <text> ; empty(<nodes>) ; <nodes> <compare> <strings>
        ; <step> <compare> <step> ; <step> <compare> <text> ; <numbers> <compare> <number>
        ; <string> <value-compare> <string> ; <number> <value-compare> <number> ; . = <nodes>
        ; (<boolean>) and (<boolean>) ; (<boolean>) or (<boolean>) ; not(<boolean>) ; lang('en')
        ; contains(<string>, <text>) ; ends-with(<string>, <string>) ; matches(<string>, <pattern>)
        ; (some $v in <few> satisfies <boolean>) ; (every $v in <few> satisfies <boolean>)
        ; <node> is <node> ; <node> << <node> ; deep-equal(<node>, <node>) ; has-children(<node>)
        ; <node> instance of element() ; string(<node>) castable as xs:date""",
    "integer": "1 ; 2 ; 3 ; 0 ; count(<nodes>) ; string-length(<string>) ; position() ; last()",
    "number": """<integer> ; 2.5 ; number(<node>) ; count(<nodes>) ; sum(<numbers>)
        ; (max(<numbers>), 0)[1] ; (min(<numbers>), 0)[1] ; (<number> + <number>)
        ; (<number> * <number>) ; (<number> mod 3) ; round(<number> div 7e0, 2) ; floor(-<number>)
        ; count(distinct-values(<nodes>)) ; count(<nodes>/namespace::*)""",
    "numbers": """<number> ; <nodes>/number() ; <nodes>[. castable as xs:decimal]/xs:decimal(.)
        ; (1 to <integer>) ; index-of(<strings>, <string>) ; (<nodes> ! <integer>)
        ; (for $v in <few> return <number>)""",
    "text": "'1' ; '2' ; 'x' ; '' ; 'a' ; 'i1' ; '10' ; '2024-01-01' ; ' '",
    "pattern": r"'\d+' ; '^a' ; '\s' ; '[^\w-]' ; '(\d)-(\d)' ; '\p{Ll}$'",
    "string": """<text> ; string() ; name() ; string(<node>) ; name(<node>) ; local-name(<node>)
        ; normalize-space(string(<node>)) ; upper-case(<string>) ; string-join(<strings>, ',')
        ; (<string> || <number>) ; substring(<string>, <number>, <number>) ; string(<number>)
        ; replace(<string>, <pattern>, '[$0$1]') ; translate(<string>, 'a1a', 'xyz')
        ; substring-after(<string>, <text>) ; string(node-name(<node>))
        ; string(namespace-uri(<node>)) ; format-number(<number>, '#,##0.0')""",
    "strings": """<string> ; <nodes>/name() ; <nodes>/string() ; (<nodes> ! <string>)
        ; sort(distinct-values(<nodes> ! string())) ; tokenize(<string>, <pattern>)
        ; (for $v in <few> return <string>) ; (<strings>, <strings>) ; data(<nodes>)
        ; sort(<nodes>/self::*/in-scope-prefixes(.)) ; array { <strings> }?*
        ; sort(map:keys(map:merge(<nodes> ! map { name(): . })))""",
}
_OPTIONS = {rule: re.split(r"\s+;\s+", options) for rule, options in _GRAMMAR.items()}
_SHALLOW = {"query": 7, "step": 5, "nodes": 3, "integer": 4, "predicate": 3, "boolean": 2}
_RECURSIVE = {"few": 2, "node": 2, "number": 2, "numbers": 1, "string": 3, "strings": 1} | _SHALLOW


def random_query(rng):
    """Nodes come back as their paths, which tells them apart."""

    def expand(rule, depth):
        options = _OPTIONS[rule][: _RECURSIVE.get(rule) if depth > 4 else None]
        return re.sub("<([a-z-]+)>", lambda inner: expand(inner[1], depth + 1), rng.choice(options))

    query = expand("query", 0)
    return f"let $v := /* return (/* ! ({query})) ! (if (. instance of node()) then path() else .)"


def _typed(name, texts):
    return [f"xs:{name}('{text}')" for text in texts.split()]


VALUES = {
    "xs:integer": ["0", "1", "2", "-1", "3", "-7", "97", "1234567", "xs:byte(5)"],
    "xs:decimal": ["0.0", "2.5", "-2.5", "0.125", "-0.5", "1234.5678", "0.000001", "99.995"],
    "xs:double": _typed("double", "0 -0 1 1.5 -2.5 1e6 1e-7 123456.789 1e300 NaN INF -INF 0.1"),
    "xs:float": _typed("float", "0 -0 0.1 2.5 -3.75 16777217 1e-10 NaN INF"),
    "xs:string": [
        *["''", "'a'", "'ab'", "' a  b '", "'AbC'", "'1'", "' 12 '", "'1e2'", "'true'", "'a:b'"],
        *["'ß𝄞é'", "'a\u2003b'", "'1_0'", "'0A'", "'P1D'", "'2024-02-29'", "'a/b c?%'", "'-'"],
    ],
    "xs:untypedAtomic": _typed("untypedAtomic", "1 2.5 x true 2024-01-01 PT1H"),
    "xs:boolean": ["true()", "false()"],
    "xs:date": _typed("date", "2024-02-29 2023-12-31-10:00 2024-01-01+14:00 1999-01-31Z"),
    "xs:time": _typed("time", "00:00:00 23:59:59.05Z 12:30:00+05:30 24:00:00 01:02:03-08:00"),
    "xs:dateTime": _typed(
        "dateTime",
        "2023-12-31T23:00:00-05:00 2024-01-01T01:00:00Z "
        "2024-03-31T12:00:00.007 1600-02-28T24:00:00",
    ),
    "xs:dayTimeDuration": _typed("dayTimeDuration", "PT0S PT5H30M -PT10H P400DT0.5S -PT1.25S"),
    "xs:yearMonthDuration": _typed("yearMonthDuration", "P0M P1M -P13M P4Y"),
    "xs:duration": _typed("duration", "P1Y2M3DT4H5M6.5S -P1M1D"),
    "xs:anyURI": _typed("anyURI", "a http://a/b/c?d#e"),
    "xs:QName": _typed("QName", "a xs:a"),
    "xs:gYear": _typed("gYear", "2024 2024Z"),
    "xs:hexBinary": _typed("hexBinary", "0a FF00"),
    "xs:base64Binary": _typed("base64Binary", "Cg=="),
    "map(*)": ["map {}", "map { 'a': 1 }", "map { 1: (2, 3) }", "map { 1.0: [map { 'a': () }] }"],
    "array(*)": ["[]", "[1, 2, 3]", "[(), ('b', 'a')]", "[[2], [1, [0]]]"],
}
_SUBTYPES = {
    "xs:numeric": ["xs:integer", "xs:decimal", "xs:double", "xs:float"],
    "xs:double": ["xs:integer", "xs:decimal", "xs:double"],
    "xs:duration": ["xs:duration", "xs:dayTimeDuration", "xs:yearMonthDuration"],
    "xs:anyAtomicType": [name for name in VALUES if name.startswith("xs:")],
    "item()": list(VALUES),
}


def random_value(rng, sequence_type):
    """Mostly of the type, and mostly of one family, so that most calls succeed."""
    item_type = sequence_type.rstrip("?*+") if sequence_type[-1] != ")" else sequence_type
    if rng.random() < 0.03:
        item_type = "item()"
    names = _SUBTYPES.get(item_type, [item_type])
    if len(names) > 4:
        names = rng.choice([_SUBTYPES["xs:numeric"], ["xs:string"], *[[rng.choice(names)]] * 2])
    most = 4 if sequence_type[-1] in "*+" else 1
    count = rng.randint(1, most) if rng.random() < 0.95 else 0
    return f"({', '.join(rng.choice(VALUES[rng.choice(names)]) for _ in range(count))})"
