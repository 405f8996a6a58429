import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oxml_mcp.document import parse
from oxml_mcp.errors import LimitError
from oxml_mcp.formatting.formatter import Style, checked_source, format_in_style
from oxml_mcp.limits import NATIVE, Limits
from tests.document.random_documents import documents, lxml_root

styles = st.sampled_from(["self-closing", "spaced", "expanded"])


def format_document(source, limits, indent=0, empty_elements="self-closing"):
    return format_in_style(source, limits, Style(" " * indent, empty_elements))


def formatted(text, indent=2, style="self-closing", limits=NATIVE):
    return format_document(parse(text, need_values=False).source, limits, indent, style)


def without_layout(element, keep=False):
    """The element as nested lists, with only the white space that may be layout taken out."""
    if not isinstance(element.tag, str):
        return [element.tag, element.text]
    runs = [element.text or "", *(child.tail or "" for child in element)]
    keep = (
        keep
        or not len(element)
        or element.get("{http://www.w3.org/XML/1998/namespace}space") == "preserve"
        or bool("".join(runs).strip())
        or (not runs[0] and set("".join(runs[1:-1])) == {" "})
    )
    below = [without_layout(child, keep) for child in element]
    return [element.tag, element.prefix, element.items(), element.nsmap, keep and runs, below]


@settings(max_examples=300)
@given(documents, st.integers(0, 4), styles)
def test_only_layout_changes_and_twice_equals_once(text, indent, style):
    once = formatted(text, indent, style)
    assert without_layout(lxml_root(once)) == without_layout(lxml_root(text))
    spelled = re.compile(r"&[#\w]+;|<!\[CDATA\[.*?\]\]>|<!--.*?-->|<\?.*?\?>")
    assert spelled.findall(once) == spelled.findall(text)
    assert formatted(once, indent, style) == once


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "<?xml version='1.0'?><!--c--><!DOCTYPE r SYSTEM 'r.dtd'><r><a>&x;</a></r><?p?>\n",
            "<?xml version='1.0'?>\n<!--c-->\n<!DOCTYPE r SYSTEM 'r.dtd'>\n"
            "<r>\n  <a>&x;</a>\n</r>\n<?p?>",
        ),
        ("\ufeff<r>\r\n<a\r\n x = '1'>b\r\nc</a >\r\n</r>", "<r>\n  <a x='1'>b\nc</a>\n</r>"),
        ("<r><a><!--c--></a><a> </a></r>", "<r>\n  <a><!--c--></a>\n  <a> </a>\n</r>"),
        (
            "<r><a x='\"' y = \"'\" /><a><![CDATA[><b>]]></a><a>>\n</a><a>1>2</a></r>",
            "<r>\n  <a x='\"' y=\"'\"/>\n  <a><![CDATA[><b>]]></a>\n"
            "  <a>>\n</a>\n  <a>1>2</a>\n</r>",
        ),
        ("<r>\n<!--c--></r>", "<r>\n  <!--c-->\n</r>"),
        ("<r><a/>&#10;<a/></r>", "<r><a/>&#10;<a/></r>"),
        ("<r><a/>\xa0\n<a/></r>", "<r><a/>\xa0\n<a/></r>"),
        (
            '<!DOCTYPE r [<!ATTLIST r xml:space CDATA "preserve">]><r> <a/></r>',
            '<!DOCTYPE r [<!ATTLIST r xml:space CDATA "preserve">]>\n<r> <a/></r>',
        ),
    ],
)
def test_exact_output(text, expected):
    assert formatted(text) == expected


def test_indentation_counts_against_the_output_limit():
    with pytest.raises(LimitError, match="1 KiB"):
        formatted("<r>" + "<a/>" * 10 + "</r>", 255, limits=Limits(output_bytes=1024))


@pytest.mark.parametrize("depth", [257, 50_000])
def test_depth_is_limited_without_a_tree(depth):
    def minified(depth):
        return format_document(
            checked_source("<a>" * depth + "<!---->" + "</a>" * depth, NATIVE), NATIVE
        )

    assert minified(256).count("<a>") == 256
    with pytest.raises(LimitError, match="256"):
        minified(depth)
