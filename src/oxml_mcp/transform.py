"""Conversion in the path of a tool call: the two hooks, a chain of them, and a pipeline step.

A config is the plugin's, as JSON values. No input is changed.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from oxml_mcp.document import parse
from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import OxmlError, TransformError
from oxml_mcp.json_mapping import json_to_xml, xml_to_json
from oxml_mcp.json_mapping.options import OptionError, Options, read_options
from oxml_mcp.json_mapping.output_limit import OutputLimit
from oxml_mcp.json_mapping.pointers import read_slot, replace_slot, split_pointer
from oxml_mcp.limits import MIB, NATIVE, Limits, utf8_size
from oxml_mcp.lru import Lru
from oxml_mcp.operations import Context, Source
from oxml_mcp.operations.sources import looks_like_location
from oxml_mcp.operations.transform import convert, xml_in
from oxml_mcp.xslt.errors import TransformationError

__all__ = [
    "ChainEntry",
    "Failed",
    "Modified",
    "Unchanged",
    "json_to_xml",
    "run_chain",
    "run_step",
    "transform_arguments",
    "transform_result",
    "xml_to_json",
]

Config: TypeAlias = Mapping[str, Any]
Phase: TypeAlias = Literal["arguments", "result"]
#: Takes `supplied`. It decides which files a stylesheet reaches.
NewResolver: TypeAlias = Callable[..., Resolver]

# The hooks are plain functions of a config, so no caller holds a loaded stylesheet.
_STYLESHEETS = Lru[Hashable, Any](64 * MIB)


@dataclass(frozen=True)
class Modified:
    value: Any


@dataclass(frozen=True)
class Unchanged:
    """The config is for the other phase."""


@dataclass(frozen=True)
class Failed:
    #: May name a key or a tag of the value, but holds no excerpt of it.
    message: str


Outcome: TypeAlias = Modified | Unchanged | Failed


@dataclass(frozen=True)
class ChainEntry:
    id: str
    config: Config
    #: The tools that the entry applies to, or None for all.
    tools: Collection[str] | None = None

    def applies_to(self, tool_name: str) -> bool:
        return self.tools is None or tool_name in self.tools


def transform_arguments(value: Any, config: Config, limits: Limits = NATIVE) -> Outcome:
    return _run_hook("arguments", value, config, limits)


def transform_result(value: Any, config: Config, limits: Limits = NATIVE) -> Outcome:
    return _run_hook("result", value, config, limits)


def run_chain(
    chain: Iterable[ChainEntry],
    phase: Phase,
    tool_name: str,
    value: Any,
    limits: Limits = NATIVE,
    *,
    resolver: NewResolver = Resolver,
) -> tuple[Any, list[tuple[str, Failed]]]:
    """The value after each entry in turn, and the id of each that failed and was passed over."""
    failures = []
    for entry in chain:
        if entry.applies_to(tool_name):
            match _run_hook(phase, value, entry.config, limits, resolver):
                case Modified(modified):
                    value = modified
                case Failed() as failure:
                    failures.append((entry.id, failure))
    return value, failures


def run_step(
    context: Mapping[str, Any],
    config: Config,
    limits: Limits = NATIVE,
    *,
    resolver: NewResolver = Resolver,
) -> Any:
    """A `plugin_transform` step's output: the context with one slot replaced.

    Unlike the chain, it raises TransformError on a failure.
    """
    outcome = _run_hook("result", context, config, limits, resolver)
    if isinstance(outcome, Failed):
        raise TransformError(outcome.message)
    return outcome.value if isinstance(outcome, Modified) else context


def _run_hook(
    phase: Phase, value: Any, config: Config, limits: Limits, resolver: NewResolver = Resolver
) -> Outcome:
    try:
        options = read_options(config)
        if not options.runs_on(phase):
            return Unchanged()
        if options.direction == "xslt":
            return Modified(_transform_slot(value, options, limits, resolver))
        return Modified(convert(value, options, limits).value)
    except TransformationError as error:  # whose cause may quote the value
        return Failed(f"The transformation fails{error.place} ({error.code}).")
    except OxmlError as error:
        message, _, _excerpt = str(error).partition("\n")
        return Failed(message)


def load_stylesheet(options: Options, limits: Limits, resolver: NewResolver) -> tuple[Any, Context]:
    """The request to run, and its context."""
    from oxml_mcp.operations import xslt  # slow to import

    context, given = Context(limits), options.stylesheet
    context.resolver = resolver(supplied=options.schemas)
    context.resolver.cache = _STYLESHEETS
    main = File("", _checked_text(given)) if isinstance(given, str) else given
    request = xslt.Request(main, options.parameters, serialization=options.serialization)
    return xslt.load(request, context), context


def _checked_text(stylesheet: str) -> str:
    if looks_like_location(stylesheet):
        raise OptionError("stylesheet", "Here `stylesheet` is the text itself, and not a path.")
    return stylesheet


def _transform_slot(value: Any, options: Options, limits: Limits, resolver: NewResolver) -> Any:
    from oxml_mcp.operations import xslt

    keys = split_pointer(options.pointer)
    text = xml_in(read_slot(value, keys), keys, options.direction)
    request, context = load_stylesheet(options, limits, resolver)
    # The value comes from outside, so it reaches no file.
    (result,) = xslt.run(request, Source(tree=parse(text, limits)), context)
    if result.documents:
        raise TransformError("The stylesheet writes result documents, and a slot takes one output.")
    OutputLimit(limits, options.max_output_bytes).check(utf8_size(result.principal.output))
    return replace_slot(value, keys, result.principal.output)
