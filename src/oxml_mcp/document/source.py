"""A document's text, with its DOCTYPE read and its limits checked, ready to give to expat."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat

from oxml_mcp.document.doctype import Doctype, read_doctype, xml_version
from oxml_mcp.document.expat_input import encode, pieces
from oxml_mcp.document.external import File, Finder
from oxml_mcp.document.name_substitution import NO_SUBSTITUTION, Substitution, choose_substitution
from oxml_mcp.document.tokens import S
from oxml_mcp.errors import LimitError, NotWellFormedError, list_some, truncate
from oxml_mcp.lazy import regex
from oxml_mcp.limits import NAMESPACE_CHARACTERS, Limits

_OPENING = regex(f"\ufeff?(?:(?P<space>{S}++)(?=<\\?xml{S}))?")
# [26] VersionNum, which expat does not check
_WRONG_VERSION = regex(rf"""<\?xml{S}++version{S}*+={S}*+["'](?!1\.[0-9]++["'])""")
_LONG_NAMESPACE = regex(
    f"""xmlns(?::[^ \t\r\n=:<]++)?{S}*+={S}*+"""
    f"""(?:"[^"<]{{{NAMESPACE_CHARACTERS + 1}}}|'[^'<]{{{NAMESPACE_CHARACTERS + 1}}})"""
)
_NAMES_IN_HINT = 5


@dataclass(slots=True, eq=False, repr=False)
class Source:
    #: As given to `parse`.
    name: str | None
    text: str
    #: Past a byte order mark and any white space before the declaration.
    start: int
    doctype: Doctype
    substitution: Substitution = NO_SUBSTITUTION

    def encoded(self, *, with_defaults: bool = True) -> Iterator[bytes]:
        """The bytes for expat: the text, with its DOCTYPE rewritten and the substitution made."""
        prolog = self.prolog(with_defaults=with_defaults)
        text = self.substitution.apply_to_references(self.text)
        rest = map(encode, map(self.substitution.apply, pieces(text, self.doctype.end)))
        return chain([encode(prolog) + next(rest, b"")], rest)

    def prolog(self, *, with_defaults: bool = True, with_files: bool = True) -> str:
        """What expat gets in place of the text up to the end of the DOCTYPE."""
        if not self.doctype.dtd:
            return "\ufeff"
        doctype = self.doctype.rewritten(
            self.substitution.apply_to_references,
            with_attributes=with_defaults,
            with_files=with_files,
        )
        return self.substitution.apply(
            f"\ufeff{self.text[self.start : self.doctype.start]}{doctype}"
        )

    def with_substitution(self) -> Source:
        """For a second try, after expat has refused the text."""
        attributes = self.doctype.attributes
        defaults = (f"{each.name}={each.default}" for each in attributes if each.default)
        content = " ".join([self.text, *self.doctype.entities.values(), *defaults])
        names = "".join({each.element + each.name for each in attributes})
        substitution = choose_substitution(content, names, xml_version(self.text))
        return replace(self, substitution=substitution)

    @property
    def space_hints(self) -> list[str]:
        if not (self.start and _opening(self.text)["space"]):
            return []
        return ["White space before the XML declaration was ignored. Other parsers refuse it."]

    @property
    def hints(self) -> list[str]:
        names = self.doctype.standard_names
        if not names:
            return self.space_hints
        listed = list_some([f"&{name};" for name in names], _NAMES_IN_HINT)
        return [
            *self.space_hints,
            f"The external DTD is not read, so {listed} got the standard HTML meaning.",
        ]


def prepare(
    text: str,
    limits: Limits,
    name: str | None = None,
    resolver: Finder | None = None,
    base: File | None = None,
) -> Source:
    start = content_start(text)
    if wrong := _WRONG_VERSION.match(text, start):
        version = truncate(re.split("[\"']", text[wrong.end() : wrong.end() + 20])[0])
        cause = f'the declaration gives the version "{version}". Write version="1.0".'
        raise NotWellFormedError(cause, text, wrong.end())
    doctype = read_doctype(text, start, limits, name, resolver, base)
    if _has_long_namespace(text) or any(map(_has_long_namespace, doctype.entities.values())):
        raise LimitError(
            f"A namespace URI is longer than the limit of {NAMESPACE_CHARACTERS:,} characters."
        )
    return Source(name, text, start, doctype)


def _has_long_namespace(text: str) -> bool:
    """Such a URI covers a whole block that has no "<", which is far quicker to rule out."""
    block = NAMESPACE_CHARACTERS // 2
    starts, ends = range(0, len(text), block), range(block, len(text) + 1, block)
    return -1 in map(text.find, repeat("<"), starts, ends) and bool(_LONG_NAMESPACE.search(text))


def content_start(text: str) -> int:
    return _opening(text).end()


def refuse_leading_space(text: str) -> None:
    """For the tools that give a verdict. The reader itself accepts it, with a hint."""
    opening = _opening(text)
    if opening["space"]:
        cause = "white space comes before the XML declaration, which must be first. Remove it."
        raise NotWellFormedError(cause, text, opening.end())


def _opening(text: str) -> re.Match[str]:
    opening = _OPENING.match(text)
    assert opening  # every part is optional
    return opening
