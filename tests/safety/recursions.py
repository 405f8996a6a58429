"""Recursion through each construct. One that used the C stack would fail, soonest in Pyodide."""

from oxml_mcp.tools import Host, call_tool

_DEPTH = 1_200  # past Python's own limit. The case files go to 10,000.
#: Each gives the value of the call `~` again.
_THROUGH = [
    "~",
    "let $x := ~ return $x",
    "sum(for $i in 1 to 1 return ~)",
    "for $i in 1 to 1 let $x := ~ order by $x return $x",
    "for $i in 1 to 1 group by $x := ~ return $x",
    "for $i in 1 to 1 order by ~ return $n - 1",
    "for tumbling window $w in 1 start when ~ ge 0 return $n - 1",
    "1 ! ~",
    "$e/~",
    "count($e[~ ge 0]) * ($n - 1)",
    "count($e/b[~ ge 0]) * ($n - 1)",
    "if ($e/b[~ ge 0]) then $n - 1 else ()",
    "if ($e/descendant::b[~ ge 0][1]) then $n - 1 else ()",
    "if (some $i in 1 to 1 satisfies ~ ge 0) then $n - 1 else ()",
    "if ($n > 0 and ~ = ($n - 1, -1)) then $n - 1 else ()",
    "switch ($n) case 0 return 0 default return ~",
    "typeswitch ($n) case xs:string return 0 default return ~",
    "try { ~ } catch * { 0 }",
    "xs:integer(<a b='{~}'/>/@b)",
    "xs:integer(<a>{~}</a>)",
    "xs:integer(concat('', '', '', '', ~))",
    "xs:integer(``[`{~}`]``)",
    "map { 1: ~ }?1",
    "[~]?1",
    "max((0, ~))",
    "(function() { ~ })()",
    "local:f#2($n - 1, $e)",
    "local:f(?, $e)($n - 1)",
    "for-each($n, function($i) { ~ })",
    "fold-left(1, 0, function($a, $i) { ~ })",
    "fold-right(1, 0, function($i, $a) { ~ })",
    "filter($n - 1, function($i) { ~ ge 0 })",
    "for-each-pair(1, 1, function($a, $b) { ~ })",
    "sort($n - 1, (), function($i) { ~ })",
    "apply(local:f#2, [$n - 1, $e])",
    "array:for-each([1], function($i) { ~ })?1",
    "map:for-each(map { 1: 1 }, function($k, $v) { ~ })",
]


def check_recursion(limits, depth=_DEPTH):
    for body in _THROUGH:
        query = (
            "declare function local:f($n, $e) { if ($n = 0) then 0 else 1 + "
            f"({body.replace('~', 'local:f($n - 1, $e)')}) }}; local:f({depth}, /r)"
        )
        result = call_tool("xml_query", {"xml": "<r><b/></r>", "xpath": query}, Host(limits))
        assert result["content"][0]["text"] == str(depth), (body, result)


CHECKS = {"recursion through each construct": check_recursion}
