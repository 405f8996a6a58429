"""One call as a tool sees it: checked arguments, and the documents and files that they give."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from oxml_mcp.document.resolver import File, Resolver
from oxml_mcp.errors import ArgumentError, LimitError, OxmlError, truncate
from oxml_mcp.json_text import encode_json
from oxml_mcp.limits import MOST_PAGE_CHARACTERS, format_size, text_weight, utf8_size
from oxml_mcp.operations import Context, Documents, Json, Reading, Source, request_from
from oxml_mcp.operations.context import R
from oxml_mcp.operations.paging import Page
from oxml_mcp.operations.sources import LONGEST_LOCATION, looks_like_location
from oxml_mcp.store import Selection, UnknownNameError
from oxml_mcp.tools.answer import Entry, Listing
from oxml_mcp.tools.host import Host
from oxml_mcp.tools.paging import page_of
from oxml_mcp.tools.stored import HANDLE_PREFIX, explain_unknown, no_store

_MARKUP_KEY = re.compile(r"://|\.(?:xsd|dtd|mod|ent|xml|xslt?|sch|wsdl)$", re.IGNORECASE)


class Call(Context):
    def __init__(self, arguments: Json, host: Host) -> None:
        super().__init__(host.limits, host.documents, trees=host.trees, compiled=host.compiled)
        #: Checked against the declaration, with defaults filled in. An absent argument has no key.
        self.arguments = arguments
        self.host = host
        self.save_as: str = arguments.get("save_as", "")
        if self.save_as and host.saving:
            self.limits = replace(self.limits, output_bytes=host.saving.most_bytes)
        self.reading = request_from(Reading, arguments)
        #: For each name that was given: the argument for inline text, and the name's own.
        self._named_by: dict[str, tuple[str, str]] = {}

    @cached_property
    def resolver(self) -> Resolver:
        # The text of an entity or of an included text file may look like anything.
        supplied = {
            key: self.file(given, "schemas", key, is_markup=bool(_MARKUP_KEY.search(key)))
            for key, given in self.arguments.get("schemas", {}).items()
        }
        return Resolver(supplied, self.store, self.host.compiled)

    @property
    def own_namespaces(self) -> bool:
        """A caller who names a file has not seen it, so it binds its own namespaces."""
        given = self.arguments
        is_named = "document" in given or "documents" in given or "other_document" in given
        return (
            is_named and "namespaces" not in given and given.get("xpath_version", "auto") == "auto"
        )

    def request(self, kind: type[R], **others: Any) -> R:
        """An operation's request, from the arguments that are named as its fields."""
        return request_from(
            kind, {"own_namespaces": self.own_namespaces, **self.arguments}, **others
        )

    def source(self, inline: str = "xml", stored: str = "document") -> Source:
        """The XML given in the argument `inline`, or named by the argument `stored`."""
        if inline in self.arguments and stored in self.arguments:
            raise ArgumentError(f"Send either `{inline}` or `{stored}`, not both.")
        if stored in self.arguments:
            if not self.store:
                raise no_store(inline, stored)
            self._named_by[self.arguments[stored]] = inline, stored
            return Source(self.arguments[stored])
        if inline not in self.arguments:
            other = f", or `{stored}`" if self.store else ""
            raise ArgumentError(f"The argument `{inline}` is missing. Send the XML text{other}.")
        return Source(text=self.checked_inline(self.arguments[inline], f"`{inline}`"))

    def documents(self, *, sheets: bool = True) -> Documents:
        """What `xml`, `document` or `documents` gives."""
        if "documents" not in self.arguments:
            return self.source()
        for other in ("xml", "document"):
            if self.arguments.get(other):
                raise ArgumentError(f"Send either `{other}` or `documents`, not both.")
        if not (patterns := self.arguments["documents"]):
            raise ArgumentError("`documents` is empty. Send at least one name, handle or glob.")
        if not self.store:
            raise no_store("xml", "documents")
        self._named_by |= dict.fromkeys(patterns, ("xml", "documents"))
        return Selection(self.store, patterns, sheets=sheets)

    def file(self, value: str, argument: str, key: str = "", is_markup: bool = True) -> File:
        """For a value that is a text, a handle or a listed name. `key` is its key in a map."""
        store, is_handle = self.store, value.startswith(HANDLE_PREFIX)
        if store and "<" not in value and len(value) <= LONGEST_LOCATION:
            if (text := store.read(value)) is not None:
                return File(key, text) if is_handle else File(value, text, listed=True)
            if is_handle or (is_markup and looks_like_location(value) and store.has_files()):
                raise explain_unknown(UnknownNameError(value), store, argument, argument)
        label = f'"{truncate(key)}" in `{argument}`' if argument == "schemas" else f"`{argument}`"
        return File(key, self.checked_inline(value, label, is_markup=is_markup))

    def xsd(self) -> File | None:
        """The schema in `xsd` or `xsd_document`."""
        if not (name := self.arguments.get("xsd_document")):
            return self.file(self.arguments["xsd"], "xsd") if "xsd" in self.arguments else None
        text = self.text(self.source("xsd", "xsd_document"))
        return File("", text) if name.startswith(HANDLE_PREFIX) else File(name, text, listed=True)

    def has_helpers(self, names: Sequence[str]) -> bool:
        return self.host.share is not None

    def share(
        self, work: Callable[[Context, Sequence[str]], Any], batches: Sequence[Sequence[str]]
    ) -> Iterator[Any]:
        assert self.host.share
        # Globs are resolved already, and a list of names would go along with every batch.
        arguments = {key: value for key, value in self.arguments.items() if key != "documents"}
        return self.host.share(partial(_help, arguments, work), batches)

    def explained(self, error: UnknownNameError) -> OxmlError:
        """Says what to send instead, if the name is an argument's."""
        arguments = self._named_by.get(error.name)
        return explain_unknown(error, self.store, *arguments) if self.store and arguments else error

    def checked_inline(self, text: str, label: str, *, is_markup: bool = True) -> str:
        """`text`, once it is known to be within the size limit and to be no path or URL."""
        limit = self.limits.inline_bytes
        # A character is at most four bytes, and to count them takes longer than many a query.
        if 4 * len(text) > limit and (size := utf8_size(text)) > limit:
            raise LimitError(
                f"{label} is {size:,} bytes, over the limit of {format_size(limit)} for an inline "
                "document. Send a part of it, or have the operator list the file with --documents."
            )
        if is_markup and looks_like_location(text):
            listed = self.store and self.store.has_files()
            raise ArgumentError(
                f"{label} looks like a path or URL ({truncate(text.strip())}), "
                "and no tool opens one. Send the content itself"
                + (", or a listed file's name: xml_inspect lists them." if listed else ".")
            )
        return text

    @property
    def page_characters(self) -> int:
        """The room for a result, as `limits.text_weight` counts it."""
        return int(self.arguments.get("max_characters", self.limits.page_characters))

    def listing(self, key: str, entries: Iterable[Entry], total: int, room: int = 0) -> Listing:
        """`entries` begin at `offset`. No more are consumed than fit in `room`, or in a page."""
        fitting = page_of(entries, room or self.page_characters, lambda e: encode_json(e.data))
        is_enlarged = self.page_characters > self.limits.page_characters
        return Listing(key, Page(fitting, self.arguments["offset"], total), is_enlarged)

    def refuse_oversized(self, output: str, is_xml: bool) -> None:
        """For output that cannot be paged. A caller who sent the whole input gets all of it."""
        room = self.page_characters
        is_named = "document" in self.arguments or "documents" in self.arguments
        if not is_named or (weight := text_weight(output)) <= room:
            return
        wide = f" (counted as {weight:,}, for its wide script)" if weight > len(output) else ""
        sentences = [
            f"The result is {len(output):,} characters{wide}, "
            f"over `max_characters`, which is {room:,}."
        ]
        if is_xml and self.store and (handle := self.store.keep(output)):
            sentences.append(f"It is kept: pass {handle} as `document` to work on it.")
        if weight <= MOST_PAGE_CHARACTERS:
            sentences.append(f"Send `max_characters`: {weight} to get it whole.")
        if self.host.saving:
            sentences.append("`save_as` writes it to a file.")
        sentences.append("xml_query gives a part of a document.")
        # An error has no hints, and they bear on the use of the handle.
        raise LimitError(" ".join([*sentences, *(self.hints if is_xml else ())]))


def _help(arguments: Json, work: Callable[..., Any], names: Sequence[str], host: Host) -> Any:
    return work(Call(arguments, host), names)
