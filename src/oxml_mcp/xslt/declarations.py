"""Reads a stylesheet's declarations into a `Program`. What they hold is compiled on first use."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TypeVar

from oxml_mcp.document import Document
from oxml_mcp.document.characters import words
from oxml_mcp.document.external import File
from oxml_mcp.document.resolver import Resolver
from oxml_mcp.errors import truncate
from oxml_mcp.limits import Limits
from oxml_mcp.xpath import Items, static_types, syntax
from oxml_mcp.xslt import bodies, formats, instructions  # noqa: F401
from oxml_mcp.xslt.accumulators import Accumulator, used_accumulators
from oxml_mcp.xslt.functions import find_function
from oxml_mcp.xslt.instructions.calls import call_by_position, mode_name
from oxml_mcp.xslt.keys import Key
from oxml_mcp.xslt.modules import Declaration, ModuleReader, merged_attributes
from oxml_mcp.xslt.patterns import Pattern
from oxml_mcp.xslt.program import Program
from oxml_mcp.xslt.scope import Scope
from oxml_mcp.xslt.source import DECIMAL, UNNAMED_MODE, StyleElement
from oxml_mcp.xslt.statics import Statics
from oxml_mcp.xslt.templates import Mode, Rule, Template
from oxml_mcp.xslt.whitespace import Stripper

K = TypeVar("K", bound=Hashable)

_ALL_MODES = "#all"


class Loader:
    def __init__(
        self, main: File, resolver: Resolver, limits: Limits, parameters: Mapping[str, Items]
    ) -> None:
        self.program = Program(limits, find_function)
        self._statics = statics = Statics(main, resolver, limits, parameters)
        self.modules = ModuleReader(
            resolver, limits, statics.evaluate, statics.declare, statics.values
        )
        self._by_kind: dict[str, list[Declaration]] = defaultdict(list)
        #: Each compiles one declaration, which finds the static errors in it.
        self.checks: list[Callable[[], object]] = []
        self._rules: dict[str, list[tuple[int, Declaration, Template, Callable[[], Pattern]]]] = (
            defaultdict(list)
        )

    def declare(self, *, is_compatible: bool, checks_templates: bool = True) -> None:
        """After `modules` has read the declarations."""
        program = self.program
        program.is_compatible, program.static_documents = is_compatible, self._statics.documents
        program.modules.update({file.name: each for file, each in self.modules.modules.items()})
        for each in sorted(self.modules.declarations, key=lambda each: each.precedence):
            kind = each.written.kind or "template"
            self._by_kind[_SHARED_KINDS.get(kind, kind)].append(each)
        program.strip = Stripper(self._by_kind["strip-space"], honours_dtd=not is_compatible)
        self._declare_formats()
        self._declare_aliases()
        self._declare_exslt_functions()
        self._declare_values()
        self._declare_attribute_sets()
        self._declare_modes()
        checks = self.checks.copy()
        self._declare_templates()
        self.checks = self.checks if checks_templates else checks

    def _grouped(self, kind: str, unnamed: str = "") -> dict[str, list[Declaration]]:
        groups: dict[str, list[Declaration]] = defaultdict(list)
        for each in self._by_kind[kind]:
            groups[
                each.written.own_name() if "name" in each.written.attributes else unnamed
            ].append(each)
        return groups

    def _winners(self, kind: str, code: str) -> dict[str, StyleElement]:
        return {name: _winner(group, code) for name, group in self._grouped(kind).items()}

    def _declare_formats(self) -> None:
        def read_document(written: StyleElement) -> Document | None:
            reader = self._statics.reader
            return reader.document(
                written.token("parameter-document") or "", reader.base(written.inherited.base)
            )

        program = self.program
        formats.declare_character_maps(program, self._winners("character-map", "XTSE1580"))
        for name, group in self._grouped("output").items():
            program.outputs[name] = formats.output_definition(program, group, read_document)
        for name, group in self._grouped("decimal-format").items():
            program.expressions.decimal_formats[name] = formats.decimal_format(group)

    def _declare_aliases(self) -> None:
        def binding(written: StyleElement, attribute: str) -> tuple[str, str]:
            prefix = (written.token(attribute) or "").removeprefix("#default")
            if prefix and prefix not in written.namespaces:
                raise written.error("XTSE0812", f"the prefix `{truncate(prefix)}` is not declared")
            return prefix, written.namespaces.get(prefix, "")

        precedences: dict[str, int] = {}
        for written, level in reversed(self._by_kind["namespace-alias"]):
            uri, target = (
                binding(written, "stylesheet-prefix")[1],
                binding(written, "result-prefix"),
            )
            kept = self.program.aliases.setdefault(uri, target)
            is_tied = precedences.setdefault(uri, level.precedence) == level.precedence
            if is_tied and kept[1] != target[1] and not written.is_compatible:
                raise written.error("XTSE0810", "this namespace has another alias too")

    def _declare_exslt_functions(self) -> None:
        """Each is run as a named template: it keeps the focus, and its parameters have defaults."""
        program = self.program
        for written, _ in sorted(self.modules.exslt_functions, key=lambda each: each.precedence):
            name = written.own_name(written.element.get("name", ""))
            compile = partial(bodies.compile_template, program, written, static_types.ONE_ITEM)
            template, parameters = self._template(written, compile), written.leading("param")[0]
            slots = [program.parameter_slot(each.own_name()) for each in parameters]
            for arity in range(len(slots) + 1):
                program.exslt_functions[name, arity] = partial(call_by_position, template, slots)

    def _declare_values(self) -> None:
        program, checks = self.program, self.checks
        for name, written in self._winners("variable", "XTSE0630").items():
            variable = bodies.declare_variable(
                program, written, self._statics.declared.get(written)
            )
            program.variables[name] = variable
            checks.append(variable.compute)
        overloads: dict[tuple[str, int], list[Declaration]] = defaultdict(list)
        for each in self._by_kind["function"]:
            overloads[each.written.own_name(), len(each.written.leading("param")[0])].append(each)
        for key, group in overloads.items():
            written = _winner(group, "XTSE0770")
            program.functions[key] = (
                (function := bodies.declare_function(program, written)),
                written,
            )
            checks.append(function.define)
        for name, group in self._grouped("key").items():
            program.keys[name] = Key(program, [each.written for each in group])
        for name, written in self._winners("accumulator", "XTSE3350").items():
            program.accumulators[name] = Accumulator(program, written)
        indexed = *program.keys.values(), *program.accumulators.values()
        checks += (partial(getattr, each, "parts") for each in indexed)
        if contexts := self._by_kind["global-context-item"]:
            merged_attributes(contexts, "XTSE3087", ())
            if len({each.written.module for each in contexts}) < len(contexts):
                raise contexts[-1].written.error("XTSE3087", "a module can have only one")
            program.global_context = contexts[-1].written

    def _declare_attribute_sets(self) -> None:
        groups = self._grouped("attribute-set")
        for name, group in groups.items():
            self.program.attribute_sets[name] = [
                self._template(
                    each.written, partial(bodies.compile_attribute_set, self.program, each.written)
                )
                for each in group
            ]
        finished: set[str] = set()

        def visit(name: str, users: frozenset[str]) -> None:
            for written, _ in () if name in finished else groups.get(name, ()):
                for used in map(written.expanded, words(written.get("use-attribute-sets") or "")):
                    if used in users:
                        raise written.error("XTSE0720", "the attribute set uses itself")
                    visit(used, users | {used})
            finished.add(name)

        for name in groups:
            visit(name, frozenset([name]))

    def _declare_modes(self) -> None:
        for name, group in self._grouped("mode", UNNAMED_MODE).items():
            given = merged_attributes(group, "XTSE0545", ("name", "use-accumulators"))
            settings = {attribute: text.strip() for attribute, text in given.items()}
            if name == UNNAMED_MODE and settings.get("visibility", "private") != "private":
                raise group[-1].written.error("XTSE0020", "the unnamed mode is private")
            users = [each for each in group if "use-accumulators" in each.written.attributes]
            used = {used_accumulators(self.program, each.written) for each in _highest(users)}
            if len(used) > 1:
                raise users[-1].written.error(
                    "XTSE0545", "another declaration uses other accumulators"
                )
            self.program.mode_settings[name] = {
                **settings,
                "use-accumulators": frozenset().union(*used),
            }

    def _template(self, written: StyleElement, compile: Callable[[], object]) -> Template:
        template = Template(written, compile)
        self.checks.append(template.compile)
        return template

    def _declare_templates(self) -> None:
        program, named = self.program, defaultdict(list)
        templates = {}
        for place, declaration in enumerate(self._by_kind["template"]):
            written = declaration.written
            pattern = cache(partial(self._pattern, written))
            template = self._template(written, partial(self._compile_template, written, pattern))
            templates[declaration] = template
            if written.kind and "name" in written.attributes:
                named[written.own_name()].append(declaration)
            for name in _modes_of(written):
                self._rules[name].append((place, declaration, template, pattern))
                program.mode_settings.setdefault(name, {})
                self.checks.append(pattern)
        for name, group in named.items():
            _winner(group, "XTSE0660")
            program.templates[name] = templates[group[-1]]
        program.mode_settings.pop(_ALL_MODES, None)
        program.read_rules = self._read_rules

    def _pattern(self, written: StyleElement) -> Pattern:
        if not written.kind:  # a simplified stylesheet
            return Pattern(self.program.expressions, written, syntax.Root())
        return Scope.of(self.program, written).pattern(written, "match")

    def _compile_template(self, written: StyleElement, pattern: Callable[[], Pattern]) -> object:
        focus = static_types.ONE_ITEM if "name" in written.attributes else pattern().focus
        return bodies.compile_template(self.program, written, focus)

    def _read_rules(self, name: str, mode: Mode) -> Iterator[Rule]:
        for place, (written, level), template, pattern in (
            *self._rules[name],
            *self._rules[_ALL_MODES],
        ):
            given = written.get("priority")
            for each in pattern().alternatives:
                rank = level.precedence, each.priority if given is None else float(given), place
                yield Rule(template, each, level, rank, mode)


#: Kinds of declaration that are processed together with another kind.
_SHARED_KINDS = {"param": "variable", "preserve-space": "strip-space"}


def _highest(group: Sequence[Declaration]) -> list[Declaration]:
    return [each for each in group if each.precedence == group[-1].precedence]


def _winner(group: Sequence[Declaration], code: str) -> StyleElement:
    """The declaration with the highest precedence in a sorted group. A tie is an error."""
    *others, last = _highest(group)
    if others:
        raise last.written.error(code, f"{others[-1].written.place} has the same name")
    return last.written


def _modes_of(written: StyleElement) -> Iterable[str]:
    """The modes in which a template is a rule."""
    if not written.kind:
        return [written.inherited.default_mode]
    attributes = written.attributes
    if "match" not in attributes:
        if "name" not in attributes or (
            ("mode" in attributes or "priority" in attributes) and not written.is_compatible
        ):
            raise written.error(
                "XTSE0500", "it needs `match`, or else `name` without `mode` and `priority`"
            )
        return []
    if "visibility" in attributes and "name" not in attributes:
        raise written.error("XTSE0500", "only a named template has `visibility`")
    if not DECIMAL.fullmatch(attributes.get("priority", "0")):
        raise written.error("XTSE0530", "`priority` must be a decimal number")
    tokens = words(attributes.get("mode", "#default"))
    if tokens == [_ALL_MODES]:
        return tokens
    if not tokens or len(set(tokens)) < len(tokens) or _ALL_MODES in tokens:
        raise written.error("XTSE0550", "`mode` is #all, or a list of different modes")
    return dict.fromkeys(mode_name(written, token) for token in tokens)
