import pytest

from oxml_mcp.document import parse
from oxml_mcp.errors import NotWellFormedError


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("", 1, 1, "empty"),
        ('{"a": 1}', 1, 1, "this is JSON"),
        ("words <a/>", 1, 1, "before the root"),
        ("\ufeff\ufeff<a/>", 1, 1, "invisible zero width no-break space (U+FEFF)"),
        ('<a\xa0b="1"/>', 1, 3, "invisible no-break space (U+00A0)"),
        ("<a>\n <b>", 2, 5, "<b>, opened at line 2, column 2,"),
        ("<a>雪🐝</b>", 1, 6, "</b> comes while <a>"),
        ("\ufeff<a></b>", 1, 4, "</b>"),
        ("<項目１>\r\n<a>\r</項目１>", 3, 1, "</項目１> comes while <a>, opened at line 2"),
        ("<a></a></a>", 1, 8, "no open element"),
        ("<a/><b/>", 1, 5, "one root"),
        ("<a>AT&T x</a>", 1, 6, "&amp;"),
        ('<a href="?a=1&b=2"/>', 1, 14, "&amp;"),
        ("<a>1 < 2</a>", 1, 6, "&lt;"),
        ("<a>]]></a>", 1, 4, "]]&gt;"),
        ("<a b=1/>", 1, 6, "quotes"),
        ("<a b/>", 1, 5, "needs a value"),
        ('<a b="1"c="2"/>', 1, 9, "space is missing"),
        ('<a b="1/><c/>', 1, 10, "closing quote"),
        ("<a><b</a>", 1, 6, 'lacks its ">"'),
        ('<a b="1" b="2"/>', 1, 10, '"b" is given twice'),
        ('<a xmlns:y="u" y:b="1" x:b="1"/>', 1, 24, 'xmlns:x="…"'),
        ("<a><!-- a -- b --></a>", 1, 11, "inside a comment"),
        ("<a><!-- x", 1, 4, "inside the comment"),
        ('<a b="&nbsp;"/>', 1, 7, "&#160;"),
        ("<a>&#0;</a>", 1, 4, "&#0;"),
        ("<a>\ud800</a>", 1, 4, "U+D800"),
        ("<\0a\0/\0>\0", 1, 2, "U+0000"),
        ("<!doctype html><a/>", 1, 1, "<!DOCTYPE"),
        ('<?xml version="2.0"?><a/>', 1, 16, '"2.0"'),
        ('<!DOCTYPE a [<!ENTITY e "&e;">]><a>&e;</a>', 1, 36, "itself"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "x">]><a b="&e;"/>', 1, 44, "&e; is external"),
        ('<?xml version="1.0" standalone="yes"?><!DOCTYPE a SYSTEM "x"><a>&e;</a>', 1, 65, "&e;"),
    ],
)
def test_the_cause_and_its_place(text, line, column, cause):
    with pytest.raises(NotWellFormedError) as raised:
        parse(text)
    assert (raised.value.line, raised.value.column) == (line, column)
    assert cause in raised.value.cause


def test_the_excerpt_is_short_and_its_caret_is_under_the_fault():
    with pytest.raises(NotWellFormedError) as raised:
        parse(f"<a>{'x' * 500}\t& {'y' * 500}</a>")
    excerpt, caret = raised.value.excerpt.split("\n")
    assert excerpt[caret.index("^")] == "&"
    assert len(excerpt) < 100
