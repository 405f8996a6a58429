"""Forms of standard tools that cost almost nothing at import, to keep a command's start short.

`@dataclass(frozen=True)` compiles six methods for each class, and `re.compile` takes up to several
milliseconds. Together they took a third of a small query's whole process.
"""

from __future__ import annotations

import re
import sys
from _thread import RLock  # `threading` is slow to import
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from importlib.util import find_spec, module_from_spec
from operator import attrgetter
from typing import Any, AnyStr, ClassVar, cast, dataclass_transform


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Compiled on first use. Call its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Regex(pattern, flags))


class _Regex:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # asked by copy and pickle
            raise AttributeError(name)
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # so that the next use does not come here
        return value


def get_close_matches(word: str, known: Iterable[str], n: int, cutoff: float) -> list[str]:
    import difflib

    return difflib.get_close_matches(word, known, n, cutoff)


def unquote(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    return unquote(text)


def defer_package(name: str) -> None:
    """Lets a package's modules be imported without its `__init__.py`, until that is needed."""
    spec = find_spec(name)
    if name in sys.modules or not (spec and (loader := spec.loader)):
        return
    package = sys.modules[name] = module_from_spec(spec)

    def initialize(attribute: str) -> object:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = initialize


def html_entities() -> Mapping[str, str]:
    """Each name, with its semicolon, and its text."""
    from html.entities import html5

    return html5


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Record:
    """A dataclass whose methods are shared. Mypy checks its arguments and that it stays frozen."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[dict[str, Any]]
    _factories: ClassVar[dict[str, Any]]
    _compared: ClassVar[Any]

    def __init_subclass__(cls, eq: bool = True) -> None:
        for name in _DERIVED:
            setattr(cls, name, _Derived(name))
        if not eq:
            cls.__eq__, cls.__hash__ = object.__eq__, object.__hash__  # type: ignore[method-assign]

    def __init__(self, *values: Any, **named: Any) -> None:
        own = self._defaults | named
        for name, value in zip(self.__match_args__, values):  # noqa: B905
            own[name] = value
        for name in self._factories:
            if name not in own:
                own[name] = self._factories[name]()
        self.__dict__ = own
        self.__post_init__()

    def __post_init__(self) -> None:
        pass

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._compared(self) == self._compared(other)

    def __hash__(self) -> int:
        return hash(self._compared(self))

    def __repr__(self) -> str:
        shown = ", ".join(repr(getattr(self, name)) for name in self.__match_args__)
        return f"{type(self).__name__}({shown})"


_DERIVED = ("__dataclass_fields__", "__match_args__", "_defaults", "_factories", "_compared")
_deriving = RLock()


class _Derived:
    """Stands in for an attribute of a `Record` class until one is read. Few commands use many."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, _: object, cls: type[Record]) -> object:
        with _deriving:
            if type(vars(cls)[self._name]) is _Derived:
                _derive(cls)
        return vars(cls)[self._name]


def _derive(cls: Any) -> None:
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass() would derive one, slowly
    if type(vars(cls)["__dataclass_fields__"]) is _Derived:  # else a RecursionError came between
        dataclass(init=False, repr=False, eq=False, match_args=False)(cls)
    declared = fields(cls)
    positional = tuple(f.name for f in declared if f.init and not f.kw_only)
    cls.__match_args__ = positional  # type: ignore[misc]
    cls._defaults = {f.name: f.default for f in declared if f.default is not MISSING}
    cls._factories = {
        f.name: f.default_factory for f in declared if f.default_factory is not MISSING
    }
    cls._compared = attrgetter("__class__", *(f.name for f in declared if f.compare))
