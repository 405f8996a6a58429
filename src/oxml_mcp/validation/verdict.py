"""The one line that says what each validator found."""

from __future__ import annotations

from collections import Counter

from oxml_mcp.errors import format_list
from oxml_mcp.validation.report import Report

_MOST_SENTENCES = 6
_NOUNS = {"error": "error(s)", "warning": "warning(s)", "info": "note(s)"}


def verdict_of(report: Report) -> str:
    clean = format_list((each.name for each in report.checks if each.is_clean), "and")
    if report.valid:
        found = sum((each.severities for each in report.checks), Counter[str]())
        names = format_list((each.name for each in report.checks), "and")
        counts = f", with {_counted(found)}" if found else ""
        return " ".join([f"The document is valid against {names}{counts}.", *report.caveats])
    failed = [each for each in report.checks if each.severities["error"]]
    counts = _counted(sum((each.severities for each in failed), Counter()))
    if len(failed) > 1:
        parts = (f"{each.name}: {_counted(each.severities)}" for each in failed)
        counts += f", from {'; '.join(parts)}"
    names = format_list((each.name for each in failed), "and")
    others = [
        f"Against {each.name} it has {_counted(each.severities)}."
        for each in report.checks
        if each.severities and not each.severities["error"]
    ]
    others += [f"It is valid against {clean}."] * bool(clean)
    return " ".join(
        [f"The document is not valid against {names}: {counts}.", *others, *report.caveats]
    )


class Tally:
    """What the verdict on many documents says beyond how many are valid."""

    def __init__(self) -> None:
        self._failures: Counter[str] = Counter()
        self._caveats: Counter[str] = Counter()

    def add(self, report: Report) -> None:
        self._failures.update(
            {each.name: int(each.severities["error"] > 0) for each in report.checks}
        )
        self._caveats.update(report.caveats)

    def sentences(self) -> list[str]:
        sentences = [f"For {count:,} of them: {caveat}" for caveat, count in self._caveats.items()]
        if len(self._failures) > 1 and self._failures.total():
            counts = (f"{count or 'none'} against {name}" for name, count in self._failures.items())
            sentences.insert(0, f"Documents with errors: {', '.join(counts)}.")
        return sentences[:_MOST_SENTENCES]


def _counted(severities: Counter[str]) -> str:
    """Such as `2 error(s) and 1 warning(s)`. Plain violations need no such split."""
    if set(severities) == {"error"}:
        return f"{severities['error']} violation(s)"
    counts = (f"{severities[kind]} {noun}" for kind, noun in _NOUNS.items() if severities[kind])
    return format_list(counts, "and")
