"""The HTML and XHTML output methods."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from urllib.parse import quote
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.document.names import Names
from oxml_mcp.document.nodes import Attribute, has_text, is_element, split_name
from oxml_mcp.limits import Limits
from oxml_mcp.serialization.characters import Escape
from oxml_mcp.serialization.escaping import escape_attribute
from oxml_mcp.serialization.parameters import Parameters, SerializationError
from oxml_mcp.serialization.xml_method import XmlWriter

XHTML = "http://www.w3.org/1999/xhtml"
#: HTML5's parser knows these only without a prefix.
_UNPREFIXED = (XHTML, "http://www.w3.org/2000/svg", "http://www.w3.org/1998/Math/MathML")
_VOID = frozenset(
    words(
        "area base basefont br col command embed frame hr img input isindex keygen link meta param "
        "source track wbr"
    )
)
#: White space around these does not show. Any other element may be inline.
_BLOCKS = frozenset(
    words(
        "address article aside base blockquote body caption center col colgroup dd details dialog "
        "div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 head "
        "header hgroup hr html legend li link main menu meta nav noframes ol optgroup option p pre "
        "section style summary table tbody td tfoot th thead title tr ul"
    )
)
_FORMATTED = ("pre", "script", "style", "textarea", "title")
_BOOLEAN_ATTRIBUTES = frozenset(
    words(
        "async autofocus autoplay checked compact controls declare default defer disabled "
        "formnovalidate hidden ismap itemscope loop multiple muted nohref noresize noshade "
        "novalidate nowrap open readonly required reversed scoped seamless selected"
    )
)
#: Appendix D of the specification: each attribute that holds a URI, and the elements where it does.
_URI_ATTRIBUTES = {
    "action": "form",
    "archive": "applet object",
    "background": "body",
    "cite": "blockquote del ins q",
    "classid": "object",
    "codebase": "applet object",
    "data": "object",
    "datasrc": "button div input object select span table textarea",
    "for": "script",
    "formaction": "button input",
    "href": "a area base link",
    "icon": "command",
    "longdesc": "frame iframe img",
    "manifest": "html",
    "name": "a",
    "poster": "video",
    "profile": "head",
    "src": "audio embed frame iframe img input script source track video",
    "usemap": "img input object",
}
_NOT_PRINTABLE_ASCII = re.compile("[^ -~]+")


class XhtmlWriter(XmlWriter):
    _END_OF_VOID = " />"

    def __init__(self, parameters: Parameters, limits: Limits) -> None:
        super().__init__(parameters, limits)
        self.is_html5 = (parameters.html_version or 1) >= 5
        #: The default namespace in the output, which differs where prefixes are dropped.
        self._defaults: dict[Element, str] = {}
        self._html_names: dict[object, str] = {}

    def html_name(self, element: Element) -> str:
        """In lower case, or "" for an element that is not HTML's."""
        if (tag := element.tag) not in self._html_names:
            uri, local = split_name(tag) if isinstance(tag, str) else ("", "")
            self._html_names[tag] = local.lower() if self._is_html(uri) else ""
        return self._html_names[tag]

    def _is_html(self, uri: str) -> bool:
        return uri == XHTML or (self.is_html5 and not uri)

    def doctype(self, names: Names, root: Element) -> str:
        is_page = self.is_html5 and self.html_name(root) == "html"
        if is_page and not self.parameters.doctype_system:
            return f"<!DOCTYPE {split_name(root.tag)[1]}>"
        return (
            self.named_doctype(split_name(root.tag)[1]) if is_page else super().doctype(names, root)
        )

    def tags(
        self, names: Names, element: Element, declarations: Mapping[str, str]
    ) -> tuple[str, str]:
        name, known = names.qualified(element), self.html_name(element)
        if self.is_html5 and (declarations or element.tag[0] == "{" or self._defaults):
            name, declarations = self._without_prefix(names, element, declarations)
        start = f"<{name}{self.declarations(declarations)}" if declarations else f"<{name}"
        for key, value in element.items():
            written = names.qualified(Attribute(element, key)) if key[0] == "{" else key
            start += self._attribute(known, written, value)
        if known == "head" and self.parameters.include_content_type:
            content = f"{self.parameters.media_type}; charset={self.parameters.encoding}"
            meta = f'{name[:-4]}meta http-equiv="Content-Type" content="{self.value(content)}"'
            return f"{start}><{meta}{self._END_OF_VOID}", f"</{name}>"
        if element.text or len(element) or (known and known not in _VOID):
            return f"{start}>", f"</{name}>"
        return start + (self._END_OF_VOID if known else "/>"), ""

    def _without_prefix(
        self, names: Names, element: Element, declarations: Mapping[str, str]
    ) -> tuple[str, Mapping[str, str]]:
        (uri, local), name = split_name(element.tag), names.qualified(element)
        outer = self._defaults.pop(element, "")
        kept = {p: u for p, u in declarations.items() if p and u not in _UNPREFIXED}
        name = local if uri in _UNPREFIXED else name
        default = uri if name == local else declarations.get("", outer)
        if default != outer:
            kept = {"": default, **kept}
        for key in element.attrib:
            if (its_uri := split_name(key)[0]) in _UNPREFIXED:
                kept[names.qualified(Attribute(element, key)).partition(":")[0]] = its_uri
        if default:
            self._defaults.update(dict.fromkeys(filter(is_element, element), default))
        return name, kept

    def _attribute(self, element: str, name: str, value: str) -> str:
        holds_uri = element and element in _URI_ATTRIBUTES.get(name.lower(), "").split()
        if holds_uri and self.parameters.escape_uri_attributes:
            value = unicodedata.normalize("NFC", value)
            value = _NOT_PRINTABLE_ASCII.sub(lambda run: quote(run[0]), value)
            return f' {name}="{escape_attribute(value).replace("&quot;", "&#34;")}"'
        return f' {name}="{self.value(value)}"'

    def children(self, element: Element) -> Iterator[Element]:
        if self.html_name(element) != "head" or not self.parameters.include_content_type:
            return iter(element[:])
        return (child for child in element if not self._declares_encoding(child))

    def _declares_encoding(self, element: Element) -> bool:
        attributes = {name.lower(): value for name, value in element.items()}
        equivalent = attributes.get("http-equiv", "").strip(SPACE).lower()
        is_declaration = equivalent == "content-type" or "charset" in attributes
        is_followed_by_text = (element.tail or "").strip(SPACE)  # which would be lost with it
        return is_declaration and not is_followed_by_text and self.html_name(element) == "meta"

    def layout(self, element: Element) -> tuple[bool, bool]:
        name, suppressed = self.html_name(element), self.parameters.suppress_indentation
        if (
            name not in _BLOCKS
            or name in _FORMATTED
            or not suppressed.isdisjoint((element.tag, name))
        ):
            return False, False
        are_blocks = name == "head" or _BLOCKS.issuperset(map(self.html_name, element))
        return True, are_blocks and not has_text(element)


class HtmlWriter(XhtmlWriter):
    _END_OF_VOID = ">"

    def __init__(self, parameters: Parameters, limits: Limits) -> None:
        super().__init__(parameters, limits)
        asked = parameters.html_version or parameters.version or 5
        if not re.fullmatch(r"[1-4](\.\d+)?|5(\.0+)?", str(asked)):
            raise SerializationError("SESU0013", f"there is no HTML {asked}")
        self.is_html5 = float(asked) == 5
        self.value = self.characters.writer(_escape_html_attribute)
        self._raw = self.characters.writer(None)
        if 4 <= float(asked) < 5 and not parameters.is_xslt1:
            self.text = _without_controls(self.text)

    def _is_html(self, uri: str) -> bool:
        return uri in ("", XHTML)

    def prolog(self) -> str:
        return ""

    def doctype(self, names: Names, root: Element) -> str:
        parameters = self.parameters
        is_asked = not parameters.is_xslt1 or parameters.html_version or parameters.version
        is_implied = is_asked and self.is_html5 and self.html_name(root) == "html"
        has_identifier = parameters.doctype_system or parameters.doctype_public
        return self.named_doctype("html") if is_implied or has_identifier else ""

    def _attribute(self, element: str, name: str, value: str) -> str:
        if element and value.lower() == name.lower() in _BOOLEAN_ATTRIBUTES:
            return f" {name}"
        return super()._attribute(element, name, value)

    def pi(self, content: str) -> str:
        if ">" in content:
            raise SerializationError("SERE0015", "in HTML, an instruction cannot hold `>`")
        return f"<?{content}>"

    def text_writer(self, element: Element) -> Escape:
        if name := self.html_name(element):
            return self._raw if name in ("script", "style") else self.text
        return super().text_writer(element)


def _escape_html_attribute(value: str) -> str:
    escaped = escape_attribute(value)
    return escaped.replace("&amp;{", "&{").replace("&lt;", "<") if "&" in escaped else escaped


def _without_controls(write: Escape) -> Escape:
    def checked(text: str) -> str:
        if control := re.search("[\x7f-\x9f]", text):
            raise SerializationError("SERE0014", f"HTML 4 has no U+{ord(control[0]):04X}")
        return write(text)

    return checked
