"""Exact answers about XML: query, inspect, check, validate, format, convert, edit and compare.

The public names are those of `api.py`. It is imported on first use, because every command imports
this package and needs only a part of the engine.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from oxml_mcp.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # `from oxml_mcp import limits` asks here too, before it imports that module.
        is_module = name.isidentifier() and find_spec(f"{__name__}.{name}")
        if is_module or name not in __dir__():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module("oxml_mcp.api"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return ["__all__", *import_module("oxml_mcp.api").__all__, *globals()]
