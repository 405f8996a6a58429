"""The elements of XSLT 3.0 and their attributes (appendix D), as a table.

After an attribute's name, `!` says that it is required, `?` that it is a boolean, and `=a|b` lists
its values. An attribute value template is checked when it is evaluated.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from oxml_mcp.document.nodes import XSLT_NAMESPACE
from oxml_mcp.serialization.parameters import BOOLEANS, PARAMETER_NAMES

XSLT = XSLT_NAMESPACE
EXSLT_FUNCTION = "{http://exslt.org/functions}function"
EXSLT_RESULT = "{http://exslt.org/functions}result"

#: Any XSLT element may have these, and a literal result element with the prefix `xsl`.
STANDARD = (
    "default-collation default-mode default-validation=preserve|strip exclude-result-prefixes "
    "expand-text? extension-element-prefixes use-when version xpath-default-namespace"
)
_TYPING = "type validation=strict|lax|preserve|strip"
_VISIBILITY = "visibility=public|private|final|abstract"
_PARAMETERS = " ".join(PARAMETER_NAMES) + " parameter-document build-tree"
_ROOT = "id version! input-type-annotations=preserve|strip|unspecified"
_NO_MATCH = "deep-copy|shallow-copy|deep-skip|shallow-skip|text-only-copy|fail"

DECLARATIONS = {
    "accumulator": "name! initial-value! as streamable?",
    "attribute-set": f"name! use-attribute-sets {_VISIBILITY} streamable?",
    "character-map": "name! use-character-maps",
    "decimal-format": "name decimal-separator grouping-separator infinity minus-sign "
    "exponent-separator NaN percent per-mille zero-digit digit pattern-separator",
    "function": f"name! as {_VISIBILITY} streamability override-extension-function? override? "
    "new-each-time=yes|true|1|no|false|0|maybe cache?",
    "global-context-item": "as use=required|optional|absent",
    "import": "href!",
    "import-schema": "namespace schema-location",
    "include": "href!",
    "key": "name! match! use composite? collation",
    "mode": f"name streamable? use-accumulators on-no-match={_NO_MATCH} "
    "on-multiple-match=use-last|fail warning-on-no-match? warning-on-multiple-match? "
    "typed=yes|true|1|no|false|0|strict|lax|unspecified visibility=public|private|final",
    "namespace-alias": "stylesheet-prefix! result-prefix!",
    "output": f"name {_PARAMETERS}",
    "param": "name! select as required? tunnel? static?",
    "preserve-space": "elements!",
    "strip-space": "elements!",
    "template": f"match name priority mode as {_VISIBILITY}",
    "use-package": "name! package-version",
    "variable": f"name! select as static? {_VISIBILITY}",
}
INSTRUCTIONS = {
    "analyze-string": "select! regex! flags",
    "apply-imports": "",
    "apply-templates": "select mode",
    "assert": "test! select error-code",
    "attribute": f"name! namespace select separator {_TYPING}",
    "break": "select",
    "call-template": "name!",
    "choose": "",
    "comment": "select",
    "copy": f"select copy-namespaces? inherit-namespaces? use-attribute-sets {_TYPING}",
    "copy-of": f"select! copy-accumulators? copy-namespaces? {_TYPING}",
    "document": _TYPING,
    "element": f"name! namespace inherit-namespaces? use-attribute-sets {_TYPING}",
    "evaluate": "xpath! as base-uri with-params context-item namespace-context schema-aware",
    "fallback": "",
    "for-each": "select!",
    "for-each-group": "select! group-by group-adjacent group-starting-with group-ending-with "
    "composite? collation",
    "fork": "",
    "if": "test!",
    "iterate": "select!",
    "map": "",
    "map-entry": "key! select",
    "merge": "",
    "message": "select terminate error-code",
    "namespace": "name! select",
    "next-iteration": "",
    "next-match": "",
    "number": "value select level=single|multiple|any count from format lang letter-value ordinal "
    "start-at grouping-separator grouping-size",
    "on-empty": "select",
    "on-non-empty": "select",
    "perform-sort": "select",
    "processing-instruction": "name! select",
    "result-document": f"format href output-version {_TYPING} {_PARAMETERS}",
    "sequence": "select",
    "source-document": f"href! streamable? use-accumulators {_TYPING}",
    "text": "disable-output-escaping?",
    "try": "select rollback-output?",
    "value-of": "select separator disable-output-escaping?",
    "variable": DECLARATIONS["variable"],
    "where-populated": "",
}
_PARTS = {
    "accumulator-rule": "match! phase=start|end select",
    "catch": "errors select",
    "context-item": "as use=required|optional|absent",
    "matching-substring": "",
    "merge-action": "",
    "merge-key": "select lang order collation case-order data-type",
    "merge-source": "name for-each-item for-each-source select! streamable? use-accumulators "
    f"sort-before-merge? {_TYPING}",
    "non-matching-substring": "",
    "on-completion": "select",
    "otherwise": "",
    "output-character": "character! string!",
    "sort": "select lang order collation stable case-order data-type",
    "stylesheet": _ROOT,
    "transform": _ROOT,
    "when": "test!",
    "with-param": "name! select as tunnel?",
}
ELEMENTS = DECLARATIONS | INSTRUCTIONS | _PARTS
LITERAL_ELEMENT = f"inherit-namespaces? use-attribute-sets {_TYPING}"

#: These have no content.
EMPTY = frozenset(
    "context-item copy-of decimal-format global-context-item import include mode "  # noqa: SIM905
    "namespace-alias number output output-character preserve-space strip-space".split()
)
#: These hold only other XSLT elements, so white space in them never counts.
WITHOUT_TEXT = EMPTY | frozenset(
    "accumulator analyze-string apply-imports apply-templates attribute-set call-template "  # noqa: SIM905
    "character-map choose evaluate fork merge merge-source next-iteration next-match stylesheet "
    "transform".split()
)


class Attributes(NamedTuple):
    #: For each name, its values, or () if it may have any.
    allowed: dict[str, tuple[str, ...]]
    required: tuple[str, ...]


@cache
def attributes_of(row: str) -> Attributes:
    allowed, required = {}, []
    for entry in f"{STANDARD} {row}".split():
        name, _, values = entry.partition("=")
        choices = tuple(BOOLEANS) if name.endswith("?") else values.split("|") if values else ()
        allowed[name.rstrip("!?")] = tuple(choices)
        required += [name[:-1]] * name.endswith("!")
    return Attributes(allowed, tuple(required))
