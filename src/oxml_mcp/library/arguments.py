"""Checks the arguments of the library's functions against their annotations."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from inspect import isfunction, signature
from types import NoneType, UnionType
from typing import IO, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from oxml_mcp.errors import ArgumentError, truncate

F = TypeVar("F", bound=Callable[..., Any])

_NOUNS: dict[object, str] = {NoneType: "None", os.PathLike: "a Path", IO: "an open file"}
#: The internal classes in annotations, as users know them.
_BY_NAME = {
    "Queryable": "a parsed document, a node or a collection",
    "Xml": "an XmlDocument",
    "Parsed": "an XmlDocument",
    "File": "",
    "Document": "",
}


class ArgumentTypeError(ArgumentError, TypeError):
    """An argument is missing, unknown or of the wrong type."""


def checked(target: F) -> F:
    """Decorates a function, or a class for its constructor and all its public methods."""
    if isinstance(target, type):
        for name, member in list(vars(target).items()):
            if isfunction(member) and (
                name in ("__init__", "__call__") or not name.startswith("_")
            ):
                setattr(target, name, checked(member))
        return target
    parameters = Parameters(target)

    @wraps(target)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if Iterator in map(_kind, (*arguments, *keywords.values())):  # checking would use it up
            arguments = tuple(map(_listed, arguments))
            keywords = {name: _listed(value) for name, value in keywords.items()}
        parameters.check(arguments, keywords)
        return target(*arguments, **keywords)

    return call  # type: ignore[return-value]


class Parameters:
    """Of a function or a dataclass. They are looked at on first use, to keep the import short."""

    def __init__(self, target: Callable[..., Any]) -> None:
        self._target = target

    def check(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> None:
        types, positional, required = self._declared
        given = dict(zip(positional, arguments, strict=False), **keywords)
        if len(given) < len(arguments) + len(keywords):
            raise self._error("has too many arguments, or one of them twice.")
        for name, value in given.items():
            if name not in types:
                known = ", ".join(each for each in types if each != "self")
                raise self._error(f"has no argument `{truncate(name)}`. It takes: {known}.")
            if not _fits(value, types[name]):
                shown = truncate(repr(value), 60)
                raise self._error(f"needs {_described(types[name])} as `{name}`, not {shown}.")
        if not given.keys() >= required:
            raise self._error(f"needs the argument `{min(required - given.keys())}`.")

    def _error(self, fault: str) -> ArgumentTypeError:
        return ArgumentTypeError(f"{self._target.__qualname__.removesuffix('.__init__')}() {fault}")

    @cached_property
    def _declared(self) -> tuple[dict[str, Any], list[str], set[str]]:
        """The type of each, the names of the positional ones, and those of the required."""
        hints = get_type_hints(self._target)
        types: dict[str, Any] = {}
        positional, required = [], set()
        for name, parameter in signature(self._target).parameters.items():
            if parameter.kind is parameter.VAR_KEYWORD:  # which is Unpack[SomeTypedDict]
                options = get_type_hints(get_args(hints[name])[0])
                types |= {option: kind | None for option, kind in options.items()}
                continue
            types[name] = hints.get(name, Any)
            positional += [name] * (parameter.kind is not parameter.KEYWORD_ONLY)
            required |= {name} if parameter.default is parameter.empty else set()
        return types, positional, required


def _kind(value: object) -> object:
    return Iterator if hasattr(value, "__next__") and not hasattr(value, "read") else None


def _listed(value: Any) -> Any:
    return list(value) if _kind(value) else value


def _fits(value: Any, kind: Any) -> bool:
    if kind is Any or type(value) is kind:
        return True
    origin, members = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        return type(value) in members or any(_fits(value, member) for member in members)
    if origin is Literal:
        return value in members
    if origin is IO:
        return hasattr(value, "read")
    if origin is Mapping:
        pairs = value.items() if isinstance(value, Mapping) else None
        return pairs is not None and all(
            _fits(k, members[0]) and _fits(v, members[1]) for k, v in pairs
        )
    if origin in (Iterable, Collection, Sequence):
        is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes)
        return is_list and not hasattr(value, "read") and all(_fits(v, members[0]) for v in value)
    with suppress(TypeError):  # a protocol cannot be checked
        return isinstance(value, origin) and not (origin is int and type(value) is bool)
    return True


def _described(kind: Any) -> str:
    origin, members = get_origin(kind) or kind, get_args(kind)
    if origin in (Union, UnionType):
        nouns = dict.fromkeys(_described(m) for m in members if m is not NoneType)
        return " or ".join(filter(None, nouns))
    if origin is Literal:
        return " or ".join(map(repr, members))
    if origin is Mapping:
        return f"a dict of {_described(members[0])} to {_described(members[1])}"
    if origin in (Iterable, Collection, Sequence):
        return f"a list of {_described(members[0])}"
    return _NOUNS.get(origin) or _BY_NAME.get(origin.__name__, str(origin.__name__))
