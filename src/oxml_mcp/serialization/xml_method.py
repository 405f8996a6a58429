"""The XML output method, which the HTML and XHTML methods refine."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from oxml_mcp.document.names import Names
from oxml_mcp.document.nodes import COMMENT, XML_SPACE, Attribute, has_text
from oxml_mcp.document.tokens import declaration_name
from oxml_mcp.limits import Limits, check_output_size
from oxml_mcp.serialization.characters import UNESCAPED, Characters, Escape, unless_unescaped
from oxml_mcp.serialization.escaping import escape_attribute, escape_text
from oxml_mcp.serialization.parameters import Parameters, SerializationError

_INDENT = "  "
_DEEPEST_INDENT = 2 * 64  # so that the white space of a deep tree does not grow quadratically


class XmlWriter:
    def __init__(self, parameters: Parameters, limits: Limits) -> None:
        self.parameters, self._limits = parameters, limits
        self.characters = Characters(parameters, limits)
        self.text = self.characters.writer(escape_text)
        self.value = self.characters.writer(escape_attribute)
        self.pieces: list[str] = []
        self._size = 0

    def add(self, piece: str) -> None:
        self._size += len(piece)
        if self._size > self._limits.output_bytes:
            check_output_size(self._size, self._limits)
        self.pieces.append(piece)

    def take(self) -> str:
        """What has been added, after which the writer is as new."""
        pieces, self.pieces, self._size = self.pieces, [], 0
        return "".join(pieces)

    def add_text(self, text: str, write: Escape) -> None:
        self.add(unless_unescaped(write, text) if UNESCAPED in text else write(text))

    def add_tree(self, names: Names, top: Element, declarations: Mapping[str, str]) -> None:
        """An element, comment or instruction. It is a loop, since a built tree can be deep."""
        # Of each open element: the children to come, what ends it, the text after that, how its
        # text is written, the line break before each child, and the margin that children inherit.
        outer: list[tuple[Iterator[Element], str, str | None, Escape, str, str]] = []
        siblings, write, line_break = iter((top,)), self.text, ""
        margin = "\n" if self.parameters.indent else ""
        add, tags, text_writer = self.add, self.tags, self.text_writer
        # Each turn adds one piece: some markup, and the text that follows it.
        while True:
            text: str | None
            if (node := next(siblings, None)) is None:
                if not outer:
                    return
                siblings, markup, text, write, line_break, margin = outer.pop()
            elif not isinstance(node.tag, str):
                data, text = node.text or "", node.tail if outer and not line_break else None
                markup = line_break + (f"<!--{data}-->" if node.tag is COMMENT else self.pi(data))
            else:
                text = node.tail if outer and not line_break else None
                start, end = tags(names, node, names.declared(node) if outer else declarations)
                if len(node):
                    inner, breaks = self._margin(node, margin) if margin else ("", False)
                    end = margin + end if breaks else end
                    outer.append((siblings, end, text, write, line_break, margin))
                    markup, text = line_break + start, None if breaks else node.text
                    siblings, write = self.children(node), text_writer(node)
                    line_break, margin = inner if breaks else "", inner
                else:
                    if own := node.text or "":
                        escape = text_writer(node)
                        own = unless_unescaped(escape, own) if UNESCAPED in own else escape(own)
                    markup = f"{line_break}{start}{own}{end}"
            if text:
                markup += unless_unescaped(write, text) if UNESCAPED in text else write(text)
            add(markup)

    def prolog(self) -> str:
        parameters = self.parameters
        version = parameters.version or "1.0"
        if parameters.undeclare_prefixes and version == "1.0":
            raise SerializationError("SEPM0010", "`undeclare-prefixes` needs XML 1.1")
        if parameters.omit_xml_declaration:
            is_needed = version == "1.1" and parameters.doctype_system
            if (is_needed or parameters.standalone is not None) and not parameters.is_xslt1:
                raise SerializationError("SEPM0009", "these parameters need the XML declaration")
            return ""
        if version not in ("1.0", "1.1"):
            raise SerializationError("SESU0013", f"there is no XML {version}")
        standalone = {None: "", True: ' standalone="yes"', False: ' standalone="no"'}
        return (
            f'<?xml version="{version}" encoding="{parameters.encoding}"'
            f"{standalone[parameters.standalone]}?>"
        )

    def doctype(self, names: Names, root: Element) -> str:
        return self.named_doctype(names.qualified(root)) if self.parameters.doctype_system else ""

    def named_doctype(self, name: str) -> str:
        public, system = self.parameters.doctype_public, self.parameters.doctype_system
        identifiers = f' PUBLIC "{public}"' if public else " SYSTEM" if system else ""
        if system:
            identifiers += f" '{system}'" if '"' in system else f' "{system}"'
        return f"<!DOCTYPE {name}{identifiers}>"

    def tags(
        self, names: Names, element: Element, declarations: Mapping[str, str]
    ) -> tuple[str, str]:
        """What goes before an element's content, and what after."""
        name = names.qualified(element)
        start = f"<{name}{self.declarations(declarations)}" if declarations else f"<{name}"
        for key, value in element.items():
            written = names.qualified(Attribute(element, key)) if key[0] == "{" else key
            start += f' {written}="{self.value(value)}"'
        return (f"{start}>", f"</{name}>") if element.text or len(element) else (f"{start}/>", "")

    def declarations(self, declarations: Mapping[str, str]) -> str:
        write = self.characters.with_references
        return "".join(
            f' {declaration_name(prefix)}="{write(escape_attribute(uri))}"'
            for prefix, uri in declarations.items()
            if uri or not prefix or self.parameters.undeclare_prefixes
        )

    def pi(self, content: str) -> str:
        return f"<?{content}?>"

    def children(self, element: Element) -> Iterator[Element]:
        return iter(element[:])  # to iterate over an element ends in an exception, which is slow

    def text_writer(self, element: Element) -> Escape:
        is_cdata = element.tag in self.parameters.cdata_section_elements
        return self.characters.cdata if is_cdata else self.text

    def layout(self, element: Element) -> tuple[bool, bool]:
        """Whether white space may be added anywhere inside, and whether between its children."""
        is_free = element.tag not in self.parameters.suppress_indentation and not has_text(element)
        return is_free, is_free

    def _margin(self, element: Element, margin: str) -> tuple[str, bool]:
        below, between = self.layout(element)
        if not below or element.get(XML_SPACE) == "preserve":
            return "", False
        return margin + _INDENT * (len(margin) < _DEEPEST_INDENT), between
