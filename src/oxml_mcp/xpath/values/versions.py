"""Version numbers, which are ordered part by part, so that 4.9 comes before 4.13."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

from oxml_mcp.lazy import regex

_VERSION = regex(r"[vV]?(\d{1,30}(?:\.\d{1,30})*)([-+_~][\w.+~-]+|\.?[a-zA-Z][\w.+~-]*)?", re.ASCII)
#: Matches the words of a name, in lower case. "conversion" and the like only end as "version" does.
_VERSION_NAME = regex(
    r"(?:^| )(?:ver|semver|(?!(?:a|di|in|re|e|per|sub|\w*con|[ei]\w+tr[ao])version)\w*versions?)"
    r"(?: ?(?:name|number|num|nr|no|id|string|prefix|override|min|max|from|to))?$"
)


@dataclass(slots=True, order=True, unsafe_hash=True, repr=False)  # frozen is slower to define
class Version:
    """What oxml:version() gives."""

    #: Without trailing zeros.
    parts: tuple[int, ...]
    #: A release comes after its pre-releases, such as `-rc1`.
    is_release: bool
    suffix: tuple[tuple[int, str], ...]
    text: str = field(compare=False)
    #: Made from a document's text because of its name. min() and max() give that text back.
    is_implicit: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return self.text


def parse_version(text: str, *, is_implicit: bool = False) -> Version | None:
    match = _VERSION.fullmatch(text)
    if match is None:
        return None
    parts = list(map(int, match[1].split(".")))
    while parts and not parts[-1]:
        parts.pop()
    runs = re.findall(r"([a-z]+)|(\d{1,30})", match[2].lower()) if match[2] else ()
    suffix = tuple((int(number or -1), word) for word, number in runs)
    return Version(tuple(parts), not runs, suffix, text, is_implicit)


@lru_cache(maxsize=1024)
def is_version_name(local_name: str) -> bool:
    """Such as `version`, `junit.version`, `version.junit`, `versionName` or `UBLVersionID`."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", local_name[-100:])).lower()
    return local_name.startswith("version.") or _VERSION_NAME.search(words) is not None
