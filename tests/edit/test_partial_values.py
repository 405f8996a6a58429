"""A value that is changed in part reads back exactly."""

from random import Random

from oxml_mcp.document import parse
from oxml_mcp.edit import Edit
from tests.edit.editing import edited

PIECES = ["teh", " ", "a", "&co;", "&#160;", "&amp;", "&gt;", "]", "\r\n", "&#10;", "é", "\t"]


def test_random_replacements_in_texts_and_attributes():
    for seed in range(300):
        random = Random(seed)
        attribute = "".join(random.choices(PIECES, k=8))
        text = "".join(random.choices([*PIECES, " >", "<![CDATA[teh <]]>"], k=8))
        xml = f"<!DOCTYPE r [<!ENTITY co 'A &amp; teh'>]><r a='{attribute}'>{text}.</r>"
        old, new = (
            random.choice(["teh", " ", "a", "e", "A"]),
            random.choice(["", "]]", "<x>", "b c"]),
        )
        edit = Edit("/r | /r/@a", "set", value_xpath=f"replace(., '{old}', '{new}')")
        before, after = parse(xml).root, edited(xml, edit).text
        root = parse(after).root
        assert root.text == before.text.replace(old, new), xml
        assert root.get("a") == before.get("a").replace(old, new), xml
