"""Direct constructors, which are written as XML, and string constructors.

These are read character by character. Each reader takes a place in the source, and gives the
place after what it read.
"""

from __future__ import annotations

import re
from typing import Any, TypeVar

from oxml_mcp.document.characters import SPACE, normalize_space
from oxml_mcp.document.nodes import is_reserved_binding
from oxml_mcp.errors import ExpressionError, truncate
from oxml_mcp.lazy import regex
from oxml_mcp.xpath import constructors
from oxml_mcp.xpath.parsing.builder import Builder
from oxml_mcp.xpath.parsing.lexer import scan
from oxml_mcp.xpath.parsing.literals import unescaped, with_line_feeds
from oxml_mcp.xpath.parsing.reader import Token
from oxml_mcp.xpath.syntax import Concatenation, Literal, Syntax

S = TypeVar("S", bound=Syntax)
#: A name, and the parts of a value.
_Attribute = tuple[Token, list[Syntax]]

_SPACES = regex(f"[{SPACE}]*")
_CONTENT = regex(r"(?:[^<{}]|\{\{|\}\})*+")
_TAG = regex(r"<(?:!--|[^\W\d][\w:.-]*(?:\s+[\w:.-]+=|/?>))")
_VARIABLE = regex(r"\$([^\W\d](?:[\w.-]*\w)?)")
_STRING_MARK = regex(r"`\{|\]``")
_VALUES = {q: regex(rf"(?:[^<{{}}{q}]|\{{\{{|\}}\}}|{q}{q})*+") for q in "'\""}
_TO_SPACES = str.maketrans("\t\n", "  ")


def read_direct_constructor(parser: Builder, opening: Token) -> Syntax:
    found, end = _Markup(parser).constructor(opening.start)
    parser.resume(end)
    if _TAG.match(parser.source, parser.next_token.start):
        raise parser.next_token.fails("several constructors need commas between them: (<a/>, <b/>)")
    return found


def read_string_constructor(parser: Builder, opening: Token) -> Syntax:
    markup, place = _Markup(parser), opening.start + len("``[")
    parts: list[Syntax] = []
    while mark := _STRING_MARK.search(parser.source, place):
        parts.append(Literal(with_line_feeds(parser.source[place : mark.start()])))
        if mark[0] == "]``":
            parser.resume(mark.end())
            return parser.node(constructors.Joined, opening, tuple(parts))
        inner, place = markup.enclosed(mark.end())
        parts.append(inner)
        place = markup.expect("`", place)
    raise opening.fails("this string constructor is never closed with ]``")


class _Markup:
    def __init__(self, parser: Builder) -> None:
        self._parser, self._source = parser, parser.source

    def constructor(self, start: int) -> tuple[Syntax, int]:
        self._parser.builds_nodes = True
        if self._source.startswith("<!--", start):
            text, end = self._until("-->", start + len("<!--"))
            if "--" in text or text.endswith("-"):
                raise self._fails("a comment cannot hold `--`, or end with `-`", start)
            return _placed(constructors.CommentConstructor, start, end, Literal(text)), end
        if self._source.startswith("<?", start):
            target = self._name(start + len("<?"))
            text, end = self._until("?>", target.end)
            if ":" in target.text or target.text.lower() == "xml" or text[:1] not in SPACE:
                raise self._fails(
                    "this is no processing instruction. For an XML declaration, begin with "
                    "`declare option output:omit-xml-declaration 'no';`",
                    start,
                )
            parts = Literal(target.text), Literal(text)
            return _placed(constructors.InstructionConstructor, start, end, *parts), end
        with self._parser.nested(), self._parser.own_namespaces():
            return self._element(start)

    def enclosed(self, place: int) -> tuple[Syntax, int]:
        """From just after the `{`."""
        parser = self._parser
        parser.resume(place)
        inner = Concatenation(()) if parser.next_token.text == "}" else parser.expression()
        if parser.next_token.text != "}":
            raise parser.next_token.out_of_place("`}`")
        return inner, parser.next_token.end

    def expect(self, text: str, place: int) -> int:
        if not self._source.startswith(text, place):
            raise Token(self._parser, "mark", self._source[place : place + 1], place).out_of_place(
                f"`{text}`"
            )
        return place + len(text)

    def _element(self, start: int) -> tuple[Syntax, int]:
        parser, tag = self._parser, self._name(start + 1)
        attributes, place = self._start_tag(tag.end)
        name = parser.qname(tag, parser.constructor_namespace)
        content: list[Syntax] = []
        seen = set()
        for written, parts in attributes:
            own = parser.qname(written, "")
            if (own.uri, own.local_name) in seen:
                raise written.fails("the element has two attributes of this name")
            seen.add((own.uri, own.local_name))
            value = parts[0] if len(parts) == 1 else constructors.Joined(tuple(parts))
            content.append(
                _placed(constructors.AttributeConstructor, written.start, written.end, own, value)
            )
        if self._source.startswith("/", place):
            end = self.expect("/>", place)
        else:
            end = self._end_tag(tag, self._content(tag, self.expect(">", place), content))
        fields = name, tuple(content), tuple(parser.declared.items()), parser.inherits_namespaces
        return _placed(constructors.ElementConstructor, start, end, *fields), end

    def _start_tag(self, place: int) -> tuple[list[_Attribute], int]:
        """Binds the prefixes that it declares, which also hold in the values before them."""
        parser = self._parser
        with parser.skimming():
            attributes, end = self._attributes(place)
        prefixes = set()
        for name, parts in filter(_is_declaration, attributes):
            prefix = name.text.partition(":")[2]
            if not all(isinstance(part, _Characters) for part in parts):
                raise name.fails("this URI must be written out. Compute one with `namespace p {…}`")
            uri = normalize_space("".join([part.value for part in parts]))  # type: ignore[attr-defined]
            if prefix in prefixes or is_reserved_binding(prefix, uri) or (prefix and not uri):
                raise name.fails("this declaration is repeated, empty or reserved")
            prefixes.add(prefix)
            parser.declare_on_element(prefix, uri)
        if not parser.is_skimming:
            attributes, end = self._attributes(place)
        return [
            (name, [Literal(part.value) if type(part) is _Characters else part for part in parts])
            for name, parts in attributes
            if not _is_declaration((name, parts))
        ], end

    def _attributes(self, place: int) -> tuple[list[_Attribute], int]:
        attributes = []
        while self._source[(after := self._after_spaces(place)) : after + 1] not in "/>":
            if after == place:
                raise self._fails("expected a space, `>` or `/>`", place)
            name = self._name(after)
            place = self._after_spaces(self.expect("=", self._after_spaces(name.end)))
            parts, place = self._value(place)
            attributes.append((name, parts))
        return attributes, after

    def _value(self, start: int) -> tuple[list[Syntax], int]:
        quote, place = self._source[start : start + 1], start + 1
        if quote not in _VALUES:
            raise self._fails('an attribute\'s value needs quotes, as in a="{@id}"', start)
        parts: list[Syntax] = []
        while True:
            if written := self._run_of(_VALUES[quote], place):
                text = with_line_feeds(written).translate(_TO_SPACES).replace(quote * 2, quote)
                parts.append(_Characters(self._text(text, place)))
            place += len(written)
            if self._source.startswith(quote, place):
                return parts, place + 1
            if not self._source.startswith("{", place):
                raise self._stray(place) or self._fails("this value is never closed", start)
            inner, place = self.enclosed(place + 1)
            parts.append(inner)

    def _content(self, tag: Token, place: int, parts: list[Syntax]) -> int:
        source, text, is_boundary = self._source, "", True
        while True:
            written = self._run_of(_CONTENT, place)
            text += self._text(written, place)
            is_boundary &= not written.strip(SPACE)
            place += len(written)
            if source.startswith("<![CDATA[", place):
                written, place = self._until("]]>", place + len("<![CDATA["))
                text, is_boundary = text + written, False
                continue
            if text and (self._parser.keeps_boundary_space or not is_boundary):
                parts.append(constructors.TextConstructor(Literal(text)))
            text, is_boundary = "", True
            if source.startswith("</", place):
                return place
            if source.startswith("<", place):
                part, place = self.constructor(place)
            elif source.startswith("{", place):
                part, place = self.enclosed(place + 1)
            else:
                raise self._stray(place) or tag.fails(f"<{truncate(tag.text)}> is never closed")
            parts.append(part)

    def _end_tag(self, tag: Token, place: int) -> int:
        name = self._name(place + len("</"))
        if name.text != tag.text:
            raise name.fails(f"expected </{truncate(tag.text)}>")
        return self.expect(">", self._after_spaces(name.end))

    def _name(self, place: int) -> Token:
        kind, text, start = scan(self._source, place)
        if kind != "name" or start != place or "*" in text or text.startswith("Q{"):
            advice = "`&lt;` for a `<` in text, and `element {$name} {…}` for a computed name"
            raise self._fails(f"expected an XML name. Write {advice}", place)
        return Token(self._parser, kind, text, place)

    def _text(self, written: str, place: int) -> str:
        parser = self._parser
        for match in _VARIABLE.finditer(written) if parser.dialect.is_auto else ():
            if match[1] in parser.scope:
                name = truncate(match[1])
                cause = (
                    f"write `{{${name}}}` for the variable's value, or `&#36;{name}` for this text"
                )
                raise self._fails(cause, place + match.start())
        return unescaped(written.replace("{{", "{").replace("}}", "}"), self._source, place)

    def _until(self, closer: str, start: int) -> tuple[str, int]:
        if (end := self._source.find(closer, start)) < 0:
            raise self._fails(f"this is never closed with `{closer}`", start)
        return with_line_feeds(self._source[start:end]), end + len(closer)

    def _after_spaces(self, place: int) -> int:
        return place + len(self._run_of(_SPACES, place))

    def _run_of(self, pattern: re.Pattern[str], place: int) -> str:
        return pattern.match(self._source, place)[0]  # type: ignore[index]

    def _stray(self, place: int) -> ExpressionError | None:
        mark = self._source[place : place + 1]
        escaped = "}}" if mark == "}" else "&lt;"
        return self._fails(f"write `{escaped}` for a `{mark}` here", place) if mark else None

    def _fails(self, cause: str, place: int) -> ExpressionError:
        return ExpressionError(f"{cause}.", self._source, place)


class _Characters(Literal):
    """A part of a value that is not in braces."""


def _is_declaration(attribute: _Attribute) -> bool:
    return attribute[0].text.partition(":")[0] == "xmlns"


def _placed(cls: type[S], start: int, end: int, *fields: Any) -> S:
    return cls(*fields, span=(start, end), offset=start)
