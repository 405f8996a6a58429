"""Locations as documents and schemas write them: relative paths and URLs. Nothing is opened."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from oxml_mcp.errors import truncate

_ABSOLUTE = re.compile(r"[a-zA-Z][\w+.-]*:|/")
_ORIGIN = re.compile(r"[a-zA-Z][\w+.-]*://[^/]*")
_VERSION = re.compile(r"(?:\b[vV])?\d+(?:[._-]\d+)*")
_LONGEST_LOCATION = 300


def join_location(base: str, location: str) -> str:
    """`location` as seen from the file `base`, without `.` and with `..` only at the start."""
    location = unquote(location.strip()).replace("\\", "/")
    if not is_absolute(location):
        location = posixpath.join(posixpath.dirname(base), location)
    origin = _ORIGIN.match(location)
    start = origin.end() if origin else 0
    return location[:start] + posixpath.normpath(location[start:])


def rebase(base: str, xml_base: str) -> str:
    """The base that an `xml:base` attribute sets. A folder keeps its closing slash."""
    if not xml_base:
        return base
    return join_location(base, xml_base) + ("/" if xml_base.endswith("/") else "")


def is_absolute(location: str) -> bool:
    return bool(_ABSOLUTE.match(location))


def is_url(location: str) -> bool:
    return bool(_ORIGIN.match(location))


def is_below(path: str, folder: str) -> bool:
    return not folder or path.startswith(folder.rstrip("/") + "/")


def match_by_suffix(path: str, names: Iterable[str]) -> list[str]:
    """The names that `path` ends in, or that end in `path`. Only the longest matches count."""
    wanted = _steps_backwards(path)
    by_length: dict[int, list[str]] = {}
    for name in names:
        if wanted and wanted[0] not in unquote(name):
            continue
        steps = _steps_backwards(join_location("", name))
        length = min(len(steps), len(wanted))
        if length and steps[:length] == wanted[:length]:
            by_length.setdefault(length, []).append(name)
    return by_length[max(by_length)] if by_length else []


def is_other_version(name: str, path: str) -> bool:
    """Whether two paths end in one file name, but in folders such as `v1` and `v2`."""
    ours, theirs = _steps_backwards(join_location("", name)), _steps_backwards(path)
    if ours[:1] != theirs[:1]:
        return False
    only_ours, only_theirs = set(ours) - set(theirs), set(theirs) - set(ours)
    return not {*map(_without_version, only_ours)}.isdisjoint(map(_without_version, only_theirs))


def _without_version(folder: str) -> str:
    return _VERSION.sub("0", folder)


def quoted(location: str) -> str:
    return f'"{truncate(location, _LONGEST_LOCATION)}"'


def _steps_backwards(path: str) -> list[str]:
    return [step for step in reversed(path.split("/")) if step not in ("", ".", "..")]
