"""The names under which a file may be saved. The rule is the same on every system."""

from __future__ import annotations

import re

from oxml_mcp.errors import ArgumentError
from oxml_mcp.store.errors import quote_names

_MOST_STEPS = 32
_STEP_BYTES = 255
_FAULTS = {
    r"^(?:[/\\~]|[A-Za-z]:)": "it must be relative to the folder for saved files",
    r"(?:^|/)\.": "no part of it may begin with a dot",
    r"\\": "folders are separated by /",
    r"//|/\Z|^\Z": "a part of it is empty",
    r'[\x00-\x1f\x7f-\x9f\ud800-\udfff<>:"|*?]|!/': (
        'it has a control character, "!/" or one of <>:"|*?'
    ),
    r"[. ](?:/|\Z)": "no part of it may end in a dot or a space",
    r"(?i)(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|\Z)": "Windows keeps it for a device",
}


def steps_of(name: str) -> list[str]:
    """The folders and the file. Raises ArgumentError unless the name stays below its folder."""
    steps = name.split("/")
    cause = next((cause for fault, cause in _FAULTS.items() if re.search(fault, name)), None)
    if not cause and (steps[_MOST_STEPS:] or any(len(s.encode()) > _STEP_BYTES for s in steps)):
        cause = "it is too long"
    if cause:
        raise ArgumentError(
            f"Nothing can be saved as {quote_names(name)}: {cause}. "
            'A name is like "totals.csv" or "reports/may.xml".'
        )
    return steps
