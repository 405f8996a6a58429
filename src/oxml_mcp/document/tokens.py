"""Patterns for XML's markup, for what expat does not report: lexical forms and offsets.

They find the right tokens in well-formed text, and take linear time on any text.
"""

import re

from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.lazy import regex

S = r"[ \t\r\n]"
NAME = r"""[^ \t\r\n<>&;="'/]++"""
LITERAL = r"""(?:"[^"]*+"|'[^']*+')"""
COMMENT = r"<!--.*?(?:-->|\Z)"
INSTRUCTION = r"<\?.*?(?:\?>|\Z)"
CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
TAG = r"""<[^<>"']*+(?:(?:"[^"<]*+"|'[^'<]*+')[^<>"']*+)*+>"""
REFERENCE = r"&(?!#|(?:lt|gt|amp|apos|quot);)(?P<entity>" + NAME + ");"  # none of the predefined

PREDEFINED = {"lt": "<", "gt": ">", "amp": "&", "apos": "'", "quot": '"'}

# From the start of the prolog. It only finds the DOCTYPE's end; `dtd_syntax` judges the syntax.
DOCTYPE = regex(
    f"(?:{S}++|{COMMENT}|{INSTRUCTION})*+"
    rf"""(?P<doctype><!DOCTYPE(?:[^\[>"']++|{LITERAL})*+"""
    rf"""(?:\[(?P<subset>(?:[^\]"'<]++|{COMMENT}|{INSTRUCTION}|{LITERAL}|<)*+)\]?{S}*+)?>?)""",
    re.DOTALL,
)
XML_DECLARATION = regex(rf"<\?xml{S}[^>]*+>")
TAG_PATTERN = regex(TAG)
TEXT_RUN = regex(f"(?:[^<]++|{CDATA})*+", re.DOTALL)
PREFIX_IN_VALUE = regex(r"(?<![\w.-])([\w.-]++):(?=[\w*])")  # as in xsi:type="p:Book"
TAG_NAME = regex(f"</?({NAME})")
ATTRIBUTE = regex(f"(?<={S})({NAME}){S}*+={S}*+({LITERAL})")
CHARACTER_REFERENCE = regex("&#(?:x0*+([0-9a-fA-F]{1,6})|0*+([0-9]{1,7}));")


def expand_characters(text: str) -> str:
    """Replaces character references, as happens to an entity's value when it is declared."""
    return CHARACTER_REFERENCE.sub(referenced_character, text)


def referenced_character(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return chr(code) if code <= 0x10FFFF else "\ufffd"


def allowed_character(reference: re.Match[str], xml_version: str) -> str | None:
    """None if the reference is not well-formed. XML 1.1 allows references to control characters."""
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    if code > 0x10FFFF:
        return None
    is_control = xml_version == "1.1" and 0 < code < 0x20
    return chr(code) if is_control or not FORBIDDEN.match(chr(code)) else None


def normalize_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def declaration_name(prefix: str) -> str:
    return f"xmlns:{prefix}" if prefix else "xmlns"


def is_declaration(attribute_name: str) -> bool:
    return attribute_name == "xmlns" or attribute_name.startswith("xmlns:")
