"""Checks a rule set, and compiles the patterns of one phase."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import split_name
from oxml_mcp.errors import LimitError, SchemaError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.validation.schematron.absent_names import needed_to_differ
from oxml_mcp.validation.schematron.expressions import Language, Scope
from oxml_mcp.validation.schematron.functions import define_functions
from oxml_mcp.validation.schematron.instructions import compile_let, compile_text
from oxml_mcp.validation.schematron.matching import MatchPattern
from oxml_mcp.validation.schematron.model import Assertion, Pattern, Program, Remark, Rule
from oxml_mcp.validation.schematron.source import FOREIGN, MOST_ELEMENTS, SourceElement
from oxml_mcp.validation.schematron.variables import VariableDeclaration
from oxml_mcp.xpath import XPath

_LETS = ("let", "xsl:variable")
_GLOBAL_LETS = (*_LETS, "param", "xsl:param")
_PATTERNS = ("pattern", "group")
_PATTERN_CONTENT = (*_LETS, "param", "rule")
#: What each element may hold, besides documentation and elements of other namespaces.
_CONTENT = {
    "schema": (
        *_GLOBAL_LETS,
        *_PATTERNS,
        "ns",
        "phase",
        "rules",
        "diagnostics",
        "properties",
        "xsl:key",
        "xsl:function",
    ),
    "phase": (*_LETS, "active"),
    "pattern": _PATTERN_CONTENT,
    "group": _PATTERN_CONTENT,
    "rules": ("rule",),
    "rule": (*_LETS, "assert", "report", "extends"),
    "diagnostics": ("diagnostic",),
    "properties": ("property",),
}
_KEYWORDS = frozenset(kind for kinds in _CONTENT.values() for kind in kinds) - {
    "param",
    "group",
} | {"include"}
#: Attributes that change what is checked, and that we do not carry out.
_UNSUPPORTED_ATTRIBUTES = (
    "from",
    "when",
    "visit-each",
    "use-when",
    "xpath-default-namespace",
    "default-collation",
    "expand-text",
)
_LABELS = ("id", "flag", "role", "severity", "see", "icon", "fpi")
_VARIABLE = re.compile(r"\$[\w.:-]+")


def phases_of(root: SourceElement) -> dict[str, SourceElement]:
    return {phase.require("id"): phase for phase in root.children("phase")}


def load_program(root: SourceElement, phase: str | None, limits: Limits) -> Program:
    _check_structure(root)
    try:
        return _Loader(root, limits).program(phase)
    except SchemaError:
        # Embedded rules have no place to name their query binding. These are not XPath 1.0.
        if root.attributes is None or root.get("queryBinding"):
            raise
    later = replace(root, attributes={**root.attributes, "queryBinding": "xslt2"})
    return _Loader(later, limits).program(phase)


def _check_structure(parent: SourceElement) -> None:
    """Nothing that could be a check is ever passed over."""
    for child in parent.children():
        if child.kind == FOREIGN:
            uri, local = split_name(child.element.tag)
            if local in _KEYWORDS and not uri:
                raise child.error(f"<{child.name}> is not in Schematron's namespace.")
            inner = next(
                (each for each in child.walk() if each.kind in ("rule", "assert", "report")), None
            )
            if inner is not None:
                raise inner.unsupported(f"<{inner.name}> inside <{child.name}>")
        elif child.kind not in ("title", "p", *_CONTENT[parent.kind]):
            raise child.unsupported()
        else:
            for each in child.walk() if child.kind.startswith("xsl:") else [child]:
                for attribute in _UNSUPPORTED_ATTRIBUTES if each.kind != FOREIGN else ():
                    if each.get(attribute) is not None:
                        raise each.unsupported(f"The attribute {attribute} of <{each.name}>")
            if child.kind in _CONTENT:
                _check_structure(child)


def _is_abstract(written: SourceElement) -> bool:
    return (written.get("abstract") or "").strip() in ("true", "1")


def _by_id(elements: Iterable[SourceElement]) -> dict[str, SourceElement]:
    """Of two with one id, the first."""
    return {name.strip(): each for each in reversed(list(elements)) if (name := each.get("id"))}


def _look_up(
    known: Mapping[str, SourceElement], name: str, kind: str, referrer: SourceElement
) -> SourceElement:
    if name.strip() not in known:
        raise referrer.error(f'there is no {kind} with the id "{truncate(name)}".')
    return known[name.strip()]


def _variables_in(
    parents: Iterable[SourceElement], kinds: tuple[str, ...], scope: Scope
) -> dict[str, SourceElement]:
    """Those of a later parent hide those of an earlier one."""
    variables: dict[str, SourceElement] = {}
    for parent in parents:
        own: dict[str, SourceElement] = {}
        for let in parent.children(*kinds):
            if own.setdefault(scope.name_of(let), let).element is not let.element:
                raise let.error(f"the variable ${truncate(let.require('name'))} is defined twice.")
        variables |= own
    return variables


class _Loader:
    def __init__(self, root: SourceElement, limits: Limits) -> None:
        self._root, self._language = root, Language(root, limits)
        self._patterns = _by_id(root.children(*_PATTERNS))
        holders = root.children(*_PATTERNS, "rules")
        self._rules = _by_id(rule for each in holders for rule in each.children("rule"))
        self._remarks = {
            kind: _by_id(each for holder in root.children(kind) for each in holder.children())
            for kind in ("diagnostics", "properties")
        }
        self._size = 0

    def program(self, phase: str | None) -> Program:
        root, scope = self._root, Scope(self._language)
        active = [each for each in root.children(*_PATTERNS) if not _is_abstract(each)]
        holders = [root]
        if phase is not None:
            holders.append(chosen := _look_up(phases_of(root), phase, "phase", root))
            names = {
                _look_up(self._patterns, each.require("pattern"), "pattern", each).get("id")
                for each in chosen.children("active")
            }
            active = [each for each in active if each.get("id") in names]
        lets = _variables_in(holders, _GLOBAL_LETS, scope)
        templates = {each: self._template(each) for each in active}
        pattern_lets = {
            each: _variables_in(dict.fromkeys([template, each]), _LETS, scope)
            for each, template in templates.items()
        }
        # Compilers to XSLT make a pattern's variables global, and published rules rely on it.
        scope = scope.plus([*lets, *(name for each in pattern_lets.values() for name in each)])
        keys = define_functions(root, scope)
        return Program(
            root,
            phase,
            self._language.namespaces,
            {name: compile_let(each, scope) for name, each in lets.items()},
            [self._pattern(each, templates[each], pattern_lets[each], scope) for each in active],
            keys,
            scope.compile(root, "."),
        )

    def _template(self, pattern: SourceElement) -> SourceElement:
        """The element that holds its rules."""
        if (name := pattern.get("is-a")) is None:
            return pattern
        if (rule := next(pattern.children("rule"), None)) is not None:
            raise rule.error("a pattern with is-a takes its rules from the abstract pattern.")
        abstract = {key: each for key, each in self._patterns.items() if _is_abstract(each)}
        return _look_up(abstract, name, "abstract pattern", pattern)

    def _pattern(
        self,
        written: SourceElement,
        template: SourceElement,
        lets: dict[str, SourceElement],
        scope: Scope,
    ) -> Pattern:
        parameters = {
            each.require("name").strip(): value
            for holder in (template, written)
            for each in holder.children("param")
            if (value := each.get("value")) is not None
        }
        scope = replace(scope, parameters=parameters)
        local_rules = {**self._rules, **_by_id(template.children("rule"))}
        return Pattern(
            written,
            {name: compile_let(each, scope) for name, each in lets.items()},
            [
                self._rule(each, local_rules, scope)
                for each in template.children("rule")
                if not _is_abstract(each)
            ],
            scope.optional_xpath(written, "documents")
            or scope.optional_xpath(template, "documents"),
            written.kind == "group",
        )

    def _rule(
        self, written: SourceElement, rules: Mapping[str, SourceElement], scope: Scope
    ) -> Rule:
        context = MatchPattern(scope.xpath(written, "context"), written)
        body: list[VariableDeclaration | Assertion] = []
        for child in self._extended(written, rules, scope, ()):
            if child.kind in _LETS:
                body.append(let := compile_let(child, scope))
                scope = scope.plus([let.name])
            else:
                body.append(self._assertion(child, scope))
        return Rule(
            written,
            context,
            _labels(written, scope),
            scope.optional_xpath(written, "subject"),
            body,
        )

    def _extended(
        self,
        rule: SourceElement,
        rules: Mapping[str, SourceElement],
        scope: Scope,
        open_rules: tuple[SourceElement, ...],
    ) -> Iterator[SourceElement]:
        """Its variables and assertions, with those of the rules that it extends."""
        _variables_in([rule], _LETS, scope)
        for child in rule.children(*_CONTENT["rule"]):
            self._size += 1
            if self._size > MOST_ELEMENTS:
                raise LimitError(
                    f"With its abstract rules written out, the rule set has more than "
                    f"{MOST_ELEMENTS:,} assertions, the limit."
                )
            if child.kind != "extends":
                yield child
                continue
            child.require("rule")
            extended = _look_up(rules, scope.get(child, "rule") or "", "abstract rule", child)
            if extended is rule or extended in open_rules:
                raise child.error("this rule extends itself.")
            yield from self._extended(extended, rules, scope, (*open_rules, rule))

    def _assertion(self, written: SourceElement, scope: Scope) -> Assertion:
        def remarks(attribute: str, kind: str) -> list[Remark]:
            names = words(scope.get(written, attribute) or "")
            found = (_look_up(self._remarks[attribute], name, kind, written) for name in names)
            return [Remark(each, compile_text(each, scope)) for each in found]

        test, fires_on = scope.xpath(written, "test"), written.kind == "report"
        return Assertion(
            written,
            test,
            fires_on,
            needed_to_differ(test.tree, not fires_on),
            compile_text(written, scope),
            _labels(written, scope),
            scope.optional_xpath(written, "subject"),
            remarks("diagnostics", "diagnostic"),
            remarks("properties", "property"),
        )


def _labels(written: SourceElement, scope: Scope) -> dict[str, str | XPath]:
    labels = {name: text.strip() for name in _LABELS if (text := scope.get(written, name))}
    return {
        name: scope.compile(written, text) if _VARIABLE.fullmatch(text) else text
        for name, text in labels.items()
    }
