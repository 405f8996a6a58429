"""The repairs that guess: tags that do not match or are badly written, and a cut-off end."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from oxml_mcp.document.characters import NAME_PART, NAME_START
from oxml_mcp.document.tokens import S
from oxml_mcp.errors import NotWellFormedError, truncate
from oxml_mcp.inputs.repair.content import UNPARSED, Scanned
from oxml_mcp.inputs.repair.fixes import Damage, Fix

QNAME = f"[{NAME_START}][{NAME_PART}]*+(?::[{NAME_START}][{NAME_PART}]*+)?+"
HTML_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())  # noqa: SIM905

_SOUND_ATTRIBUTE = f"""{S}++{QNAME}{S}*+={S}*+(?:"[^"<]*+"|'[^'<]*+')"""
_TOKEN = re.compile(
    f"<(?:/(?P<end>{QNAME}){S}*+>"
    # An element that holds only text, and ends properly, is one token.
    f"|(?P<name>{QNAME})(?P<attributes>(?:{_SOUND_ATTRIBUTE})*+){S}*+"
    rf"(?:(?P<whole>/>|>[^<\]]*+</(?P=name)>)|(?P<start>>))"
    rf"|{UNPARSED}|(?P<broken>))|(?P<bracket>\]\]>)"
)
_AFTER_VALUE = f"(?={S}|/?>|{QNAME}=)"
_ATTRIBUTE = re.compile(
    f"(?P<space>{S}*+)(?P<name>{QNAME})(?:{S}*+={S}*+"
    f"""(?:(?P<quoted>"[^"]*+"|'[^']*+'){_AFTER_VALUE}"""
    """|(?P<unclosed>["'][^"'<>]*?)(?=/?>)"""
    r"""|(?P<bare>[^ \t\r\n"'<>]*?)(?=[ \t\r\n]|/?>)))?"""
)
_NAME = re.compile(f"<({QNAME})")
_NAMES = re.compile(f"""([^ \t\r\n=]++){S}*+={S}*+(?:"[^"]*+"|'[^']*+')""")
_TAG_END = re.compile(f"{S}*+(/?)>")
_CUT_TAG = re.compile(r"""<(?:[^<>"']++|"[^"<]*+"?|'[^'<]*+'?)*+\Z""")
_DASH = re.compile("-(?=-)")
_DECLARATION = re.compile(r"<\?xml[ \t\r\n?]", re.IGNORECASE)


@dataclass(slots=True)
class _Open:
    name: str
    prefixes: frozenset[str]
    #: Where it most likely ends if it turns out to have no end tag, as an offset in all the text.
    likely_end: int | None = None
    #: Where its first child of the same name begins, which is then really its next sibling.
    namesake: int | None = None


class Tags:
    """As `Content`, but it follows every tag."""

    def __init__(self) -> None:
        self._open: list[_Open] = []
        self._counts: Counter[str] = Counter()
        self._fixes: list[Fix] = []
        self._text = ""
        self.has_ended = False
        #: How much text came before the piece that is being scanned.
        self.base = 0

    def scan(self, text: str, start: int, limit: int, *, is_last: bool) -> Scanned:
        self._text, self._fixes = text, []
        unparsed: list[int] = []
        search, cut = _TOKEN.search, limit
        while not self.has_ended and (token := search(text, start, limit)):
            at, start = token.span()
            kind = token.lastgroup
            if kind in ("whole", "start"):
                attributes = token["attributes"]
                names = _NAMES.findall(attributes) if attributes else ()
                if len(names) > 1 and len(set(names)) < len(names):
                    start = self._broken(at, limit)
                else:
                    self._start(token["name"], names, at, start, is_empty=kind == "whole")
            elif kind == "end":
                self._end(token["end"], at, start)
            elif kind == "unparsed":
                unparsed += (at, start)
                self._fixes += unparsed_fixes(token[0], at)
            elif kind == "bracket":
                self._fixes.append(Fix(at, start, "]]&gt;", Damage.BRACKET))
            elif kind == "unfinished" or (is_last and _CUT_TAG.match(text, at)):
                cut = at
                break
            else:
                start = self._broken(at, limit)
        if self.has_ended or not is_last:
            return Scanned(start if self.has_ended else cut, unparsed, self._fixes)
        self._cut_off(cut)
        return Scanned(limit, [*unparsed, cut, limit], self._fixes)

    def _start(self, name: str, names: Iterable[str], at: int, end: int, *, is_empty: bool) -> None:
        parent = self._open[-1] if self._open else None
        prefixes = parent.prefixes if parent else frozenset(["xml", "xmlns"])
        if ":" in name or any(":" in each for each in names):
            prefixes = self._with_prefixes(prefixes, [name, *names], at + len(name) + 1)
        if parent and parent.name == name and parent.namesake is None:
            parent.namesake = self.base + at
        if not is_empty:
            self._open.append(_Open(name, prefixes, self.base + end if name in HTML_VOID else None))
            self._counts[name] += 1
        self.has_ended = not self._open

    def _with_prefixes(self, prefixes: frozenset[str], names: list[str], at: int) -> frozenset[str]:
        for prefix, colon, _ in (name.partition(":") for name in names):
            if colon and prefix not in prefixes and f"xmlns:{prefix}" not in names:
                declaration = f' xmlns:{prefix}="urn:undeclared:{prefix}"'
                self._fixes.append(Fix(at, at, declaration, Damage.PREFIX, prefix))
                prefixes |= {prefix}
        declared = [name[len("xmlns:") :] for name in names if name.startswith("xmlns:")]
        return prefixes.union(declared) if declared else prefixes

    def _end(self, name: str, at: int, end: int) -> None:
        if not self._counts[name]:
            self._fixes.append(Fix(at, end, "", Damage.STRAY_END_TAG))
            if self._open and self._open[-1].likely_end is None:  # it may be misspelt
                self._open[-1].likely_end = self.base + at
            return
        while (element := self._pop()).name != name:
            ends = [each for each in (element.likely_end, element.namesake) if each is not None]
            self._close(element, min(ends, default=self.base + at), at)
        self.has_ended = not self._open

    def _pop(self) -> _Open:
        element = self._open.pop()
        self._counts[element.name] -= 1
        return element

    def _close(self, element: _Open, offset: int, found_at: int) -> None:
        if offset < self.base:
            cause = (
                f"an element <{truncate(element.name)}> far before this place has no end tag, "
                "which one pass over a large file cannot go back to add. Add it, or split the file."
            )
            raise NotWellFormedError(cause, self._text, found_at)
        at = offset - self.base
        self._fixes.append(Fix(at, at, f"</{element.name}>", Damage.UNCLOSED, f"<{element.name}>"))

    def _cut_off(self, cut: int) -> None:
        text, names = self._text, []
        while self._open:
            element = self._pop()
            # An element that is still open may well hold one of its own name.
            if element.likely_end is None:
                names.append(element.name)
            else:
                self._close(element, element.likely_end, cut)
        closing = "".join(f"</{name}>" for name in names)
        # What was never closed may have swallowed whole records, so its size is told.
        size, subject = len(text) - cut, f"in <{names[0]}>" if names else ""
        if text.startswith("<![CDATA[", cut):
            cut, closing, subject = len(text), f"]]>{closing}", f"{size:,} characters into CDATA"
        elif size:
            subject = f"less {size:,} characters {subject}"
        if closing or size:
            self._fixes.append(Fix(cut, len(text), closing, Damage.CUT_OFF, subject))
        self.has_ended = True

    def _broken(self, at: int, limit: int) -> int:
        """Repairs what begins with this "<" as a start tag, or else as text. Gives its end."""
        text = self._text
        if name := _NAME.match(text, at, limit):
            end, fixes = name.end(), []
            names: dict[str, None] = {}
            while attribute := _ATTRIBUTE.match(text, end, limit):
                end = attribute.end()
                if attribute["name"] in names:
                    fixes.append(Fix(*attribute.span(), "", Damage.DUPLICATE, attribute["name"]))
                else:
                    names[attribute["name"]] = None
                    fixes += _attribute_fixes(attribute)
            if tag_end := _TAG_END.match(text, end, limit):
                self._start(name[1], names, at, tag_end.end(), is_empty=bool(tag_end[1]))
                self._fixes += fixes
                return tag_end.end()
        self._fixes.append(Fix(at, at + 1, "&lt;", Damage.BRACKET, text[at : at + 12].split()[0]))
        return at + 1


def unparsed_fixes(markup: str, at: int) -> list[Fix]:
    """For a comment, an instruction or a CDATA section that begins at `at`."""
    if _DECLARATION.match(markup):
        return [Fix(at, at + len(markup), "", Damage.DECLARATION)]
    if not markup.startswith("<!--") or markup.find("--", 4) == len(markup) - len("-->"):
        return []
    dashes = [at + found.end() for found in _DASH.finditer(markup, 4, len(markup) - 2)]
    return [Fix(end, end, " ", None if end > dashes[0] else Damage.COMMENT) for end in dashes]


def _attribute_fixes(attribute: re.Match[str]) -> Iterable[Fix]:
    name, (start, end) = attribute["name"], attribute.span()
    if not attribute["space"]:
        yield Fix(start, start, " ", Damage.ATTRIBUTE, name)
    if attribute["quoted"]:
        for found in re.finditer("<", attribute["quoted"]):
            at = attribute.start("quoted") + found.start()
            yield Fix(at, at + 1, "&lt;", Damage.BRACKET, name)
    elif attribute["unclosed"]:
        yield Fix(end, end, attribute["unclosed"][0], Damage.ATTRIBUTE, name)
    elif attribute["bare"] is None:
        yield Fix(end, end, '=""', Damage.ATTRIBUTE, name)
    else:
        yield Fix(attribute.start("bare"), attribute.start("bare"), '"', Damage.ATTRIBUTE, name)
        yield Fix(end, end, '"', None)
