"""A document's text, vetted so that it is safe to give to expat."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from oxml_mcp.document.doctype import Doctype, read_doctype
from oxml_mcp.document.expat_input import encode, pieces
from oxml_mcp.document.name_substitution import StandIns
from oxml_mcp.document.tokens import S
from oxml_mcp.errors import LimitError, NotWellFormedError, truncate
from oxml_mcp.limits import NAMESPACE_CHARACTERS, Limits

_OPENING = re.compile(f"\ufeff?(?:(?P<space>{S}++)(?=<\\?xml{S}))?")
# [26] VersionNum, which expat does not check
_WRONG_VERSION = re.compile(rf"""<\?xml{S}++version{S}*+={S}*+["'](?!1\.[0-9]++["'])""")
_LONG_NAMESPACE = re.compile(
    f"""xmlns(?::[^ \t\r\n=:<]++)?{S}*+={S}*+"""
    f"""(?:"[^"<]{{{NAMESPACE_CHARACTERS + 1}}}|'[^'<]{{{NAMESPACE_CHARACTERS + 1}}})"""
)
_NAMES_IN_HINT = 5


@dataclass(frozen=True)
class Source:
    text: str
    #: Past a byte order mark and any white space before the declaration.
    start: int
    doctype: Doctype
    stand_ins: StandIns

    def encoded(self, *, with_defaults: bool = True) -> Iterator[bytes]:
        """The bytes for expat: the text, with its DOCTYPE restated and stand-ins in place."""
        restated = self.doctype.restated(with_attributes=with_defaults)
        prolog = "\ufeff" + self.text[self.start : self.doctype.start] + restated
        yield encode(self.stand_ins.hide(prolog))
        for piece in pieces(self.text, self.doctype.end):
            yield encode(self.stand_ins.hide(piece))

    @property
    def space_hints(self) -> list[str]:
        if not _opening(self.text)["space"]:
            return []
        return ["White space before the XML declaration was ignored. Other parsers refuse it."]

    @property
    def hints(self) -> list[str]:
        names = self.doctype.standard_names
        if not names:
            return self.space_hints
        listed = ", ".join(f"&{name};" for name in names[:_NAMES_IN_HINT])
        more = f" and {len(names) - _NAMES_IN_HINT} more" if names[_NAMES_IN_HINT:] else ""
        return [
            *self.space_hints,
            f"The external DTD is not read, so {listed}{more} got the standard HTML meaning.",
        ]


def vet(text: str, limits: Limits, stand_ins: StandIns) -> Source:
    start = content_start(text)
    if wrong := _WRONG_VERSION.match(text, start):
        version = truncate(re.split("[\"']", text[wrong.end() : wrong.end() + 20])[0])
        cause = f'the declaration gives the version "{version}". Write version="1.0".'
        raise NotWellFormedError(cause, text, wrong.end())
    if _LONG_NAMESPACE.search(text):
        raise LimitError(
            f"A namespace URI is longer than the limit of {NAMESPACE_CHARACTERS:,} characters."
        )
    return Source(text, start, read_doctype(text, start, limits, stand_ins), stand_ins)


def content_start(text: str) -> int:
    return _opening(text).end()


def refuse_leading_space(text: str) -> None:
    """For the tools that give a verdict. The reader itself lets this slip pass, with a hint."""
    opening = _opening(text)
    if opening["space"]:
        cause = "white space comes before the XML declaration, which must be first. Remove it."
        raise NotWellFormedError(cause, text, opening.end())


def _opening(text: str) -> re.Match[str]:
    opening = _OPENING.match(text)
    assert opening  # every part is optional
    return opening
