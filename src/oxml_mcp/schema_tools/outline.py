"""One level of a schema, as rows that can be paged. A row is a line and, mostly, a JSON entry."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, NamedTuple, TypeAlias

from oxml_mcp.document.nodes import XML_NAMESPACE, split_name
from oxml_mcp.errors import format_list, truncate
from oxml_mcp.remedies import Hint, Remedy
from oxml_mcp.schema_tools.navigation import Navigator, Route, Step, label, steps_of
from oxml_mcp.schema_tools.search import find_routes
from oxml_mcp.typed_json.descriptions import (
    allowed_values,
    describe_values,
    documentation,
    limits_of,
    value_documentation,
    written_patterns,
)
from oxml_mcp.validation.particles import OCCURRENCES, Particle, Term
from oxml_mcp.validation.xsd.components.derivation import substitutes
from oxml_mcp.validation.xsd.components.wildcards import describe
from oxml_mcp.validation.xsd.names import XS, format_namespace

Json: TypeAlias = dict[str, Any]

_OWN_DOCUMENTATION = 400
_LINE_DOCUMENTATION = 100
_FOUND_DOCUMENTATION = 70
# With more members than this, only the required ones are documented, so that a level stays small.
_MOST_DOCUMENTED = 30
_MOST_PATHS = 200
_LONGEST_CONTENT = 1_500
_MARKS = {counts: mark for mark, counts in OCCURRENCES.items()}
_HEADINGS = {"sequence": "in this order", "choice": "one of", "all": "in any order"}
_SEPARATORS = {"sequence": ", ", "choice": " | ", "all": " & "}


class Row(NamedTuple):
    line: str
    #: The list that `entry` goes in. Empty for a heading.
    key: str = ""
    entry: Any = None
    #: What the line says about an entry that is only a name.
    note: str = ""


@dataclass
class Outline:
    heading: str
    #: The JSON fields that appear on every page.
    fields: Json
    #: May be a lazy iterator of huge length, as search results are.
    rows: Iterable[Row]
    hints: list[str] = field(default_factory=list)
    #: Shown in place of the heading where there are no rows.
    if_empty: str = ""

    def first_rows(self, hints: list[str]) -> list[Row]:
        """For a host that does not page."""
        if isinstance(self.rows, list):
            return self.rows
        rows = list(islice(self.rows, _MOST_PATHS + 1))
        if rows[_MOST_PATHS:]:
            cause = f"These are the best {_MOST_PATHS} paths, and there are more."
            hints.append(Hint(cause, Remedy("Search below one element with {path}.")))
        return rows[:_MOST_PATHS]

    def text(self, rows: Sequence[Row]) -> str:
        heading = self.heading if rows else self.if_empty or self.heading
        return "\n".join([heading, *(row.line for row in rows)])

    def to_json(self, rows: Iterable[Row]) -> Json:
        lists, notes = defaultdict(list), {}
        for row in rows:
            if row.key:
                lists[row.key].append(row.entry)
            if row.note:
                notes[row.entry] = row.note
        return {**self.fields, **lists} | ({"notes": notes} if notes else {})


def outline_roots(navigator: Navigator) -> Outline:
    roots = navigator.roots
    if not roots:
        heading = "The schema declares no element that can be a root. A path may begin at a type:"
        names = [label(step) for step in navigator.named_types]
        return Outline(heading, {"elements": []}, [Row(name, "types", name) for name in names])
    longest = _LINE_DOCUMENTATION if len(roots) <= _MOST_DOCUMENTED else 0
    paths = [navigator.path((step,))[1:] for step in roots]
    rows = [
        _named("elements", name, step.documentation(longest) if longest else "")
        for name, step in zip(paths, roots, strict=True)
    ]
    cause = ""
    if imported := len(navigator.globals) - len(roots):
        cause = f"Imported schemas have {imported:,} more global elements."
    advice = "{path} shows what one holds, and {sample} gives an instance."
    return Outline("Possible roots:", {"elements": []}, rows, [Hint(cause, Remedy(advice))])


def outline_matches(navigator: Navigator, start: Route, text: str) -> Outline:
    routes, unmatched = find_routes(navigator, start, text)
    documented: set[str] = set()

    def rows() -> Iterator[Row]:
        for route in routes:
            path, note = navigator.path(route), route[-1].documentation(_FOUND_DOCUMENTATION)
            shape = navigator.shapes.of_type(route[-1].type)
            keys = shape.required_keys + [" or ".join(shape.members)] * shape.needs_a_child
            needs = f"Needs {truncate(', '.join(keys))}. " if any(keys) else ""
            yield _named("paths", path, (needs + ("" if note in documented else note)).strip())
            documented.add(note)

    phrases = format_list((f'"{truncate(each)}"' for each in unmatched), "or")
    hints = [f"No name or documentation has {phrases}. Try a shorter or another word."]
    return Outline(
        "Paths, the best first:", {"paths": []}, rows(), hints if phrases else [], "No paths."
    )


def outline_level(navigator: Navigator, route: Route) -> Outline:
    return _Level(navigator, route).outline()


class _Level:
    def __init__(self, navigator: Navigator, route: Route) -> None:
        self._navigator, self._shapes = navigator, navigator.shapes
        self._route, self._step = route, route[-1]
        self._shape = self._shapes.of_type(self._step.type)
        self._siblings = navigator.below(self._step.type)
        self._namespaces: dict[str, str] = {}
        self._choices = count(1)

    def outline(self) -> Outline:
        step, shape = self._step, self._shape
        path, uri = self._navigator.path(self._route), step.expanded_name[0]
        rows = [*self._children(), *self._attributes(), *self._variants(), *self._values()]
        tests = [test.text for test in getattr(step.type, "tests", ())]
        content = _content(shape.particle) if shape.particle and shape.members else ""
        fields = {
            "path": path,
            "namespace": uri,
            "type": _type_name(step.type),
            "documentation": step.documentation(_OWN_DOCUMENTATION),
            **_constraints(step),
            "abstract": step.type.abstract,
            "mixed": shape.is_mixed,
            # `children` says all there is to say about a plain sequence.
            "content": truncate(content, _LONGEST_CONTENT) if set(content) & set("(|&") else "",
            "assertions": tests,
            "namespaces": self._namespaces,
        }
        lines = [f"{path}: {fields['type']}, in {format_namespace(uri)}", fields["documentation"]]
        if scalar := shape.scalar:
            fields["base"] = scalar.builtin
            fields["patterns"] = written_patterns(scalar)
            fields["facets"] = {split_name(tag)[1]: it for tag, it in limits_of(scalar).items()}
            if not allowed_values(scalar):
                fields["value"] = describe_values(scalar)
                lines.append(f"Value: {fields['value']}")
        lines += (f"{key.capitalize()}: {value}" for key, value in _constraints(step).items())
        lines += ["Text may stand between the children."] * shape.is_mixed
        lines += (f"Must hold: {test}" for test in tests)
        lines += (f'xmlns:{prefix}="{uri}"' for prefix, uri in self._namespaces.items())
        fields = {
            key: value for key, value in fields.items() if value or key in ("fixed", "default")
        }
        lists: Json = {} if step.is_attribute else {"children": [], "attributes": []}
        return Outline("\n".join(filter(None, lines)), fields | lists, rows)

    def _children(self) -> Iterator[Row]:
        model = self._shape.model
        if model and model.leaves:
            top = _simplified(model.particle)
            top = Particle(Term("sequence", [top]), 1, 1) if top.term.kind == "leaf" else top
            legend = "? optional, * any number, + one or more"
            yield Row(f"Children ({legend}), {_HEADINGS[top.term.kind]}{_mark(top)}:")
            yield from self._group(top, "", 1, 1, None)
        if model and model.open_wildcard is not None:
            where = "anywhere" if model.open_mode == "interleave" else "at the end"
            allowed = f"{describe(model.open_wildcard)}, {where}"
            yield Row(f"(any)*: {allowed}", "children", _entry("*", 0, math.inf, allowed))

    def _group(
        self, group: Particle, indent: str, low: int, high: float, choice: int | None
    ) -> Iterator[Row]:
        """`low` and `high` are how often what holds the group occurs."""
        low, high = low * group.low, high * group.high
        if group.term.kind == "choice":
            low, choice = 0, next(self._choices)
        for item in group.term.items:
            if item.term.kind != "leaf":
                yield Row(f"{indent}({_HEADINGS[item.term.kind]}){_mark(item)}")
                yield from self._group(item, f"{indent}  ", low, high, choice)
                continue
            counts = low * item.low, high * item.high
            if (wildcard := item.term.wildcard) is not None:
                allowed = describe(wildcard)
                row = Row(
                    f"(any){_mark(item)}: {allowed}", "children", _entry("*", *counts, allowed)
                )
            else:
                row = self._member(steps_of(item.term)[0], _mark(item), *counts)
            entry = row.entry if choice is None else {**row.entry, "choice": choice}
            yield Row(indent + row.line, "children", entry)

    def _attributes(self) -> Iterator[Row]:
        for step in self._siblings:
            if step.is_attribute:
                low = int(step.declaration.use == "required")
                row = self._member(step, _MARKS[low, 1], low, 1)
                yield Row(row.line, "attributes", {**row.entry, "required": bool(low)})
        if (wildcard := self._shape.attribute_wildcard) is not None:
            allowed = describe(wildcard).replace("element", "attribute")
            yield Row(f"@(any)*: {allowed}", "attributes", _entry("*", 0, math.inf, allowed))

    def _member(self, step: Step, mark: str, low: int, high: float) -> Row:
        shape = self._shapes.of_type(step.type)
        name = label(step, self._siblings).removeprefix("@")
        entry = _entry(name, low, high, _type_name(step.type))
        notes = [describe_values(shape.scalar) if shape.scalar else entry["type"]]
        if shape.scalar and notes[0] != entry["type"]:
            entry["value"] = notes[0]
        if shape.scalar and shape.required_keys:
            entry["needs"] = shape.required_keys
            notes.append(f"needs {' '.join(shape.required_keys)}")
        if step.type.abstract:
            entry["abstract"] = True
            notes.append("abstract")
        entry |= _constraints(step)
        notes += (key if it is True else f'{key} "{it}"' for key, it in _constraints(step).items())
        if (prefix := self._prefix(step)) is not None:
            entry["prefix"] = prefix
            name = f"{prefix}:{step.expanded_name[1]}" if prefix else name
            notes += [] if prefix else ["in no namespace"]
        is_documented = low or len(self._siblings) <= _MOST_DOCUMENTED
        if note := step.documentation(_LINE_DOCUMENTATION) if is_documented else "":
            entry["documentation"] = note
        return Row(
            _line(f"{'@' * step.is_attribute}{name}{mark}: {', '.join(notes)}", note), "", entry
        )

    def _prefix(self, step: Step) -> str | None:
        """None where the name needs no prefix, and empty for a child that is unqualified."""
        uri = step.expanded_name[0]
        if uri == ("" if step.is_attribute else self._step.expanded_name[0]):
            return None
        if uri in ("", XML_NAMESPACE):
            return uri and "xml"
        prefix = self._navigator.grammar.prefixes.get(uri, "ns")
        while self._namespaces.setdefault(prefix, uri) != uri:
            prefix += "_"
        return prefix

    def _variants(self) -> Iterator[Row]:
        """The types and the elements that may take this one's place."""
        step = self._step
        if step.is_attribute:
            return
        declared = step.declaration.type
        for each in step.declaration.alternatives:
            condition = f"if {each.path}" if each.path else "otherwise"
            line = f"Its type is {_type_name(each.type)} {condition}."
            yield Row(line, "alternatives", {"type": _type_name(each.type), "test": each.path})
        types = self._shapes.derived_types(step.declaration) if step.type is declared else []
        if types:
            verb = "must" if declared.abstract else "may"
            yield Row(f"xsi:type {verb} name one of these. To see one, add [@xsi:type='NAME']:")
        longest = _LINE_DOCUMENTATION if len(types) <= _MOST_DOCUMENTED else 0
        for each in types:
            name = self._shapes.type_label(each, declared)
            yield _named("types", name, documentation(each, longest) if longest else "")
        names = [it.local_name for it in substitutes(step.declaration) if not it.abstract]
        yield from [Row("These elements may stand in its place:")] if names else ()
        yield from (Row(name, "substitutes", name) for name in names)

    def _values(self) -> Iterator[Row]:
        if (scalar := self._shape.scalar) and (values := allowed_values(scalar)):
            notes = value_documentation(scalar, _LINE_DOCUMENTATION)
            yield Row(f"Its value is one of these {len(values):,}:")
            yield from (_named("values", it, notes.get(it, ""), f'"{it}"') for it in values)


def _simplified(particle: Particle) -> Particle:
    """Without groups that change nothing. An element with substitutes becomes a choice."""
    term, low, high = particle
    if term.kind == "leaf" and (term.wildcard is not None or len(steps_of(term)) == 1):
        return particle
    if term.kind == "leaf":
        leaves = (
            Term("leaf", declarations={it.name: it.declaration}, reference=term.reference)
            for it in steps_of(term)
        )
        return Particle(Term("choice", [Particle(leaf, 1, 1) for leaf in leaves]), low, high)
    items: list[Particle] = []
    for item in map(_simplified, term.items):
        if item.term.kind == term.kind and not _mark(item):
            items += item.term.items
        elif item.term.kind == "leaf" or item.term.items:
            items.append(item)
    if len(items) == 1 and (items[0].low < 2 or low == high == 1):
        return Particle(items[0].term, low * items[0].low, high * items[0].high)
    return Particle(Term(term.kind, items), low, high)


def _content(particle: Particle) -> str:
    """In the notation of DTDs, with `&` for any order."""

    def written(each: Particle) -> str:
        if each.term.kind == "leaf":
            return "".join(map(label, steps_of(each.term))) or "#any"
        return _SEPARATORS[each.term.kind].join(map(enclosed, each.term.items))

    def enclosed(each: Particle) -> str:
        return (written(each) if each.term.kind == "leaf" else f"({written(each)})") + _mark(each)

    top = _simplified(particle)
    return enclosed(top) if _mark(top) else written(top)


def _mark(particle: Particle) -> str:
    term, low, high = particle
    if term.kind in ("sequence", "all") and term.emptiable and high == 1:
        return ""  # its items say that they are optional
    return _MARKS.get((low, high), f"{{{low},{'' if high == math.inf else high}}}")


def _entry(name: str, low: int, high: float, type_name: str) -> Json:
    most = "unbounded" if high == math.inf else high
    return {"name": name, "min": low, "max": most, "type": type_name}


def _constraints(step: Step) -> Json:
    declaration = step.declaration
    found = {key: getattr(declaration, key) for key in ("fixed", "default")}
    found["nillable"] = (getattr(declaration, "nillable", None) and step.name[0] != "@") or None
    return {key: value for key, value in found.items() if value is not None}


def _type_name(xsd_type: Any) -> str:
    if not xsd_type.name:
        return "(anonymous)"
    return f"{'xs:' * xsd_type.name.startswith(XS)}{xsd_type.local_name}"


def _named(key: str, name: str, note: str, written: str = "") -> Row:
    return Row(_line(written or name, note), key, name, note)


def _line(text: str, note: str) -> str:
    return f"{text} — {note}" if note else text
