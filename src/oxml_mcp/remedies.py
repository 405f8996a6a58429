"""What to do about an error or a hint, as data. Each host says it in its own terms.

The engine knows a setting by one name, such as `namespaces`. To a model that is an argument, in
the shell it is `-n`, and on the page it is a field that a button fills in.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from oxml_mcp.lazy import regex

_PLACEHOLDER = regex(r"\{([a-z_]+)\}")
_OPENING_CHARACTERS = 30
_MOST_ALIKE = 3


class Remedy:
    """Advice, and values to try: `Remedy("Bind it with {namespaces}.", namespaces={"a": uri})`.

    In `advice`, `{name}` stands for a setting or a tool. A user's text belongs in the cause or in
    `settings`, never in `advice`.
    """

    def __init__(self, advice: str = "", /, **settings: Any) -> None:
        self.advice = advice
        self.settings: Mapping[str, Any] = settings

    def __repr__(self) -> str:
        return f"Remedy({self.advice!r}, **{self.settings!r})"


class Hint(str):
    """A remark on a result. As a `str` it is worded for Python; a plain `str` is a hint too."""

    cause: str
    remedy: Remedy | None

    def __new__(cls, cause: str, remedy: Remedy | None = None) -> Hint:
        hint = super().__new__(cls, Wording().explain(cause, remedy))
        hint.cause, hint.remedy = cause, remedy
        return hint


class Wording:
    """Words remedies for a Python caller. Other hosts override `name` and `suggest`."""

    def name(self, setting: str) -> str:
        """What the user calls a setting or a tool."""
        if setting == "json_to_xml":
            return "json_to_xml()"
        if setting == "external_files":
            return "`schemas` or `resolve`"
        return f"{setting.removeprefix('xml_')}()" if is_tool(setting) else f"`{setting}`"

    def suggest(self, settings: Mapping[str, Any]) -> str:
        """A sentence that tells how to try these values."""
        return "Try " + ", ".join(f"{name}={value!r}" for name, value in settings.items())

    def explain(self, cause: str, remedy: Remedy | None) -> str:
        if remedy is None:
            return cause
        advice = _PLACEHOLDER.sub(lambda match: self.name(match[1]), remedy.advice)
        suggestion = self.suggest(remedy.settings) if remedy.settings else ""
        return " ".join(filter(None, (cause, advice, suggestion)))

    def hint(self, hint: str) -> str:
        return self.explain(hint.cause, hint.remedy) if isinstance(hint, Hint) else hint


def distinct_hints(hints: Sequence[str]) -> list[str]:
    """Each hint once, and only a few that begin alike, as those about many files do."""
    if len(hints) < 2:
        return list(hints)
    alike: Counter[str] = Counter()
    kept = []
    for hint in dict.fromkeys(hints):
        alike[opening := hint[:_OPENING_CHARACTERS]] += 1
        if alike[opening] <= _MOST_ALIKE:
            kept.append(hint)
    more = alike.total() - len(kept)
    return [*kept, f"There are {more:,} more hints like these."] if more else kept


def argument_for(setting: str) -> str:
    """Only the shell has an option of its own for DTDs, entities and included files."""
    return "schemas" if setting == "external_files" else setting


def is_tool(name: str) -> bool:
    return name.startswith("xml_")
