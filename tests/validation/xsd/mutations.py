"""Seeded changes to a document, of the kinds that people make by mistake."""

from copy import deepcopy

from lxml import etree

XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
TEXTS = [
    *("", " ", "x", "a b", "a  b", "\n a\t", "a:b", "é", "\u00a0", "0", "1", "-1", "+1", "007"),
    *("1.0", "1.", "-0.50", "1.255", "1e3", "1_0", "١", "1\u00a0", " 12 ", "256", "99999999999"),
    *("true", "True", "NaN", "INF", "-INF", "inf", "P1D", "PT1S", "0FB7", "QQ==", "en-GB"),
    *("2024-02-29", "2023-02-29", "2024-04-31", "2024-1-1", "2024-12-31Z", "2024-12-31+14:01"),
    *("12:00:00", "12:00:60", "2024-12-31T23:59:59", "2024-12-31T23:59", "2024", "--12"),
]


def mutated(text, rng):
    """The document with one change."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, encoding="utf-8")
    root = etree.fromstring(text.encode(), parser)
    elements = list(root.iter(etree.Element))
    element, other = rng.choice(elements), rng.choice(elements)
    changes = [_retext, _retext, _change_attribute, _change_attribute, _nudge, _add_child, _comment]
    if element is not root:
        changes += [_remove, _remove, _repeat, _repeat, _move, _rename, _add_tail]
    rng.choice(changes)(element, other, rng)
    return etree.tostring(root, encoding="unicode")


def _retext(element, other, rng):
    element.text = rng.choice([rng.choice(TEXTS), other.text])


def _nudge(element, other, rng):
    text = element.text or ""
    at = rng.randint(0, len(text))
    element.text = text[:at] + rng.choice(["", *"019-.:aZ _"]) + text[at + rng.randint(0, 1) :]


def _change_attribute(element, other, rng):
    name = rng.choice([*element.keys() * 3, *other.keys(), "odd", XSI + "nil", "{urn:odd}odd"])
    if name in element.attrib and rng.random() < 0.3:
        del element.attrib[name]
    else:
        element.set(name, rng.choice([rng.choice(TEXTS), other.get(name, "true")]))


def _add_child(element, other, rng):
    child = rng.choice([deepcopy(other), etree.Element("odd"), etree.Element("{urn:odd}odd")])
    element.insert(rng.randint(0, len(element)), child)


def _comment(element, other, rng):
    text, comment = element.text or "", etree.Comment("c")
    at = rng.randint(0, len(text))
    element.text, comment.tail = text[:at], text[at:]
    element.insert(0, comment)


def _remove(element, other, rng):
    element.getparent().remove(element)


def _repeat(element, other, rng):
    element.addnext(deepcopy(element))


def _move(element, other, rng):
    parent = element.getparent()
    parent.insert(rng.randrange(len(parent)), element)


def _rename(element, other, rng):
    element.tag = rng.choice([other.tag, etree.QName(element).localname + "x"])


def _add_tail(element, other, rng):
    element.tail = rng.choice(TEXTS)
