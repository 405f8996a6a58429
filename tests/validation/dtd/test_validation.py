import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import SchemaError
from oxml_mcp.validation.dtd import validate_dtd
from tests.validation.dtd.paths import by_both_paths

_ELEMENTS = "<!ELEMENT a EMPTY><!ELEMENT b EMPTY><!ELEMENT c EMPTY>"
_ANY = "<!ELEMENT r ANY>"
_STANDALONE = '<?xml version="1.0" standalone="yes"?>'


def violations(dtd, body, prolog="", **files):
    resolver = Resolver({"r.dtd": _ELEMENTS + dtd, **files}).for_validation()
    return by_both_paths(parse(f'{prolog}<!DOCTYPE r SYSTEM "r.dtd">{body}', resolver=resolver))


def attribute(declaration):
    return f"{_ANY}<!ATTLIST r {declaration}>"


_NOTATION = '<!NOTATION n SYSTEM "n"><!ENTITY u SYSTEM "u" NDATA n><!ENTITY t "text">'
_EMPTY_ENTITY = '<!ENTITY none "">'
# By the name of the constraint: a DTD, a valid body, an invalid one, and its message.
_ON_DOCUMENTS = {
    "Root Element Type": (_ANY, "<r/>", "<a/>", "the DOCTYPE says <r>"),
    "Element Valid: declared": (_ANY, "<r><a/></r>", "<r><A/></r>", 'Did you mean "a"?'),
    "Element Valid: EMPTY": (_ANY, "<r><a></a></r>", "<r><a> </a></r>", "EMPTY"),
    "Element Valid: EMPTY, comment": (_ANY, "<r/>", "<r><a><!----></a></r>", "EMPTY"),
    "Element Valid: EMPTY, CDATA": (_ANY, "<r/>", "<r><a><![CDATA[]]></a></r>", "EMPTY"),
    "Element Valid: EMPTY, entity": (
        _ANY + _EMPTY_ENTITY,
        "<r>&none;</r>",
        "<r><a>&none;</a></r>",
        "EMPTY",
    ),
    "Element Valid: order": (
        "<!ELEMENT r (a?,b+)>",
        "<r><b/><b/></r>",
        "<r><b/><a/></r>",
        "Expected <b> or </r>.",
    ),
    "Element Valid: end": (
        "<!ELEMENT r (a,(b|c))>",
        "<r><a/><c/></r>",
        "<r><a/></r>",
        "Expected <b> or <c>.",
    ),
    "Element Valid: text": (
        "<!ELEMENT r (a)>",
        "<r> <a/><?p?></r>",
        "<r><a/>\xa0</r>",
        "has the text",
    ),
    "Element Valid: CDATA": (
        "<!ELEMENT r (a)>",
        "<r><a/><!--<![CDATA[ ]]>--></r>",
        "<r><a/><![CDATA[ ]]></r>",
        "CDATA",
    ),
    "Element Valid: escaped space": (
        '<!ELEMENT r (a)><!ENTITY s "&#32;"><!ENTITY e "&#38;#32;">',
        "<r>&s;<a/></r>",
        "<r>&e;<a/></r>",
        "character reference",
    ),
    "Element Valid: mixed": (
        "<!ELEMENT r (#PCDATA|a)*>",
        "<r>x<a/>y</r>",
        "<r><b/></r>",
        "Expected text or <a>.",
    ),
    "Element Valid: text only": (
        "<!ELEMENT r (#PCDATA)>",
        "<r>x</r>",
        "<r><b/></r>",
        "Expected text.",
    ),
    "Attribute Value Type": (_ANY, "<r/>", '<r xml:lang="en"/>', '"xml:lang" is not declared'),
    "Attribute Value Type: xmlns": (
        attribute("xmlns:p CDATA #IMPLIED"),
        '<r xmlns:p="u"/>',
        '<r xmlns="u"/>',
        '"xmlns" is not declared',
    ),
    "Attribute Value Type: xmlns:xml": (
        _ANY,
        "<r/>",
        '<r xmlns:xml="http://www.w3.org/XML/1998/namespace"/>',
        '"xmlns:xml" is not',
    ),
    "Attribute Value Type: empty xmlns": (_ANY, "<r/>", '<r xmlns=""/>', '"xmlns" is not'),
    "ID": (attribute("i ID #IMPLIED"), '<r i=" s:1 "/>', '<r i="1"/>', "must be a name"),
    "ID: unique": (
        attribute("i ID #IMPLIED"),
        '<r i="x"><r i="y"/></r>',
        '<r i="x"><r i="x"/></r>',
        "already used at line 1",
    ),
    "IDREF": (
        attribute("i ID #IMPLIED f IDREFS #IMPLIED"),
        '<r f="x x"><r i="x"/></r>',
        '<r i="x" f="x y"/>',
        'ID "y"',
    ),
    "IDREF: default": (attribute('i ID #IMPLIED f IDREF "x"'), '<r i="x"/>', "<r/>", 'ID "x"'),
    "Entity Name": (
        attribute("e ENTITIES #IMPLIED") + _NOTATION,
        '<r e="u u"/>',
        '<r e="u t"/>',
        '"t" is not',
    ),
    "Name Token": (attribute("t NMTOKENS #IMPLIED"), '<r t="1 -"/>', '<r t="a&#9;b"/>', "NMTOKENS"),
    "Name Token: empty": (attribute("t NMTOKEN #IMPLIED"), '<r t="1"/>', '<r t=""/>', "NMTOKEN"),
    "Notation Attributes": (
        attribute("n NOTATION (n) #IMPLIED") + _NOTATION,
        '<r n="n"/>',
        '<r n="m"/>',
        'must be "n"',
    ),
    "Enumeration": (attribute("e (x|y) #IMPLIED"), '<r e=" y"/>', '<r e="X"/>', '"x" or "y"'),
    "Required Attribute": (attribute("k CDATA #REQUIRED"), '<r k=""/>', "<r/>", 'attribute "k"'),
    "Fixed Attribute Default": (attribute('v CDATA #FIXED "1"'), "<r/>", '<r v="1 "/>', "#FIXED"),
    "Entity Declared": (
        _ANY + _EMPTY_ENTITY,
        "<r>&none;</r>",
        "<r>&nbsp;</r>",
        "&nbsp; is not declared",
    ),
}
_ON_DTDS = {
    "Proper Declaration/PE Nesting": ('<!ENTITY % e ">"><!ELEMENT r ANY %e;', "different"),
    "Proper Group/PE Nesting": ('<!ENTITY % e "(a?"><!ELEMENT r %e;)>', "parentheses"),
    "Proper Conditional Section/PE Nesting": (
        f'<!ENTITY % e "INCLUDE["><![%e;{_ANY}]]>',
        "different",
    ),
    "Unique Element Type Declaration": (_ANY * 2, "<r> is declared twice"),
    "No Duplicate Types": ("<!ELEMENT r (#PCDATA|a|a)*>", "<a> twice"),
    "One ID per Element Type": (attribute("i ID #IMPLIED j ID #IMPLIED"), "second of type ID"),
    "ID Attribute Default": (_ANY + '<!ATTLIST a i ID "x">', "#IMPLIED or #REQUIRED"),
    "Notation Attributes": (attribute("n NOTATION (m) #IMPLIED"), 'notation "m"'),
    "One Notation Per Element Type": (
        attribute("n NOTATION (n) #IMPLIED m NOTATION (n) #IMPLIED") + _NOTATION,
        "second of type NOTATION",
    ),
    "No Notation on Empty Element": (
        f"{_ANY}{_NOTATION}<!ATTLIST a n NOTATION (n) #IMPLIED>",
        "EMPTY",
    ),
    "No Duplicate Tokens": (attribute("e (x|x) #IMPLIED"), '"x" twice'),
    "Attribute Default Value Syntactically Correct": (
        _ANY + '<!ATTLIST a e (x) "y">',
        'default "y"',
    ),
    "Entity Declared": (_ANY + "%p;", "%p; is not declared"),
    "Entity Declared: in a default": (attribute('d CDATA "&e;"') + '<!ENTITY e "">', "&e;"),
    "Notation Declared": (_ANY + '<!ENTITY u SYSTEM "u" NDATA n>', 'notation "n"'),
    "Unique Notation Name": (_ANY + '<!NOTATION n SYSTEM "n">' * 2, "twice"),
}


@pytest.mark.parametrize("constraint", _ON_DOCUMENTS)
def test_constraints_on_the_document(constraint):
    dtd, valid, invalid, message = _ON_DOCUMENTS[constraint]
    assert violations(dtd, valid) == []
    [violation] = violations(dtd, invalid)
    assert message in violation.message


@pytest.mark.parametrize("constraint", _ON_DTDS)
def test_constraints_on_the_dtd(constraint):
    dtd, message = _ON_DTDS[constraint]
    [violation] = violations("\r\n" + dtd, "<r/>")
    assert message in violation.message
    assert (violation.file, violation.line, violation.node) == ("r.dtd", 2, None)


@pytest.mark.parametrize(
    ("dtd", "valid", "invalid"),
    [
        (attribute('d CDATA "1"'), '<r d="1"/>', "<r/>"),
        (attribute("t NMTOKENS #IMPLIED"), '<r t="a\r\nb"/>', '<r t="a &#32;b"/>'),
        ("<!ELEMENT r (a)>", "<r><a/></r>", "<r> <a/></r>"),
    ],
)
def test_standalone_document_declaration(dtd, valid, invalid):
    assert violations(dtd, valid, _STANDALONE) == violations(dtd, invalid) == []
    [violation] = violations(dtd, invalid, _STANDALONE)
    assert "standalone" in violation.message


@pytest.mark.parametrize(
    "children", ["<b/><c/><c/>", "<a/><a/><b/><c/>", "<c/><b/><c/>", "<x/><b/>"]
)
def test_one_mistake_gives_one_violation(children):
    assert len(violations("<!ELEMENT r (a,b,c*)>", f"<r>{children}</r>")) == 1


def test_all_violations_come_in_order_with_their_files():
    found = violations(
        '<!ELEMENT r (a*)><!ATTLIST a i ID #IMPLIED f IDREF #IMPLIED><!ENTITY e SYSTEM "e.xml">',
        '\n<r><a f="none"/>\n<a i="x"/>&e;\n<b/></r>',
        **{"e.xml": '\n\n\n<a\ni="x"/>'},
    )
    assert [(each.file, each.line, each.column, each.path) for each in found] == [
        (None, 2, 7, "/r/a[1]/@f"),
        ("e.xml", 5, 1, "/r/a[3]/@i"),
        (None, 4, 1, "/r/b"),
    ]
    assert "line 3 of the main document" in found[1].message


def test_included_content_is_validated_where_it_lands():
    dtd = "<!ELEMENT r (a,b)><!ATTLIST r xmlns:xi CDATA #IMPLIED>"
    body = '<r xmlns:xi="http://www.w3.org/2001/XInclude"><a/><xi:include href="sub/x"/></r>'
    assert violations(dtd, body, **{"sub/x": "<b/>"}) == []
    [violation] = violations(dtd, body, **{"sub/x": '\n<b xml:base="y"/>'})
    assert (violation.file, violation.line) == ("sub/x", 2)


@pytest.mark.parametrize("prolog", ["", '<?xml version="1.0"?>', '<!DOCTYPE r SYSTEM "other.dtd">'])
def test_a_given_dtd_replaces_the_external_subset(prolog):
    dtd = File("given.dtd", '<!ELEMENT r (#PCDATA)><!ENTITY e "x"><!ATTLIST r d CDATA "1">')
    document = parse(f"{prolog}\n<r>&e;<r/></r>", resolver=Resolver().for_validation(dtd))
    assert (document.root.text, document.root.attrib) == ("x", {"d": "1"})
    assert [(each.path, each.line) for each in validate_dtd(document)] == [("/r/r", 2)]


def test_a_document_without_a_dtd_is_not_valid():
    [violation] = validate_dtd(parse("<r/>"))
    assert "no DOCTYPE" in violation.message


def test_no_verdict_without_the_whole_dtd():
    with pytest.raises(SchemaError, match=r'needs "a\.mod", "b\.mod"'):
        violations('<!ENTITY % a SYSTEM "a.mod"><!ENTITY % b SYSTEM "b.mod">%a;%b;', "<r>&e;</r>")


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ('<e id="i0"/>', 'The ID "i0" is already used at line 1.'),
        ('<e id="new" to="i1 none"/>', 'No element has the ID "none".'),
        ('<e id="two words"/>', "must be a name"),
        ('<e to="i0"/>', 'lacks the required attribute "id"'),
        ('<e id="new" to="i0">text</e>', "is declared EMPTY"),
    ],
)
def test_a_fault_after_several_batches_of_valid_elements(last, message):
    dtd = _ANY + "<!ELEMENT e EMPTY><!ATTLIST e id ID #REQUIRED to IDREFS #IMPLIED>"
    body = "".join(f'<e id="i{n}" to="i{3_999 - n}"/>' for n in range(4_000))
    (violation,) = violations(dtd, f"<r>{body}{last}</r>")
    assert message in violation.message


def test_documents_that_share_a_dtd_are_judged_apart():
    dtd = '<!ELEMENT r (r?)><!ATTLIST r n NOTATION (gif) #IMPLIED kind CDATA "plain">'
    resolver = Resolver({"r.dtd": dtd}).for_validation()

    def count(subset, body):
        text = f'<!DOCTYPE r SYSTEM "r.dtd" [{subset}]>{body}'
        return len(by_both_paths(parse(text, resolver=resolver)))

    declared = '<!NOTATION gif SYSTEM "gif">'
    assert [count("", "<r/>"), count(declared, "<r/>"), count("", "<r/>")] == [1, 0, 1]
    assert [count(declared, "<r><r/><r/></r>"), count(declared, "<r><r/></r>")] == [1, 0]


def test_an_element_that_only_an_entity_holds_gets_its_defaults():
    subset = '<!ATTLIST b kind CDATA "plain"><!ENTITY inner "&#60;b/>"><!ENTITY outer "&inner;">'
    assert parse(f"<!DOCTYPE r [{subset}]><r>&outer;</r>").root[0].attrib == {"kind": "plain"}
