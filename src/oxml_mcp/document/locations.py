"""Locations as documents and schemas write them: relative paths and URLs. Nothing is opened."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from itertools import takewhile
from operator import eq

from oxml_mcp.errors import truncate
from oxml_mcp.lazy import regex, unquote

_ABSOLUTE = regex(r"[a-zA-Z][\w+.-]*:|/")
_ORIGIN = regex(r"[a-zA-Z][\w+.-]*://[^/]*")
_DIGITS = regex(r"\d+")
_VERSION = regex(r"\b[vV]\d|\b\d+\.\d|\A[\d_-]+\Z")
_DATE = regex(r"(?:19|20)\d\d[\d._-]*")
# These names say nothing about which file is in them.
_FOLDER_FOR_COPIES = regex(r"(?:vendor|lib|local|schema|xsd|dtd|import|include)s?", re.I)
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
    ours, theirs = _differing_folders(name, path)
    # Folders further up say where a copy is kept, as in /opt/shop-1.4/lib/xsd.
    kept, wanted = _versions(ours[:2]), _versions(theirs)
    return any(kept[form].isdisjoint(wanted[form]) for form in kept.keys() & wanted.keys())


def is_other_folder(name: str, path: str) -> bool:
    """Whether two paths end in one file name, but in folders such as `billing` and `shipping`."""
    ours, theirs = _differing_folders(name, path)
    return bool(theirs) and not all(map(_FOLDER_FOR_COPIES.fullmatch, ours))


def _differing_folders(name: str, path: str) -> tuple[list[str], list[str]]:
    """From the innermost one that differs, outwards. Both are empty for two file names."""
    ours, theirs = (
        _steps_backwards(_ORIGIN.sub("", each, 1)) for each in (join_location("", name), path)
    )
    shared = sum(takewhile(bool, map(eq, ours, theirs)))
    return (ours[shared:], theirs[shared:]) if shared else ([], [])


def _versions(folders: list[str]) -> dict[str, set[tuple[str, ...]]]:
    """The numbers in these names, by their form. A date says nothing against a version."""
    found: dict[str, set[tuple[str, ...]]] = {}
    for folder in folders:
        if numbers := tuple(_DIGITS.findall(folder)):
            form = "version" if _VERSION.search(folder) else _DIGITS.sub("0", folder)
            found.setdefault("date" if _DATE.fullmatch(folder) else form, set()).add(numbers)
    return found


def quoted(location: str) -> str:
    return f'"{truncate(location, _LONGEST_LOCATION)}"'


def _steps_backwards(path: str) -> list[str]:
    return [step for step in reversed(path.split("/")) if step not in ("", ".", "..")]
