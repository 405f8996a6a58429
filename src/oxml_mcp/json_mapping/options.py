"""What steers a conversion: the fields of xml_transform, which are also a plugin's config."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from oxml_mcp.document.external import File
from oxml_mcp.errors import TransformError, truncate
from oxml_mcp.json_mapping.namespaces import split_qualified
from oxml_mcp.json_mapping.pointers import split_pointer
from oxml_mcp.limits import MIB
from oxml_mcp.remedies import Remedy

DIRECTIONS = ("xml_to_json", "json_to_xml", "xslt")
PHASES = ("arguments", "result", "both")
_FOR_JSON = ("root_name", "force_list", "lossless")
_FOR_XSLT = ("stylesheet", "parameters", "serialization", "schemas")


@dataclass(frozen=True)
class Options:
    direction: str
    root_name: str | None = None
    pointer: str = ""
    max_output_bytes: int = MIB
    force_list: Collection[str] = ()
    lossless: bool = True
    phase: str = "both"
    #: For the direction "xslt". Only a gateway's own config gives a `File`.
    stylesheet: str | File | None = None
    parameters: Mapping[str, Any] | None = None
    serialization: Mapping[str, Any] | None = None
    schemas: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        _check_field("pointer", split_pointer, self.pointer)
        if self.root_name:
            _check_field("root_name", split_qualified, self.root_name)
        if isinstance(self.force_list, str):
            raise OptionError("force_list", "`force_list` must be a list of element names.")
        for name in self.force_list:
            if name != "*":
                _check_field("force_list", split_qualified, name)

    def runs_on(self, phase: str) -> bool:
        return self.phase in (phase, "both")


class OptionError(TransformError):
    """`field` is the config's field that is unknown, missing or wrong."""

    def __init__(self, field: str, cause: str, remedy: Remedy | None = None) -> None:
        super().__init__(cause, remedy)
        self.field = field


_FIELDS: Mapping[str, tuple[str, Callable[[Any], bool]]] = {
    "direction": ("xml_to_json, json_to_xml or xslt", lambda value: value in DIRECTIONS),
    "root_name": ("a string", lambda value: isinstance(value, str)),
    "pointer": ("a string", lambda value: isinstance(value, str)),
    "max_output_bytes": ("a number of bytes", lambda value: type(value) is int and value >= 0),
    "force_list": (
        "a list of element names",
        lambda value: isinstance(value, list) and all(isinstance(name, str) for name in value),
    ),
    "lossless": ("true or false", lambda value: isinstance(value, bool)),
    "phase": ("arguments, result or both", lambda value: value in PHASES),
    "stylesheet": ("a string", lambda value: isinstance(value, str | File)),
    "parameters": ("an object", lambda value: isinstance(value, Mapping)),
    "serialization": ("an object", lambda value: isinstance(value, Mapping)),
    "schemas": (
        "an object of strings",
        lambda value: isinstance(value, Mapping) and all(type(v) is str for v in value.values()),
    ),
}


def read_options(config: object) -> Options:
    """Checks a plugin's config. As in a tool call, null means absent."""
    if not isinstance(config, Mapping):
        raise OptionError("", "The config must be an object with a `direction`.")
    for field, value in config.items():
        if field not in _FIELDS:
            raise OptionError(
                field, f"There is no field `{truncate(str(field))}`. Use: {', '.join(_FIELDS)}."
            )
        wanted, accepts = _FIELDS[field]
        if value is not None and not accepts(value):
            raise OptionError(field, f"`{field}` must be {wanted}.")
    if config.get("direction") == "xslt" and not config.get("stylesheet"):
        raise OptionError("direction", "The direction xslt needs a `stylesheet`.")
    for field in _FOR_JSON if config.get("direction") == "xslt" else _FOR_XSLT:
        if config.get(field) is not None and config.get("direction"):
            raise OptionError(
                field, f"`{field}` does not go with the direction {config['direction']}."
            )
    if config.get("direction") is None:
        raise OptionError(
            "direction", "`direction` is missing. Use xml_to_json, json_to_xml or xslt."
        )
    return Options(**{field: value for field, value in config.items() if value is not None})


def _check_field(field: str, check: Callable[[str], object], value: str) -> None:
    try:
        check(value)
    except TransformError as error:
        fault = error.cause.removesuffix(".")
        remedy = Remedy(f"Correct {{{field}}}.")
        raise OptionError(field, f"{fault}.", remedy) from None
