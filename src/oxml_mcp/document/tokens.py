"""Patterns for XML's markup, for what expat does not tell: spelling and character offsets.

They find the right tokens in well-formed text, and take linear time on any text.
"""

import re

S = r"[ \t\r\n]"
NAME = r"""[^ \t\r\n<>&;="'/]++"""
LITERAL = r"""(?:"[^"]*+"|'[^']*+')"""
COMMENT = r"<!--.*?(?:-->|\Z)"
INSTRUCTION = r"<\?.*?(?:\?>|\Z)"
CDATA = r"<!\[CDATA\[.*?(?:\]\]>|\Z)"
TAG = r"""<[^<>"']*+(?:(?:"[^"<]*+"|'[^'<]*+')[^<>"']*+)*+>"""
REFERENCE = r"&(?!#|(?:lt|gt|amp|apos|quot);)(?P<entity>" + NAME + ");"  # none of the predefined

XML_DECLARATION = re.compile(rf"<\?xml{S}[^>]*+>")
TAG_PATTERN = re.compile(TAG)
TAG_NAME = re.compile(f"</?({NAME})")
ATTRIBUTE = re.compile(f"(?<={S})({NAME}){S}*+={S}*+({LITERAL})")
CHARACTER_REFERENCE = re.compile("&#(?:x0*+([0-9a-fA-F]{1,6})|0*+([0-9]{1,7}));")


def expand_characters(text: str) -> str:
    """Replaces character references, as happens to an entity's value when it is declared."""
    return CHARACTER_REFERENCE.sub(referenced_character, text)


def referenced_character(reference: re.Match[str]) -> str:
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return chr(code) if code <= 0x10FFFF else "\ufffd"


def declaration_name(prefix: str) -> str:
    return f"xmlns:{prefix}" if prefix else "xmlns"


def is_declaration(attribute_name: str) -> bool:
    return attribute_name == "xmlns" or attribute_name.startswith("xmlns:")
