import os
import random
from xml.parsers import expat

import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.errors import LimitError, NotWellFormedError, UnavailableEntityError
from oxml_mcp.lru import Lru

ROUNDS = int(os.environ.get("OXML_ROUNDS", "1"))


def read(dtd, body="<r/>", subset="", **files):
    text = f'<!DOCTYPE r SYSTEM "r.dtd" [{subset}]>{body}'
    return parse(text, resolver=Resolver({"r.dtd": dtd, **files}))


@pytest.mark.parametrize(
    ("dtd", "value"),
    [
        ("<!ENTITY % d \"'x'\"><!ATTLIST r a CDATA %d;>", "x"),
        ('<!ENTITY % n "a"><!ATTLIST r%n;CDATA "%n;">', "%n;"),
        ('<!ENTITY % p "x"><!ENTITY e "%p;y"><!ATTLIST r a CDATA "&e;">', "xy"),
        ('<![IGNORE[<![INCLUDE[ " ]]><!ATTLIST r a CDATA "no">]]><!ATTLIST r a CDATA "x">', "x"),
        ('<!ENTITY % on "INCLUDE"><![ %on; [<!ATTLIST r a CDATA "x">]]>', "x"),
        ('\ufeff<?xml encoding="UTF-16"?>\r\n<!ATTLIST r a CDATA "x\r\ny&#13;">', "x y\r"),
        ('<!ATTLIST r a NMTOKENS " x  y "><!ATTLIST r a CDATA "second">', "x y"),
        ('<!ENTITY % m SYSTEM "m">%m;', "module"),
    ],
)
def test_defaults_from_the_external_subset(dtd, value):
    assert read(dtd, m='<!ATTLIST r a CDATA "module">').root.attrib == {"a": value}


def test_the_internal_subset_overrides_the_external_one():
    dtd = '<!ENTITY % draft "IGNORE"><![%draft;[<!ENTITY e "draft">]]><!ENTITY e "final">'
    assert read(dtd, "<r>&e;</r>").root.text == "final"
    assert read(dtd, "<r>&e;</r>", '<!ENTITY % draft "INCLUDE">').root.text == "draft"


def test_the_external_subset_may_need_the_internal_one():
    subset = '<!ENTITY % type "CDATA"><!ENTITY e "x">'
    assert read('<!ATTLIST r a %type; "1">', subset=subset).root.get("a") == "1"
    assert read('<!ENTITY e "y"><!ATTLIST r a CDATA "&e;">', subset=subset).root.get("a") == "x"
    assert read('<!ENTITY e "y">', "<r>&e;</r>", subset).root.text == "x"


def test_ids_and_namespaces_come_from_the_dtd():
    document = read('<!ATTLIST r xmlns CDATA #FIXED "urn:r" key ID #IMPLIED>', '<r key=" k"/>')
    assert (document.root.tag, document.ids) == ("{urn:r}r", {"k": document.root})


@pytest.mark.parametrize(
    ("dtd", "line", "column", "cause"),
    [
        ("<!ELEMENT r (a,b|c)>", 1, 18, "both"),
        ("\r\n<!ELEMENT r (#PCDATA|a)>", 2, 23, '")*"'),
        ("<!ELEMENT r - - (a)>", 1, 13, 'where it has "-"'),
        ("<!ATTLIST r a STRING #IMPLIED>", 1, 15, "attribute type"),
        ("<!ATTLIST r a CDATA>", 1, 20, "#REQUIRED"),
        ('<!ATTLIST r a CDATA "<">', 1, 24, "&lt;"),
        ('<!ENTITY e "a & b">', 1, 19, '"&"'),
        ("<!ELEMENT r (%missing;)>", 1, 14, "%missing; is not declared"),
        ("<![INCLUDE[ <!ELEMENT r ANY>", 1, 1, '"]]>"'),
        ("<!ELEMENT r ANY>]]>", 1, 17, "no conditional section"),
        ('<!ENTITY % p "<!ELEMENT r">\n%p; ANY>', 2, 1, 'no closing ">"'),
        ('<!ENTITY % p "&#37;p;">%p;', 1, 24, "%p; refers to itself"),
        ('<!ENTITY % p SYSTEM "r.dtd">%p;', 1, 29, "%p; refers to itself"),
        ('<?xml version="1.0"?>', 1, 1, "must give the encoding"),
        ("<html>Not found</html>", 1, 1, "A DTD holds"),
        ("<!-- \x01 -->", 1, 6, "U+0001"),
    ],
)
def test_a_fault_names_its_file_and_place(dtd, line, column, cause):
    with pytest.raises(NotWellFormedError) as raised:
        read(dtd)
    assert (raised.value.file, raised.value.line, raised.value.column) == ("r.dtd", line, column)
    assert cause in raised.value.cause


def test_every_missing_module_is_listed_and_nothing_after_it_is_used():
    dtd = """<!ATTLIST r before CDATA "1"><!ENTITY % a SYSTEM "a.mod">%a;<!ENTITY e "late">
        <!ATTLIST r after CDATA "2"><!ENTITY % b SYSTEM "b.mod">%b;<!ELEMENT r (%from.a;)>"""
    document = read(dtd)
    assert [each.location for each in document.unread] == ["a.mod", "b.mod"]
    assert document.root.attrib == {"before": "1"}
    with pytest.raises(UnavailableEntityError, match=r"a\.mod"):
        read(dtd, "<r>&e;</r>")


def test_documents_share_a_dtd_until_one_of_its_files_changes():
    cache = Lru(10**6)

    def read_with(module, doctype):
        files = {"r.dtd": '<!ENTITY % m SYSTEM "m">%m;', "m": f'<!ATTLIST r a CDATA "{module}">'}
        return parse(f"{doctype}<r/>", resolver=Resolver(files, cache=cache))

    first = read_with("1", '<!DOCTYPE r SYSTEM "r.dtd">').source.doctype.dtd
    second = read_with(
        "1", '<!--c--><!DOCTYPE s SYSTEM "./r.dtd" [<!ENTITY e "">]>'
    ).source.doctype.dtd
    assert (second.root, len(second.lookups)) == ("s", 2)
    assert second.attributes is first.attributes
    assert read_with("2", '<!DOCTYPE r SYSTEM "r.dtd">').root.get("a") == "2"
    own = '<!DOCTYPE r SYSTEM "r.dtd" [<!ATTLIST r a CDATA "3">]>'
    assert read_with("2", own).root.get("a") == "3"


def test_a_complete_dtd_gives_no_html_meaning():
    with pytest.raises(UnavailableEntityError, match="&nbsp; is not declared in the DTD"):
        read("", "<r>&nbsp;</r>")


def test_groups_may_nest_128_deep():
    read(f"<!ELEMENT r {'(' * 128}a{')' * 128}>")
    with pytest.raises(LimitError, match="128"):
        read(f"<!ELEMENT r {'(' * 129}a{')' * 129}>")


_DECLARATIONS = [
    "<!ELEMENT r (a,(b|c:d)*,e?)+>",
    "<!ELEMENT a (#PCDATA|b)*>",
    "<!ELEMENT b EMPTY>",
    "<!ATTLIST r a CDATA #FIXED 'x&#65;&amp;' b (x|1) \"1\" c NOTATION (n) #IMPLIED d ID #IMPLIED>",
    "<!ENTITY e 'v&#38;#60;&f;'>",
    '<!ENTITY f PUBLIC "-//p" "f" NDATA n>',
    "<!ENTITY % p '<!ATTLIST r z NMTOKENS \" q  q\">'>%p;",
    '<!NOTATION n PUBLIC "n">',
    "<!NOTATION m SYSTEM 'm'>",
    "<!-- c - c --><?p d?>",
]


def _by_expat(text):
    found = []
    parser = expat.ParserCreate(namespace_separator=" ")
    parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    parser.StartElementHandler = lambda _, attributes: found.append(attributes)
    parser.SkippedEntityHandler = lambda *_: found.append("skipped")
    try:
        parser.Parse(text, True)
    except expat.ExpatError:
        return None
    return found[0]


def test_mutated_internal_subsets_are_read_as_expat_reads_them():
    generator, verdicts = random.Random(1), set()
    for _ in range(2_000 * ROUNDS):
        text = f"<!DOCTYPE r [{''.join(generator.sample(_DECLARATIONS, 3))}]>"
        place = generator.randrange(len("<!DOCTYPE"), len(text))
        piece = generator.choice(["", "", " ", *"<>!-?[]()|,*+#%&;'\"x1"])
        text = text[:place] + piece + text[place + generator.randrange(2) :] + "<r/>"
        expected = _by_expat(text)
        # After an undeclared parameter entity, expat stops checking and recording declarations.
        if expected == "skipped":
            continue
        try:
            actual = parse(text).root.attrib
        except UnavailableEntityError:  # expat judges a default before it has seen the whole subset
            continue
        except NotWellFormedError:
            actual = None
        assert actual == expected, text
        verdicts.add(actual is None)
    assert verdicts == {True, False}
