"""What a stylesheet declares, by name. `declarations.py` fills it, and instructions look in it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.external import File
from oxml_mcp.limits import MIB, Limits
from oxml_mcp.lru import Lru
from oxml_mcp.xpath import Items
from oxml_mcp.xpath.context import Evaluate
from oxml_mcp.xpath.declarations import UserFunction
from oxml_mcp.xslt.expressions import Expressions
from oxml_mcp.xslt.source import Module, StyleElement
from oxml_mcp.xslt.templates import Mode, Rule, Template

_KEPT_DOCUMENT_BYTES = 32 * MIB


class GlobalVariable(NamedTuple):
    written: StyleElement
    #: Compiles it on the first call. For a parameter, it takes the supplied value from the run.
    compute: Callable[[], Evaluate[Items]]


@dataclass(eq=False)
class Program:
    limits: Limits
    #: Takes the program, followed by the arguments of `expressions.Find`.
    find_function: Callable[..., Any]
    #: True for the program that `use-when` sees, which has only static variables.
    is_static: bool = False
    #: Whether each branch of a template is translated only when it is first taken.
    is_lazy: bool = False
    #: For a language that embeds XSLT: how to translate its elements, by their full names.
    embedding: Mapping[str, Any] = field(default_factory=dict)
    modules: dict[str, Module] = field(default_factory=dict)
    variables: dict[str, GlobalVariable] = field(default_factory=dict)
    templates: dict[str, Template] = field(default_factory=dict)
    attribute_sets: dict[str, list[Template]] = field(default_factory=dict)
    functions: dict[tuple[str, int], tuple[UserFunction, StyleElement]] = field(
        default_factory=dict
    )
    #: For a `func:function` and a number of arguments, the function that builds a call.
    exslt_functions: dict[tuple[str, int], Callable[..., Any]] = field(default_factory=dict)
    #: `keys.Key` and `accumulators.Accumulator`.
    keys: dict[str, Any] = field(default_factory=dict)
    accumulators: dict[str, Any] = field(default_factory=dict)
    #: The serialization parameters of each `xsl:output`, with "" for the unnamed one.
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    character_maps: dict[str, Mapping[str, str]] = field(default_factory=dict)
    #: For a namespace of the stylesheet, the prefix and the namespace that it has in the result.
    aliases: dict[str, tuple[str, str]] = field(default_factory=dict)
    #: The attributes of each `xsl:mode`, and {} for a mode that only templates name.
    mode_settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    read_rules: Callable[[str, Mode], Iterable[Rule]] = field(default=lambda name, mode: ())
    #: The `xsl:global-context-item`.
    global_context: StyleElement | None = None
    #: Whether the principal module has version 1.0.
    is_compatible: bool = False
    #: Gives a document without the white space that the stylesheet does not want.
    strip: Callable[[Document], Document] = field(default=lambda document: document)
    #: The documents whose nodes are in static variables.
    static_documents: list[Document] = field(default_factory=list)
    #: The files that runs have read, each as parsed and as stripped.
    documents: Lru[File, tuple[Document, Document]] = field(
        default_factory=lambda: Lru(_KEPT_DOCUMENT_BYTES)
    )
    _modes: dict[str, Mode] = field(default_factory=dict)
    _parameter_slots: dict[str, int] = field(default_factory=dict)

    @cached_property
    def expressions(self) -> Expressions:
        return Expressions(self.limits, self.variables, partial(self.find_function, self))

    def mode(self, name: str) -> Mode:
        if name not in self._modes:
            settings = self.mode_settings.get(name, {})
            self._modes[name] = Mode(settings, lambda mode: self.read_rules(name, mode))
        return self._modes[name]

    def rules(self) -> Iterable[Rule]:
        """The rules of the modes that have been used."""
        return (
            rule
            for mode in list(self._modes.values())
            for rules in mode.index.values()
            for rule in rules
        )

    def parameter_slot(self, name: str) -> int:
        """A name has one slot in all templates, so a caller need not know which one it calls."""
        if name not in self._parameter_slots:
            self._parameter_slots[name] = next(self.expressions.slots)
        return self._parameter_slots[name]
