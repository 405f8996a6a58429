"""Translates the compact syntax to a tree in the XML syntax, with the lines of the original.

Annotation elements are kept for the Schematron among them. They all become children of the root.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.builder import Builder, ElementName
from oxml_mcp.document.nodes import XML_NAMESPACE, join_name
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import truncate
from oxml_mcp.limits import Limits
from oxml_mcp.validation.relaxng.compact_tokens import KEYWORDS, Token, Tokens
from oxml_mcp.validation.relaxng.source import RNG, XSD_LIBRARY

_UNPREFIXED = ("identifier", *KEYWORDS)
_NAMES = ("prefixed", *_UNPREFIXED)
_OPERATORS = {",": "group", "|": "choice", "&": "interleave"}
_REPEATS = {"?": "optional", "*": "zeroOrMore", "+": "oneOrMore"}
_ASSIGNMENTS = {"=": None, "|=": "choice", "&=": "interleave"}


class _Node(NamedTuple):
    tag: str
    offset: int
    #: None leaves one out.
    attributes: dict[str, str | None]
    content: Sequence[_Node | str]


def translate(file: File, limits: Limits) -> Document:
    tokens = Tokens(file)
    parser = _Parser(tokens)
    root = parser.schema()
    builder, names = Builder(limits), dict[str, ElementName]()
    bindings = {prefix: uri for prefix, uri in parser.namespaces.items() if prefix and uri}

    def write(node: _Node) -> None:
        if node.tag not in names:
            names[node.tag] = ElementName(node.tag, "", bindings)
        builder.open(names[node.tag])
        builder.place(*tokens.place(node.offset))
        for name, value in node.attributes.items():
            if value is not None:
                builder.attribute(name, value)
        for child in node.content:
            builder.text(child) if isinstance(child, str) else write(child)
        builder.end()

    builder.start_document()
    write(root)
    builder.end()
    builder.document.name, builder.document.text = file.name or None, file.text
    return builder.document


def _rng(kind: str, token: Token, *content: _Node | str, **attributes: str | None) -> _Node:
    return _Node(RNG + kind, token.offset, attributes, content)


class _Parser:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        #: None means `inherit`, which is also what the default namespace begins as.
        self.namespaces: dict[str, str | None] = {"": None, "xml": XML_NAMESPACE}
        self._libraries = {"xsd": XSD_LIBRARY}
        self._annotations: list[_Node] = []

    def schema(self) -> _Node:
        tokens = self._tokens
        self._declarations()
        self._annotate()
        first, second = tokens.peek(), tokens.peek(1)
        if first.kind in ("start", "div", "include", "end") or second.kind in (*_ASSIGNMENTS, "["):
            root = _rng("grammar", first, *self._components("end"))
        else:
            root = self._pattern()
            root = root if root.tag == RNG + "grammar" else _rng("group", first, root)
            tokens.expect("end", what="the end")
        return root._replace(content=[*root.content, *self._annotations])

    def _declarations(self) -> None:
        tokens, declared = self._tokens, set()
        while keyword := tokens.take("namespace", "default", "datatypes"):
            prefixes = [""] * (keyword.kind == "default")
            if prefixes:
                tokens.expect("namespace")
            if not prefixes or tokens.peek().kind != "=":
                prefixes.append(tokens.expect(*_UNPREFIXED, what="a prefix").text)
            tokens.expect("=")
            is_library = keyword.kind == "datatypes"
            uri = None if not is_library and tokens.take("inherit") else tokens.literal()
            for prefix in prefixes:
                is_reserved = prefix == "xmlns" or (prefix == "xml") != (uri == XML_NAMESPACE)
                if (is_library, prefix) in declared or (is_reserved and not is_library):
                    raise tokens.error("this prefix or namespace is taken.", keyword.offset)
                declared.add((is_library, prefix))
                if is_library:
                    self._libraries[prefix] = uri or ""
                else:
                    self.namespaces[prefix] = uri

    # Grammars

    def _components(self, end: str) -> list[_Node]:
        tokens, found = self._tokens, []
        while not tokens.take(end):
            self._annotate()
            if tokens.peek(1).kind == "[":
                self._annotations.append(self._annotation_element())
            elif token := tokens.take("div"):
                found.append(_rng("div", token, *self._braced_components()))
            elif token := tokens.take("include"):
                href, ns = tokens.literal(), self._inherited()
                overrides = self._braced_components() if tokens.peek().kind == "{" else []
                found.append(_rng("include", token, *overrides, href=href, ns=ns))
            else:
                token = tokens.expect("identifier", "start", what="a definition")
                combine = _ASSIGNMENTS[tokens.expect(*_ASSIGNMENTS).kind]
                kind, name = ("start", None) if token.kind == "start" else ("define", token.text)
                found.append(_rng(kind, token, self._pattern(), name=name, combine=combine))
        return found

    def _braced_components(self) -> list[_Node]:
        self._tokens.expect("{")
        return self._components("}")

    def _inherited(self) -> str | None:
        if not self._tokens.take("inherit"):
            return self.namespaces[""]
        self._tokens.expect("=")
        token = self._tokens.expect(*_UNPREFIXED, what="a prefix")
        return self._namespace(token, token.text)

    # Patterns

    def _pattern(self) -> _Node:
        tokens, first = self._tokens, self._tokens.peek()
        parts, operator = [self._particle()], tokens.peek().kind
        while operator in _OPERATORS and tokens.take(operator):
            parts.append(self._particle())
        if (other := tokens.peek()).kind in _OPERATORS:
            problem = f'"{operator}" and "{other.kind}" need parentheses to say which comes first.'
            raise tokens.error(problem, other.offset)
        return _rng(_OPERATORS[operator], first, *parts) if parts[1:] else parts[0]

    def _particle(self) -> _Node:
        node = self._primary()
        self._follow()
        if repeat := self._tokens.take(*_REPEATS):
            node = _rng(_REPEATS[repeat.kind], repeat, node)
            self._follow()
        return node

    def _primary(self) -> _Node:
        tokens = self._tokens
        self._annotate()
        if token := tokens.take("identifier"):
            return _rng("ref", token, name=token.text)
        if token := tokens.take("element", "attribute", "list", "mixed"):
            is_named = token.kind in ("element", "attribute")
            name_class = [self._name_class(token.kind == "attribute")] if is_named else []
            tokens.expect("{")
            return _rng(token.kind, token, *name_class, self._pattern_until("}"))
        if tokens.take("("):
            return self._pattern_until(")")
        if token := tokens.take("empty", "text", "notAllowed"):
            return _rng(token.kind, token)
        if token := tokens.take("parent"):
            return _rng("parentRef", token, name=tokens.expect("identifier", what="a name").text)
        if token := tokens.take("external"):
            return _rng("externalRef", token, href=tokens.literal(), ns=self._inherited())
        if token := tokens.take("grammar"):
            return _rng("grammar", token, *self._braced_components())
        if (token := tokens.peek()).kind == "literal":
            return _rng("value", token, tokens.literal())
        return self._datatype(tokens.expect("string", "token", "prefixed", what="a pattern"))

    def _pattern_until(self, end: str) -> _Node:
        pattern = self._pattern()
        self._tokens.expect(end)
        return pattern

    def _datatype(self, token: Token) -> _Node:
        tokens = self._tokens
        prefix, _, name = token.text.rpartition(":")
        if prefix and prefix not in self._libraries:
            raise tokens.error(f'no datatypes are declared as "{truncate(prefix)}".', token.offset)
        named = {"type": name, "datatypeLibrary": self._libraries.get(prefix, "")}
        if tokens.peek().kind == "literal":
            return _rng("value", token, tokens.literal(), ns=self.namespaces[""], **named)
        content = []
        if tokens.take("{"):
            while not tokens.take("}"):
                self._annotate()
                parameter = tokens.expect(*_UNPREFIXED, what="a parameter")
                tokens.expect("=")
                content.append(_rng("param", parameter, tokens.literal(), name=parameter.text))
        if minus := tokens.take("-"):
            content.append(_rng("except", minus, self._primary()))
        return _rng("data", token, *content, **named)

    # Names

    def _name_class(self, is_attribute: bool) -> _Node:
        first, parts = self._tokens.peek(), list[_Node]()
        while not parts or self._tokens.take("|"):
            parts.append(self._simple_name_class(is_attribute))
            self._follow()
        return _rng("choice", first, *parts) if parts[1:] else parts[0]

    def _simple_name_class(self, is_attribute: bool) -> _Node:
        tokens = self._tokens
        self._annotate()
        if tokens.take("("):
            inner = self._name_class(is_attribute)
            tokens.expect(")")
            return inner
        token = tokens.expect("*", "wildcard", *_NAMES, what="a name")
        prefix, _, local = token.text.rpartition(":")
        ns = "" if is_attribute and not prefix else self._namespace(token, prefix)
        if local != "*":
            return _rng("name", token, local, ns=ns)
        minus = tokens.take("-")
        excepted = [_rng("except", minus, self._simple_name_class(is_attribute))] if minus else []
        return (
            _rng("nsName", token, *excepted, ns=ns) if prefix else _rng("anyName", token, *excepted)
        )

    def _namespace(self, token: Token, prefix: str) -> str | None:
        if prefix not in self.namespaces:
            raise self._tokens.error(
                f'the prefix "{truncate(prefix)}" is not declared.', token.offset
            )
        return self.namespaces[prefix]

    # Annotations

    def _annotate(self) -> None:
        if token := self._tokens.take("["):
            content = self._annotation_content(token, "").content
            self._annotations += (each for each in content if isinstance(each, _Node))

    def _follow(self) -> None:
        while self._tokens.take(">>"):
            self._annotations.append(self._annotation_element())

    def _annotation_element(self) -> _Node:
        token = self._tokens.expect(*_NAMES, what='a name or "]"')
        self._tokens.expect("[")
        return self._annotation_content(token, self._annotation_name(token))

    def _annotation_content(self, token: Token, tag: str) -> _Node:
        tokens = self._tokens
        attributes: dict[str, str | None] = {}
        while tokens.peek(1).kind == "=" and (name := tokens.take(*_NAMES)):
            tokens.expect("=")
            attributes[self._annotation_name(name)] = tokens.literal()
        content: list[_Node | str] = []
        while not tokens.take("]"):
            is_text = tokens.peek().kind == "literal"
            content.append(tokens.literal() if is_text else self._annotation_element())
        return _Node(tag, token.offset, attributes, content)

    def _annotation_name(self, token: Token) -> str:
        prefix, _, local = token.text.rpartition(":")
        return join_name((prefix and self._namespace(token, prefix)) or "", local)
