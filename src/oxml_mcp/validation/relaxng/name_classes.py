"""The sets of names that element and attribute patterns accept."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.validation.xsd.names import format_name, format_namespace

# No document has this in a name, so it stands for "any other".
_OTHER = "\0"


class Wildcard(NamedTuple):
    #: None for any namespace.
    uri: str | None
    excepted: NameClass


class NameClass(NamedTuple):
    #: Each as `{uri}local` or `local`.
    names: tuple[str, ...] = ()
    wildcards: tuple[Wildcard, ...] = ()

    def has(self, name: str) -> bool:
        return name in self.names or any(
            each.uri in (None, split_name(name)[0]) and not each.excepted.has(name)
            for each in self.wildcards
        )

    def samples(self) -> Iterator[str]:
        """Representative names. Two classes overlap if both contain a sample of either."""
        yield from self.names
        for each in self.wildcards:
            yield join_name(_OTHER if each.uri is None else each.uri, _OTHER)
            yield from each.excepted.samples()

    def describe(self, scope: Mapping[str, str], *, is_attribute: bool) -> Iterator[str]:
        for name in self.names:
            written = format_name(name, scope, attribute=is_attribute)
            yield f'"{written}"' if is_attribute else f"<{written}>"
        for each in self.wildcards:
            kind = "attribute" if is_attribute else "element"
            article = "another" if any(each.excepted) else "any"
            place = "" if each.uri is None else f" in {format_namespace(each.uri)}"
            yield f"{article} {kind}{place}"
