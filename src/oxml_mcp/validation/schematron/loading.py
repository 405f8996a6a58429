"""Checks a rule set, and compiles the patterns of one phase."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import split_name
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.errors import LimitError, SchemaError, truncate
from oxml_mcp.limits import Limits
from oxml_mcp.validation.schematron.absent_names import needed_to_differ, needed_to_select
from oxml_mcp.validation.schematron.expressions import Expression, Language, RuleScope
from oxml_mcp.validation.schematron.model import Assertion, Pattern, Program, Remark, Rule, Text
from oxml_mcp.validation.schematron.source import FOREIGN, MOST_ELEMENTS, SourceElement
from oxml_mcp.xpath.syntax import Variable
from oxml_mcp.xslt.declarations import Loader
from oxml_mcp.xslt.modules import Level
from oxml_mcp.xslt.program import GlobalVariable

_LETS = ("let", "xsl:variable")
_GLOBAL_LETS = ("let", "param")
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
#: Attributes that change what is checked, and that we do not implement.
_UNSUPPORTED_ATTRIBUTES = (
    "from",
    "when",
    "visit-each",
)
_LABELS = ("id", "flag", "role", "severity", "see", "icon", "fpi")
_VARIABLE = re.compile(r"\$[\w.:-]+")


def phases_of(root: SourceElement) -> dict[str, SourceElement]:
    return {phase.require("id"): phase for phase in root.children("phase")}


def load_program(
    root: SourceElement, phase: str | None, resolver: Resolver, limits: Limits
) -> Program:
    _check_structure(root)
    try:
        return _Loader(root, resolver, limits).program(phase)
    except SchemaError:
        # Embedded rules have no place to name their query binding. These are not XPath 1.0.
        if root.attributes is None or root.get("queryBinding"):
            raise
    later = replace(root, attributes={**root.attributes, "queryBinding": "xslt2"})
    return _Loader(later, resolver, limits).program(phase)


def _check_structure(parent: SourceElement) -> None:
    """Refuses any unknown element that could hold a check, so that none is silently skipped."""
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
        elif child.kind.startswith("xsl:") and (parent.kind == "schema" or child.kind in _LETS):
            continue  # the XSLT processor checks it
        elif child.kind not in ("title", "p", *_CONTENT[parent.kind]):
            raise child.unsupported()
        else:
            for attribute in _UNSUPPORTED_ATTRIBUTES:
                if child.get(attribute) is not None:
                    raise child.unsupported(f"The attribute {attribute} of <{child.name}>")
            if child.kind in _CONTENT:
                _check_structure(child)


def _is_abstract(written: SourceElement) -> bool:
    return (written.get("abstract") or "").strip() in ("true", "1")


def _by_id(elements: Iterable[SourceElement]) -> dict[str, SourceElement]:
    """If two elements share an id, the first one wins."""
    return {name.strip(): each for each in reversed(list(elements)) if (name := each.get("id"))}


def _look_up(
    known: Mapping[str, SourceElement], name: str, kind: str, referrer: SourceElement
) -> SourceElement:
    if name.strip() not in known:
        raise referrer.error(f'there is no {kind} with the id "{truncate(name)}".')
    return known[name.strip()]


def _variables_in(
    parents: Iterable[SourceElement], kinds: tuple[str, ...], scope: RuleScope
) -> dict[str, SourceElement]:
    """The variables by name. Those of a later parent shadow those of an earlier one."""
    variables: dict[str, SourceElement] = {}
    for parent in parents:
        own: dict[str, SourceElement] = {}
        for let in parent.children(*kinds):
            if own.setdefault(scope.name_of(let), let).element is not let.element:
                raise let.error(f"the variable ${truncate(let.require('name'))} is defined twice.")
        variables |= own
    return variables


class _Loader:
    def __init__(self, root: SourceElement, resolver: Resolver, limits: Limits) -> None:
        self._xslt = Loader(root.origin.file, resolver, limits, {})
        self._root, self._language = root, Language(root, self._xslt)
        self._patterns = _by_id(root.children(*_PATTERNS))
        holders = root.children(*_PATTERNS, "rules")
        self._rules = _by_id(rule for each in holders for rule in each.children("rule"))
        self._remarks = {
            kind: _by_id(each for holder in root.children(kind) for each in holder.children())
            for kind in ("diagnostics", "properties")
        }
        self._size = 0

    def program(self, phase: str | None) -> Program:
        root, scope = self._root, self._declare_xslt()
        active = [each for each in root.children(*_PATTERNS) if not _is_abstract(each)]
        holders = []
        if phase is not None:
            holders.append(chosen := _look_up(phases_of(root), phase, "phase", root))
            names = {
                _look_up(self._patterns, each.require("pattern"), "pattern", each).get("id")
                for each in chosen.children("active")
            }
            active = [each for each in active if each.get("id") in names]
        lets = _variables_in([root], _GLOBAL_LETS, scope) | _variables_in(holders, _LETS, scope)
        templates = {each: self._template(each) for each in active}
        pattern_lets = {
            each: _variables_in(dict.fromkeys([template, each]), _LETS, scope)
            for each, template in templates.items()
        }
        # A pattern's variable is a global one with a number, so that it can hide another.
        variables = self._xslt.program.variables
        for name in lets.keys() & variables.keys():
            if lets[name] in root.children(*_GLOBAL_LETS):
                raise lets[name].error(f"the variable ${truncate(name)} is defined twice.")
        for name, let in lets.items():
            variables[name] = self._global(let, partial(scope.let, let))
        # Compilers to XSLT make it global under its own name, and published rules rely on that.
        for number, own in enumerate(pattern_lets.values()):
            for name, let in own.items():
                alias = partial(
                    Expression,
                    scope,
                    self._language.styled(let),
                    "",
                    Variable(f"${name} {number}"),
                    "items",
                )
                variables.setdefault(name, self._global(let, alias))
        patterns = [
            self._pattern(each, templates[each], pattern_lets[each], number, scope)
            for number, each in enumerate(active)
        ]
        for check in (*self._xslt.checks, *(each.compute for each in variables.values())):
            check()
        return Program(root, phase, self._language.namespaces, patterns, self._xslt.program)

    def _declare_xslt(self) -> RuleScope:
        """Its templates serve functions or an editor's quick fixes, and are checked if they run."""
        modules, styled = self._xslt.modules, self._language.styled

        def read(level: Level) -> None:
            for each in self._root.children():
                if each.kind.startswith("xsl:") and (declaration := styled(each)).is_used:
                    modules.read_declaration(declaration, level)

        for each in {each.origin: each for each in self._root.walk()}.values():
            styled(each)  # which makes its file a module
        modules.read_level(read)
        self._xslt.declare(is_compatible=self._language.is_xpath1, checks_templates=False)
        program = self._xslt.program
        return RuleScope(program, program.expressions.environment, language=self._language)

    def _global(self, let: SourceElement, translate: Callable[[], Expression]) -> GlobalVariable:
        return GlobalVariable(self._language.styled(let), cache(lambda: translate().evaluate))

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
        number: int,
        scope: RuleScope,
    ) -> Pattern:
        parameters = {
            each.require("name").strip(): value
            for holder in (template, written)
            for each in holder.children("param")
            if (value := each.get("value")) is not None
        }
        own = {name: Variable(f"${name} {number}") for name in lets}
        for name, let in lets.items():
            # In its own definition, a name means the variable that it hides.
            others = scope.changed(
                parameters=parameters, variables={k: v for k, v in own.items() if k != name}
            )
            self._xslt.program.variables[f"{name} {number}"] = self._global(
                let, partial(others.let, let)
            )
        scope = scope.changed(parameters=parameters, variables=own)
        local_rules = {**self._rules, **_by_id(template.children("rule"))}
        return Pattern(
            written,
            frozenset(f"{name} {number}" for name in lets),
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
        self, written: SourceElement, rules: Mapping[str, SourceElement], scope: RuleScope
    ) -> Rule:
        source, context = scope.context(written)
        lets, assertions = {}, []
        for child in self._extended(written, rules, scope, ()):
            if child.kind in _LETS:
                value = scope.let(child)
                slot, scope = scope.declare(scope.name_of(child), value.tree.type)
                lets[slot], scope = value, scope.changed(invariant=scope.invariant | {slot})
            else:
                assertions.append(self._assertion(child, scope))
        return Rule(
            written,
            source,
            [(each, needed_to_select(each.tree)) for each in context.alternatives],
            _labels(written, scope),
            scope.optional_xpath(written, "subject"),
            lets,
            assertions,
        )

    def _extended(
        self,
        rule: SourceElement,
        rules: Mapping[str, SourceElement],
        scope: RuleScope,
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

    def _assertion(self, written: SourceElement, scope: RuleScope) -> Assertion:
        def remarks(attribute: str, kind: str) -> list[Remark]:
            names = words(scope.get(written, attribute) or "")
            found = (_look_up(self._remarks[attribute], name, kind, written) for name in names)
            return [Remark(each, scope.message(each)) for each in found]

        test, fires_on = scope.xpath(written, "test", "boolean"), written.kind == "report"
        return Assertion(
            written,
            test,
            fires_on,
            needed_to_differ(test.tree, not fires_on),
            scope.message(written),
            _labels(written, scope),
            scope.optional_xpath(written, "subject"),
            remarks("diagnostics", "diagnostic"),
            remarks("properties", "property"),
        )


def _labels(written: SourceElement, scope: RuleScope) -> dict[str, Text]:
    labels = {name: text.strip() for name in _LABELS if (text := scope.get(written, name))}
    return {
        name: scope.label(written, text) if _VARIABLE.fullmatch(text) else text
        for name, text in labels.items()
    }
