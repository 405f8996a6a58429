"""YAML values that know their place in the file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from oxml_mcp.errors import OxmlError, truncate

_STANDARD_TAG = "tag:yaml.org,2002:"
_ALIAS_NAME = re.compile(r"(alias|anchor) '.*")
_INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,99}")
_FLOAT = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")


class ConfigError(OxmlError):
    def __init__(self, place: str, problem: str) -> None:
        super().__init__(f"{place}: {problem}")


def read_yaml(path: Path) -> Field:
    try:
        node = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except OSError as error:
        raise ConfigError(str(path), f"Cannot read the file: {error.strerror}.") from None
    except yaml.reader.ReaderError as error:
        raise ConfigError(
            str(path), f"Position {error.position}: {error.reason}. Save the file as UTF-8 text."
        ) from None
    except yaml.MarkedYAMLError as error:
        # The error's own text quotes the line, which may hold a secret.
        problem = ", ".join(filter(None, (error.context, error.problem)))
        problem = _ALIAS_NAME.sub(r"\1. Put a value that starts with * or & in quotes", problem)
        raise ConfigError(_place(path, error.problem_mark), f"Not YAML: {problem}.") from None
    if node is None:
        raise ConfigError(f"{path}:1:1", "The file is empty.")
    return Field(path, node, "The config", node)


@dataclass(frozen=True)
class Field:
    path: Path
    node: yaml.Node
    #: What messages call it.
    label: str
    #: The key that it is the value of, or else its own node.
    key: yaml.Node

    def __post_init__(self) -> None:
        if not self.node.tag.startswith(_STANDARD_TAG):
            raise self.error(
                "A YAML tag has no meaning here. Put a value that starts with ! in quotes."
            )

    @property
    def place(self) -> str:
        return _place(self.path, self.node.start_mark)

    def error(self, problem: str) -> ConfigError:
        return ConfigError(self.place, problem)

    def key_error(self, problem: str) -> ConfigError:
        return ConfigError(_place(self.path, self.key.start_mark), problem)

    def is_null(self) -> bool:
        return self.node.tag == _STANDARD_TAG + "null"

    def members(self) -> dict[str, Field]:
        """A mapping's fields, with those that `<<` merges in."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error(f"{self.label} must be a mapping of names to values.")
        own: dict[str, Field] = {}
        for key, value in self.node.value:
            name = Field(self.path, key, "A key", key).string()
            member = Field(self.path, value, f"`{truncate(name)}`", key)
            if own.setdefault(name, member) is not member:
                raise member.key_error(f"{member.label} is given twice.")
        merge = own.pop("<<", None)
        if merge is not None:
            for base in merge.items() if isinstance(merge.node, yaml.SequenceNode) else [merge]:
                own = base.members() | own
        return own

    def fields(self, required: Sequence[str], optional: Sequence[str]) -> dict[str, Field]:
        """A mapping with these names and no others. A null field is absent."""
        known = [*required, *optional]
        members = self.members()
        for name, member in members.items():
            if name not in known:
                close = get_close_matches(name, known, n=1)
                if self.node.flow_style and member.is_null() and not close:  # type: ignore[attr-defined]
                    # It may be the end of a password.
                    raise member.key_error("A value with a comma must be in quotes.")
                raise member.key_error(
                    f"There is no field {member.label} here. "
                    + (f"Did you mean `{close[0]}`?" if close else f"Use: {', '.join(known)}.")
                )
        present = {name: member for name, member in members.items() if not member.is_null()}
        for name in required:
            if name not in present:
                raise self.error(f"{self.label} has no `{name}`.")
        return present

    def items(self) -> list[Field]:
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.error(f"{self.label} must be a list.")
        label = f"This entry of {self.label}"
        return [Field(self.path, item, label, item) for item in self.node.value]

    def descendants(self) -> Iterator[Field]:
        if isinstance(self.node, yaml.CollectionNode):
            is_list = isinstance(self.node, yaml.SequenceNode)
            for child in self.items() if is_list else self.members().values():
                yield child
                yield from child.descendants()

    def string(self) -> str:
        """A scalar as it was written, so that 1.10 or 8080 needs no quotes."""
        if not isinstance(self.node, yaml.ScalarNode):
            raise self.error(f"{self.label} must be a string. Put it in quotes.")
        return str(self.node.value)

    def file(self) -> Path:
        """A path, which if relative starts from the config's folder."""
        return self.path.parent / self.string()

    def boolean(self) -> bool:
        if not isinstance(value := self.json(), bool):
            raise self.error(f"{self.label} must be true or false.")
        return value

    def one_of(self, choices: Sequence[str]) -> str:
        choice = self.string().lower()
        if choice not in choices:
            raise self.error(
                f'{self.label} is "{truncate(self.string())}", which is not supported. '
                f"Use: {', '.join(choices)}."
            )
        return choice

    def integer(self, minimum: int = 1, maximum: int = 2**53) -> int:
        value = self.json()
        if type(value) is not int or not minimum <= value <= maximum:
            raise self.error(f"{self.label} must be a whole number from {minimum} to {maximum:,}.")
        return value

    def json(self) -> Any:
        """Scalars are read as YAML 1.2 reads them: `no`, `on` and 2024-01-31 are strings."""
        if isinstance(self.node, yaml.MappingNode):
            return {name: member.json() for name, member in self.members().items()}
        if not isinstance(self.node, yaml.ScalarNode):
            return [item.json() for item in self.items()]
        text = self.string()
        if self.node.style:  # quoted, or a block
            return text
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        if _INTEGER.fullmatch(text):
            return int(text.replace("_", ""))
        if _FLOAT.fullmatch(text):
            return float(text)
        return None if self.is_null() else text


def _place(path: Path, mark: Any) -> str:
    return f"{path}:{mark.line + 1}:{mark.column + 1}"
