import pytest

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import ArgumentError, NotWellFormedError, UnavailableEntityError
from oxml_mcp.store import MemoryStore

URL = "http://example.org/v1/book.dtd"
PUBLIC = "-//Example//DTD Book//EN"


def catalog(entries, attributes=""):
    namespace = "urn:oasis:names:tc:entity:xmlns:xml:catalog"
    return f'<catalog xmlns="{namespace}" {attributes}>{entries}</catalog>'


def found(location, supplied=(), listed=None, base="docs/a.xml", kind="dtd"):
    """The name of the file that the reference leads to."""
    supplied = supplied if isinstance(supplied, dict) else dict.fromkeys(supplied, "")
    listed = listed if isinstance(listed, dict) else dict.fromkeys(listed or (), "")
    resolver = Resolver(supplied, MemoryStore({"docs/a.xml": "", **listed}))
    file = resolver.find(Reference(location, resolver.base(base), kind, PUBLIC))
    return file and file.name


@pytest.mark.parametrize(
    ("location", "keys", "name"),
    [
        ("book.dtd", ["book.dtd", "x/book.dtd"], "book.dtd"),
        ("./a%20b.dtd", ["a b.dtd"], "a b.dtd"),
        ("..\\dtd\\book.dtd", ["../dtd/book.dtd"], "../dtd/book.dtd"),
        (URL, [URL, "book.dtd"], URL),
        (URL, [PUBLIC], PUBLIC),
        (URL, ["dtd/book.dtd"], "dtd/book.dtd"),
        (URL, ["v1/book.dtd", "v2/book.dtd"], "v1/book.dtd"),
        (URL, ["x/book.dtd", "y/book.dtd"], None),
        ("book.dtd", ["notebook.dtd"], None),
    ],
)
def test_supplied_texts(location, keys, name):
    assert found(location, keys, base=None) == name


@pytest.mark.parametrize(
    ("location", "kind", "name"),
    [
        ("../book.dtd", "dtd", "book.dtd"),
        ("book.dtd", "dtd", None),
        ("../../book.dtd", "dtd", None),
        (URL, "dtd", "book.dtd"),
        (URL, "entity", None),
        ("/book.dtd", "xinclude", None),
    ],
)
def test_listed_files(location, kind, name):
    assert found(location, listed=["book.dtd"], kind=kind) == name


@pytest.mark.parametrize("base", [None, "docs/unlisted.xml"])
@pytest.mark.parametrize("location", ["book.dtd", "../book.dtd", URL])
def test_only_a_listed_file_reaches_a_listed_file(base, location):
    mapping = catalog(f'<public publicId="{PUBLIC}" uri="book.dtd"/>')
    listed = {"book.dtd": "", "catalog.xml": mapping}
    supplied = {"inline.xml": mapping, "named.xml": File("catalog.xml", mapping, listed=True)}
    assert found(location, supplied, listed, base) is None


def test_a_supplied_catalog_reaches_no_listed_file():
    supplied = {"c.xml": catalog(f'<public publicId="{PUBLIC}" uri="other.dtd"/>')}
    assert found(URL, supplied, ["other.dtd"]) is None


_CUSTOMIZABLE = {
    "book.dtd": """<!ENTITY % m SYSTEM "module.mod">%m;
        <!ENTITY % hook "">%hook;<!ENTITY % id "'module.mod'"><!ENTITY by-id SYSTEM %id;>
        <!ENTITY % part ""><!ENTITY % composed "%part;">%composed;""",
    "module.mod": '<!ENTITY own SYSTEM "own.xml">',
    "own.xml": "own",
    "private.xml": "private",
}


def _inline_with_listed_dtd(subset, entity):
    dtd = File("book.dtd", _CUSTOMIZABLE["book.dtd"], listed=True)
    resolver = Resolver({"book.dtd": dtd}, MemoryStore(_CUSTOMIZABLE))
    return parse(f'<!DOCTYPE r SYSTEM "book.dtd" [{subset}]><r>&{entity};</r>', resolver=resolver)


def test_a_listed_dtd_that_the_caller_names_finds_its_own_modules():
    assert _inline_with_listed_dtd("", "own").root.text == "own"


@pytest.mark.parametrize(
    ("subset", "entity"),
    [
        ('<!ENTITY e SYSTEM "private.xml">', "e"),
        ("<!ENTITY % hook \"<!ENTITY e SYSTEM 'private.xml'>\">", "e"),
        ("<!ENTITY % part \"<!ENTITY e SYSTEM 'private.xml'>\">", "e"),
        ("<!ENTITY % id \"'private.xml'\">", "by-id"),
    ],
)
def test_inline_text_gains_no_reach_through_a_listed_dtd(subset, entity):
    with pytest.raises(UnavailableEntityError, match=r"private\.xml"):
        _inline_with_listed_dtd(subset, entity)


@pytest.mark.parametrize(
    ("entries", "name"),
    [
        (f'<public publicId=" {PUBLIC}" uri="a.dtd"/>', "dtd/a.dtd"),
        (
            f'<public publicId="{PUBLIC}" uri="a.dtd"/><system systemId="{URL}" uri="b.dtd"/>',
            "dtd/b.dtd",
        ),
        (f'<uri name="{URL}" uri="../dtd/a.dtd"/>', "dtd/a.dtd"),
        (f'<group prefer="system"><public publicId="{PUBLIC}" uri="a.dtd"/></group>', None),
        (
            f'<group xml:base="v1/"><system systemId="{URL}" uri="book.dtd"/></group>',
            "dtd/v1/book.dtd",
        ),
        (
            '<rewriteSystem systemIdStartString="http://example.org/" rewritePrefix="./"/>',
            "dtd/v1/book.dtd",
        ),
        (
            '<rewriteURI uriStartString="http://example.org/v1" rewritePrefix="v1"/>',
            "dtd/v1/book.dtd",
        ),
        ('<systemSuffix systemIdSuffix="/book.dtd" uri="b.dtd"/>', "dtd/b.dtd"),
        ('<delegatePublic publicIdStartString="-//Example" catalog="v1/next.xml"/>', "dtd/b.dtd"),
        ('<delegatePublic publicIdStartString="-//Other" catalog="v1/next.xml"/>', None),
        ('<nextCatalog catalog="catalog.xml"/><nextCatalog catalog="v1/next.xml"/>', "dtd/b.dtd"),
        (f'<system systemId="{URL}" uri="../../outside.dtd"/>', None),
        ("<unclosed>", None),
    ],
)
def test_catalog_entries(entries, name):
    listed = {
        **dict.fromkeys(["dtd/a.dtd", "dtd/b.dtd", "dtd/v1/book.dtd"], ""),
        "dtd/catalog.xml": catalog(entries),
        "dtd/v1/next.xml": catalog(f'<public publicId="{PUBLIC}" uri="../b.dtd"/>'),
    }
    assert found(URL, listed=listed) == name


def test_the_nearest_catalog_wins():
    mapping = catalog(f'<public publicId="{PUBLIC}" uri="x.dtd"/>')
    listed = {
        f"{folder}/{name}": mapping for folder in ("a", "docs") for name in ("catalog.xml", "x.dtd")
    }
    assert found(URL, listed=listed) == "docs/x.dtd"


def test_a_supplied_catalog_may_have_any_name_and_its_faults_are_named():
    mapping = catalog(f'<public publicId="{PUBLIC}" uri="x.dtd"/>')
    assert found(URL, {"map": mapping, "x.dtd": ""}, base=None) == "x.dtd"
    with pytest.raises(NotWellFormedError, match="of map"):
        found(URL, {"map": catalog("<a>")}, base=None)


def test_one_supplied_text_does_not_stand_for_two_files():
    text = '<!DOCTYPE r [<!ENTITY a SYSTEM "a/x.xml"><!ENTITY b SYSTEM "b/x.xml">]><r>&a;{}</r>'
    resolver = Resolver({"x.xml": "x"})
    assert parse(text.format("&a;"), resolver=resolver).root.text == "xx"
    with pytest.raises(ArgumentError, match=r'"a/x\.xml" and "b/x\.xml"'):
        parse(text.format("&b;"), resolver=resolver)
