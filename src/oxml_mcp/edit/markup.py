"""New markup: checked on its own, then written to fit the place where it lands."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from oxml_mcp.document import parse, tokens
from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.document.tokens import CDATA, COMMENT, INSTRUCTION, REFERENCE, TAG
from oxml_mcp.edit.escaping import Escaper
from oxml_mcp.edit.indentation import Indentation
from oxml_mcp.edit.naming import Naming
from oxml_mcp.edit.request import Refusal
from oxml_mcp.errors import LocatedError, NotWellFormedError, truncate
from oxml_mcp.limits import Limits

_TOKEN = re.compile(f"({COMMENT}|{INSTRUCTION}|{CDATA}|{TAG})", re.DOTALL)
_ENTITY_REFERENCE = re.compile(REFERENCE)
_PREFIX = re.compile(r"""(?<=[<\s])([^\s<>&"'/=:]++):""")
_PROLOG = re.compile(r"\s*+<(?:\?xml\s|!DOCTYPE)")
_LINE_BREAK_IN_TAG = re.compile(f"""{tokens.LITERAL}|([ \t]*+\n[ \t\n]*+)""")
_PRESERVES_SPACE = re.compile(r"""\sxml:space\s*+=\s*+["']preserve""")


class MarkupError(LocatedError):
    headline = "The markup is not well-formed"


@dataclass
class _Scope:
    """An element of the markup that is being written."""

    name: str
    bindings: Mapping[str, str]
    #: The prefixes that the markup itself declares, which stay as they are written.
    own_prefixes: frozenset[str]


class Markup:
    def __init__(self, text: str, limits: Limits, *, is_copy: bool = False) -> None:
        """A copy of nodes declares all its namespaces, and drops those that are in force anyway."""
        text = tokens.normalize_line_ends(text)
        _check_well_formed(text, limits)
        self._is_copy = is_copy
        #: Runs of text, with one piece of markup between each two.
        self._tokens = _TOKEN.split(text)
        self._depths, self._layout = _find_layout(self._tokens)
        #: Whether there is text outside its elements. If not, it can have lines of its own.
        self.has_text = 0 not in self._layout
        self.is_block = len(self._tokens) > 1 and not self.has_text
        pieces = zip(self._tokens[1::2], self._depths[1::2], strict=True)
        self.top_elements = sum(not depth and piece[1] not in "/!?" for piece, depth in pieces)
        self.is_plain_line = self.is_block and "\n" not in text
        self.depends_on_scope = is_copy or ":" in text

    def write(
        self,
        scope: Mapping[str, str],
        indentation: Indentation | None,
        naming: Naming,
        escaper: Escaper,
    ) -> str:
        """With an `indentation`, white space between tags is redone. Text always stays as it is."""
        line_end = indentation.line_end if indentation else escaper.line_end
        scopes, pieces = [_Scope("", scope, frozenset())], []
        for index, token in enumerate(self._tokens):
            if index % 2 == 0:
                if indentation and index in self._layout:
                    token = self._space(index, indentation)
                pieces.append(escaper.with_references(token).replace("\n", line_end))
            elif token.startswith("<![CDATA["):
                pieces.append(escaper.cdata(token[len("<![CDATA[") : -len("]]>")]))
            elif token[1] in "!?":
                pieces.append(escaper.verbatim(token, "A comment or an instruction"))
            elif token[1] == "/":
                pieces.append(f"</{scopes.pop().name}>")
            else:
                tag = self._start_tag(token, scopes, naming, escaper)
                if indentation and "\n" in tag and index - 1 in self._layout:
                    tag = _with_line_breaks(tag, indentation.at(self._depths[index] + 1))
                pieces.append(tag.replace("\n", line_end))
        return "".join(pieces)

    def _space(self, index: int, indentation: Indentation) -> str:
        space, depth = self._tokens[index], self._depths[index]
        if index in (0, len(self._tokens) - 1):
            return ""
        breaks = space.count("\n") or (not space and not depth)  # each top node gets a line
        if not breaks:
            return space
        closes = self._tokens[index + 1][1] == "/"
        return "\n" * breaks + indentation.at(depth - closes)

    def _start_tag(self, tag: str, scopes: list[_Scope], naming: Naming, escaper: Escaper) -> str:
        outer = scopes[-1]
        bindings, own = dict(outer.bindings), set(outer.own_prefixes)
        for attribute in tokens.ATTRIBUTE.finditer(tag):
            if tokens.is_declaration(attribute[1]):
                prefix, uri = attribute[1][len("xmlns:") :], attribute[2][1:-1]
                if self._is_copy and bindings.get(prefix, "") == uri:
                    tag = tag.replace(f" {attribute[0]}", "", 1)
                bindings[prefix] = uri
                own.add(prefix)
        declarations = []

        def qualify(name: str, *, is_attribute: bool) -> str:
            if naming.split(name)[0] in ("", "xmlns", *own):
                return name
            qualified = naming.qualify(name, bindings, is_attribute=is_attribute)
            if qualified.binding:
                bindings.update([qualified.binding])
                declarations.append(naming.declaration(qualified))
            return qualified.written

        def qualify_attribute(attribute: re.Match[str]) -> str:
            rest = escaper.with_references(attribute[0][len(attribute[1]) :])
            return qualify(attribute[1], is_attribute=True) + rest

        given = tokens.TAG_NAME.findall(tag)[0]
        name = qualify(given, is_attribute=False)
        rest = tokens.ATTRIBUTE.sub(qualify_attribute, tag[1 + len(given) :])
        if not tag.endswith("/>"):
            scopes.append(_Scope(name, bindings, frozenset(own)))
        return f"<{name}{''.join(declarations)}{rest}"


def _check_well_formed(text: str, limits: Limits) -> None:
    """The edited document could be well-formed with markup that is not, such as `</a><a>`.

    Prefixes and entities get placeholders, as their meaning depends on the place.
    """
    if _PROLOG.match(text):
        raise Refusal("Markup cannot have an XML declaration or a DOCTYPE. Leave it out.")
    prefixes = sorted(set(filter(NCNAME.fullmatch, _PREFIX.findall(text))) - {"xml", "xmlns"})
    opening = "<value" + "".join(f' xmlns:{each}="{n}"' for n, each in enumerate(prefixes)) + ">"
    plain = _ENTITY_REFERENCE.sub(lambda reference: "_" * len(reference[0]), text)
    try:
        parse(f"{opening}{plain}</value>", limits, compact=False)
    except NotWellFormedError as error:
        offset = max(error.offset - len(opening), 0)
        raise MarkupError(_cause(text, offset) or error.cause, text, offset) from None


def _cause(text: str, offset: int) -> str | None:
    """For faults of nesting, whose message from the reader would count the element around them."""
    names: list[str] = []
    for token in _TOKEN.finditer(text):
        name = tokens.TAG_NAME.match(token[0])
        if not name or token[0][1] in "!?" or token[0].endswith("/>"):
            continue
        if token[0][1] != "/":
            names.append(name[1])
        elif names and names[-1] == name[1]:
            names.pop()
        elif token.start() <= offset:
            if names:
                return f"this end tag comes while <{truncate(names[-1])}> is still open."
            return "this end tag has no start tag in the markup."
    return f"<{truncate(names[-1])}> is not closed." if names and offset >= len(text) else None


def _find_layout(parts: list[str]) -> tuple[list[int], set[int]]:
    """The depth of each token, and the indexes of the runs that are only layout."""
    depths: list[int] = []
    owners: list[int] = []  # for each token, the index of its element's start tag
    parents, open_tags = {}, [-1]
    runs: dict[int, list[str]] = {-1: []}
    for index, token in enumerate(parts):
        is_markup = index % 2
        if is_markup and token[1] == "/":
            open_tags.pop()
        depths.append(len(open_tags) - 1)
        owners.append(open_tags[-1])
        if not is_markup or token.startswith("<!["):
            runs[open_tags[-1]].append(token)
        elif token[1] not in "/!?" and not token.endswith("/>"):
            parents[index], runs[index] = open_tags[-1], []
            open_tags.append(index)
    # In an element without children, even white space is its value.
    pieces = zip(owners[1::2], parts[1::2], strict=True)
    has_children = {owner for owner, token in pieces if not token.startswith(("</", "<!["))}
    keeps_space = {-1: bool("".join(runs[-1]).strip(SPACE))}
    for index, parent in parents.items():
        keeps_space[index] = (
            keeps_space[parent]
            or index not in has_children
            or bool("".join(runs[index]).strip(SPACE))
            or bool(_PRESERVES_SPACE.search(parts[index]))
        )
    return depths, {index for index in range(0, len(parts), 2) if not keeps_space[owners[index]]}


def _with_line_breaks(tag: str, indent: str) -> str:
    return _LINE_BREAK_IN_TAG.sub(lambda match: f"\n{indent}" if match[1] else match[0], tag)
