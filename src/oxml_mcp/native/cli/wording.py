"""Remedies as the shell needs them: the names of commands, and options to type."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from oxml_mcp.remedies import Wording, is_tool

# Any other setting is the option of its own name: `root_name` is --root-name.
_OPTIONS = {
    "namespaces": "-n",
    "columns": "-c",
    "variables": "--var",
    "keys": "--key",
    "parameters": "-p",
    "xsd_document": "--xsd",
}
_WITH_FORMS = {
    "namespaces": "-n PREFIX=URI",
    "stylesheet": "STYLESHEET",
    "json_to_xml": "`oxml-mcp to-xml`",
    "external_files": "--resolve PATH",
}


class ShellWording(Wording):
    def name(self, setting: str) -> str:
        if is_tool(setting):
            return f"`oxml-mcp {setting.removeprefix('xml_')}`"
        return _WITH_FORMS.get(setting) or _option(setting)

    def suggest(self, settings: Mapping[str, Any]) -> str:
        words = (word for setting, value in settings.items() for word in _words(setting, value))
        return f"Try: {' '.join(map(_quoted, words))}"


def _quoted(word: str) -> str:
    """XPath is full of single quotes, which are hard to read inside single quotes."""
    import shlex  # seldom needed

    return f'"{word}"' if "'" in word and set(word).isdisjoint('"$`\\!') else shlex.quote(word)


def _option(setting: str) -> str:
    return _OPTIONS.get(setting, f"--{setting.replace('_', '-')}")


def _words(setting: str, value: object) -> Iterator[str]:
    if setting == "xpath":
        yield str(value)
    elif value is True:
        yield _option(setting)
    elif isinstance(value, Mapping):
        yield from _words(setting, [f"{key}={member}" for key, member in value.items()])
    else:
        for member in value if isinstance(value, list) else [value]:
            yield from (_option(setting), str(member))


FOR_SHELL = ShellWording()
