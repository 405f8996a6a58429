"""Matches an element's children to its content model, and carries on after a fault.

A child that does not fit is taken either as out of place or as following something missing,
whichever lets the next child fit, so that one mistake makes one violation.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import format_list
from oxml_mcp.validation.particles import State, Term
from oxml_mcp.validation.xsd.assessment.findings import Findings
from oxml_mcp.validation.xsd.components.content_model import ContentModel
from oxml_mcp.validation.xsd.components.wildcards import describe
from oxml_mcp.validation.xsd.grammar import Attribution
from oxml_mcp.validation.xsd.names import format_name, format_namespace


def match_children(
    findings: Findings, parent: Element, xsd_type: Any
) -> list[tuple[Element, Attribution]]:
    """Each child that has something to be checked against, with it."""
    grammar, children = findings.grammar, findings.children(parent)
    model: ContentModel = grammar.model(xsd_type)
    state, bound = model.start, []
    # What has been reported as expected or as out of place is not reported again as missing.
    excused: set[str | None] = set()
    for child, following in zip_longest(children, children[1:]):
        step = model.step(state, child.tag)
        if step is None and (following is None or not model.step(state, following.tag)):
            step = model.step(state, child.tag, skipping=True)
            required = list(model.required_before(state, child.tag))
            if step and not _is_excused(required, excused):
                missing = _describe_leaves(findings, child, required)
                findings.report(child, f"{missing} is missing before {findings.tag(child)}.")
        if step is not None:
            state = step.state
            bound.append((child, grammar.bind(step.matched, child.tag, xsd_type)))
            excused.discard(None)
            continue
        if child.tag in model.declarations:
            bound.append((child, Attribution(model.declarations[child.tag])))
        elif child.tag not in grammar.elements:
            grammar.require(child.tag)
        excused |= {None, child.tag}
        findings.report(child, _out_of_place(findings, parent, child, model, state))
    if not model.accepts(state) and not _is_excused(model.required(state), excused):
        missing = (
            _describe_leaves(findings, parent, model.required(state)) or "content that nothing fits"
        )
        findings.report(parent, f"{findings.tag(parent)} is incomplete: {missing} is missing.")
    return bound


def _is_excused(required: Iterable[Term], excused: set[str | None]) -> bool:
    """Whether what is missing was already reported. None means that the last child was."""
    return None in excused or any(excused & leaf.declarations.keys() for leaf in required)


def _out_of_place(
    findings: Findings, parent: Element, child: Element, model: ContentModel, state: State
) -> str:
    uri, local = split_name(child.tag)
    allowed = list(model.allowed(state))
    for name in (name for leaf in allowed for name in leaf.declarations):
        if split_name(name)[1] == local:
            return (
                f"{findings.tag(child)} is in {format_namespace(uri)}, "
                f"but must be in {format_namespace(split_name(name)[0])}."
            )
    message = f"{findings.tag(child)} is not allowed here."
    if not allowed:
        more = "more " if model.leaves else ""
        return f"{message} {findings.tag(parent)} takes no {more}elements."
    end = f", or the end of {findings.tag(parent)}" if model.accepts(state) else ""
    return f"{message} Expected {_describe_leaves(findings, child, allowed)}{end}."


def _describe_leaves(findings: Findings, place: Element, leaves: Iterable[Term]) -> str:
    scope, names = findings.scope(place), []
    for leaf in leaves:
        if leaf.wildcard is not None:
            names.append(describe(leaf.wildcard))
        concrete = [name for name, each in leaf.declarations.items() if not each.abstract]
        names += (f"<{format_name(name, scope)}>" for name in concrete or leaf.declarations)
    return format_list(names, "or")
