"""Random well-formed documents that use every kind of markup, as people write it."""

from hypothesis import strategies as st

_NAMES = st.sampled_from(["a", "b", "c", "p:a", "q:b", "é"])
_ATTRIBUTES = st.lists(
    st.sampled_from(
        [
            ' id="1"',
            "\n   n='a>\"b'",
            ' p:k = "&lt;&#10;&co;"',
            ' xml:space="preserve"',
            ' xmlns="urn:p"',
            ' xmlns=""',
            ' xmlns:p="urn:other"',
            ' xmlns:r="urn:q"',
        ]
    ),
    max_size=3,
    unique_by=lambda attribute: attribute.partition("=")[0],
).map("".join)
_SPACE = st.sampled_from([" ", "\n", "\n  ", "\r\n\t"])
_OTHER = st.sampled_from(
    [
        *("x", "1 > 0", "&amp;", "&#13;", "&co;", "&sign;", "🐝"),
        *("<![CDATA[<y> ]]>", "<!-- <c> -->", "<!---->", "<?pi <d>?>", "<?pi?>"),
    ]
)
_DOCTYPE = (
    '<!DOCTYPE r [<!-- ] --><!ENTITY co "Acme"><!ENTITY sign "<c>&co;<!--e--></c>t">'
    '<!ATTLIST b d CDATA "default">]>'
)


def _element(name, attributes, content):
    return f"<{name}{attributes}>{''.join(content)}</{name} >"


def _elements(inner):
    # Listed several times so that many elements hold no text but layout.
    content = st.lists(st.one_of(inner, inner, _SPACE, _SPACE, _SPACE, _OTHER), max_size=5)
    return st.builds(_element, _NAMES, _ATTRIBUTES, content)


_LEAVES = st.builds("<{}{}/>".format, _NAMES, _ATTRIBUTES) | st.just("<c>text</c>")

documents = st.builds(
    '{}{}\n<r xmlns:p="urn:p" xmlns:q="urn:q">{}</r>{}'.format,
    st.sampled_from(["", '<?xml version="1.0"?>\n', "<!--before-->"]),
    st.just(_DOCTYPE),
    st.lists(st.recursive(_LEAVES, _elements, max_leaves=12) | _SPACE, max_size=4).map("".join),
    st.sampled_from(["", "\n", "\n<?after x?>"]),
)


def lxml_root(text):
    from lxml import etree

    parser = etree.XMLParser(attribute_defaults=True, resolve_entities="internal", no_network=True)
    return etree.fromstring(text.encode(), parser)
