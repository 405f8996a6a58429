"""The usual case of IDs: all are distinct, and every reference is to one of them."""

from __future__ import annotations

from itertools import repeat

from oxml_mcp.document.characters import SPACE, words
from oxml_mcp.validation.columns import attribute_names, attribute_values, grouped
from oxml_mcp.validation.xsd.assessment.findings import Findings
from oxml_mcp.validation.xsd.names import XS


def ids_are_certainly_valid(findings: Findings) -> bool:
    grammar = findings.grammar
    ids: list[str] = []
    references: list[str] = []
    for (_, xsd_type), elements in grouped(findings.typed, findings.typed.values()).items():
        if grammar.id_role(xsd_type.simple_type) or any(
            grammar.id_role(use.type) for _, use in grammar.defaulted_attributes(xsd_type)
        ):
            return False
        has_id = False
        for name in set(attribute_names(elements)):
            declaration = grammar.attribute(xsd_type, name)
            if declaration is None or not (role := grammar.id_role(declaration.type)):
                continue
            texts = [text for text in attribute_values(elements, name) if text is not None]
            if role == "ID" and not has_id:
                has_id = True
                ids += map(str.strip, texts, repeat(SPACE))
            elif role == "IDREF":
                references += map(str.strip, texts, repeat(SPACE))
            elif declaration.type.name == XS + "IDREFS":
                references += words(" ".join(texts))
            else:
                return False
    distinct = set(ids)
    return len(distinct) == len(ids) and distinct.issuperset(references)
