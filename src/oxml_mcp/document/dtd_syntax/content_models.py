"""Reads the content model of an element type declaration: productions [47] to [51]."""

from __future__ import annotations

import re
from collections.abc import Callable

from oxml_mcp.document.declarations import Particle
from oxml_mcp.document.dtd_syntax.input import ENTITY_END, ENTITY_START, GAP, WORD, Declaration
from oxml_mcp.errors import LimitError

GROUP_DEPTH = 128  # reading and compiling a model recurse

_PCDATA = re.compile(f"{GAP}*+#PCDATA")
_MIXED_NAME = re.compile(rf"{GAP}*+\|{GAP}*+({WORD})")
_END_OF_TEXT_ONLY = re.compile(rf"{GAP}*+\)\*?")
_END_OF_MIXED = re.compile(rf"{GAP}*+\)\*")
_PARTICLE = re.compile(rf"{GAP}*+(?:\(|({WORD})([?*+]?))")
_AFTER_PARTICLE = re.compile(rf"{GAP}*+(?:([|,])|\)([?*+]?))")
_BRACKETS = re.compile(f"[(){ENTITY_START}{ENTITY_END}]")

CheckName = Callable[[Declaration, str], str]


def read_mixed(declaration: Declaration, check_name: CheckName) -> Particle | None:
    """The cursor is after the opening parenthesis. None if the model is not mixed content."""
    if not declaration.take(_PCDATA):
        return None
    names = [check_name(declaration, name[1]) for name in declaration.take_all(_MIXED_NAME)]
    if names:
        declaration.expect(_END_OF_MIXED, '"|" and a name, or ")*"')
    else:
        declaration.expect(_END_OF_TEXT_ONLY, '"|" and a name, or ")"')
    return Particle(tuple(map(Particle, names)), "*", is_choice=True)


def read_group(declaration: Declaration, check_name: CheckName, depth: int = 1) -> Particle:
    """The cursor is after the opening parenthesis."""
    if depth > GROUP_DEPTH:
        raise LimitError(f"A content model is nested more than {GROUP_DEPTH} deep, the limit.")
    particles, separator = [], None
    while True:
        name, occurrence = declaration.expect(_PARTICLE, 'a name or "("').groups()
        if name:
            particles.append(Particle(check_name(declaration, name), occurrence))
        else:
            particles.append(read_group(declaration, check_name, depth + 1))
        following, occurrence = declaration.expect(_AFTER_PARTICLE, '",", "|" or ")"').groups()
        if not following:
            return Particle(tuple(particles), occurrence, is_choice=separator == "|")
        if separator and following != separator:
            raise declaration.malformed('one group has both "," and "|". Add parentheses.')
        separator = following


def splits_a_group(text: str) -> bool:
    """Whether a parameter entity holds one parenthesis of a pair without the other."""
    if ENTITY_START not in text and ENTITY_END not in text:
        return False
    open_brackets = []
    for bracket in _BRACKETS.findall(text):
        if bracket in ("(", ENTITY_START):
            open_brackets.append(bracket)
        elif open_brackets and (open_brackets.pop() == "(") != (bracket == ")"):
            return True
    return False
