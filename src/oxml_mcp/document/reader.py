"""The one reader. Every XML text becomes a tree here, within the limits, or a clear error.

The common path is C from end to end: expat calls ElementTree's builder. Only when expat refuses
does `diagnosis` read the text again, to name the cause.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, XMLPullParser
from xml.parsers.expat import ExpatError

from oxml_mcp.document.collector import collector_paused
from oxml_mcp.document.compaction import share_texts
from oxml_mcp.document.expat_input import create_parser, raise_if_out_of_memory
from oxml_mcp.document.external import NO_SUCH_FILE, File, Finder, drawn_in, refuse_shared_guess
from oxml_mcp.document.growing import GrowingTree
from oxml_mcp.document.nodes import DOCUMENT
from oxml_mcp.document.parsed import ParsedDocument
from oxml_mcp.document.source import Source, prepare
from oxml_mcp.document.tokens import XML_DECLARATION
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import EntityReferenceError, LocatedError, UnavailableEntityError, truncate
from oxml_mcp.limits import KIB, NATIVE, Limits
from oxml_mcp.remedies import Remedy

T = TypeVar("T")

# Signs of a namespace, a DOCTYPE, a comment or an instruction
_NOT_PLAIN = ("xmlns", "xml:", "!DOCTYPE", "<!--", "<?")
_STEP_BYTES = 32 * KIB  # its nodes are still in the processor's cache when they are visited


class RefusedError(Exception):
    """Expat refused the text, and the caller did not ask why."""


def parse(
    text: str,
    limits: Limits = NATIVE,
    *,
    name: str | None = None,
    resolver: Finder | None = None,
    need_values: bool = True,
    compact: bool = True,
    explains: bool = True,
) -> Document:
    """`resolver` is the only way to another file: a DTD, an entity or an included document.

    Without `need_values`, an entity whose text is unavailable counts as empty.
    Without `compact`, the tree is ready sooner, and takes up to twice the memory.
    Without `explains`, RefusedError saves the second reading that finds the cause.
    """
    source = prepare(text, limits, name, resolver)
    document = _read(source, limits, partial(_build_document, compact=compact), explains)
    if need_values and source.doctype.unavailable:
        _require_values(source)
    if document.declares_xinclude:
        document = _with_includes(document, limits, resolver)
    if resolver:
        if document.lookups:
            refuse_shared_guess(document.lookups)
            document.hints = [*document.hints, *drawn_in(document.lookups, resolver)]
        document.settings = document.settings_of(resolver)
    return document


def _with_includes(document: Document, limits: Limits, resolver: Finder | None) -> Document:
    from oxml_mcp.document.merging import merge, merged_document  # most documents never need these
    from oxml_mcp.document.xinclude import Inclusions

    # Only the document itself is validated, and only its DTD is replaced.
    resolver = resolver and resolver.for_document(document.name).for_reading()
    read = partial(parse_file, limits=limits, resolver=resolver)
    with collector_paused():
        return merge(document, Inclusions(document, resolver, limits, read, merged_document))


def parse_file(file: File, limits: Limits, resolver: Finder | None) -> Document:
    """Reads a file that a document refers to, without its own includes. An error names the file."""
    try:
        source = prepare(file.text, limits, file.name, resolver, file.as_base())
        _require_values(source)
        return _read(source, limits, partial(_build_document, compact=False))
    except LocatedError as error:
        error.file = error.file or file.name
        raise


def read_as_written(text: str, limits: Limits = NATIVE) -> tuple[Element, list[str]]:
    """The root element with names as written and `xmlns` as attributes, and the reader's hints.

    Comments, instructions and the DOCTYPE are left out, so only predefined entities are allowed.
    """
    return _read(prepare(text, limits), limits, _build_as_written)


def _require_values(source: Source) -> None:
    for name, place, reason in source.doctype.unavailable:
        remedy = Remedy(
            "Supply the file with {external_files}, or declare the entity at the start of the "
            "DOCTYPE's internal subset."
        )
        cause = f"the entity &{truncate(name)}; {reason}."
        advice = None if NO_SUCH_FILE in reason else remedy
        raise UnavailableEntityError(cause, place.text, place.offset, place.file, remedy=advice)


def _read(source: Source, limits: Limits, build: Callable[[Source], T], explains: bool = True) -> T:
    while True:
        try:
            with collector_paused():
                return build(source)
        except (ExpatError, ParseError) as error:
            raise_if_out_of_memory(error)
        if not explains:
            raise RefusedError
        if source.substitution or not (source := source.with_substitution()).substitution:
            from oxml_mcp.document.diagnosis import diagnose

            raise diagnose(source, limits)


def _build_document(source: Source, *, compact: bool) -> Document:
    builder = TreeBuilder(insert_comments=True, insert_pis=True)
    top = builder.start(DOCUMENT, {})
    # The pull parser is the only way to get namespace declarations without leaving C.
    parser: Any = XMLPullParser(["start-ns"], _parser=XMLParser(target=builder, encoding="utf-8"))
    events: list[tuple[str, tuple[str, str]]] = []

    def feed(data: bytes) -> None:
        parser.feed(data)
        events.extend(parser.read_events())  # which raises the parser's error

    _feed_parser(top, source.encoded(), feed, parser.close, compact=compact)
    events.extend(parser.read_events())
    declarations = [binding for _, binding in events]
    if source.substitution:
        restore = source.substitution.restore
        source.substitution.restore_tree(top)
        declarations = [(restore(prefix), restore(uri)) for prefix, uri in declarations]
    return ParsedDocument(source, top, declarations)


def _build_as_written(source: Source) -> tuple[Element, list[str]]:
    plain = not _has_any(source, _NOT_PLAIN)  # then the ordinary tree, which is quicker, will do
    root = (
        _build_document(source, compact=False).root if plain else _build_without_namespaces(source)
    )
    return root, source.space_hints


def _has_any(source: Source, marks: Iterable[str]) -> bool:
    declaration = XML_DECLARATION.match(source.text, source.start)
    start = declaration.end() if declaration else source.start
    return any(source.text.find(mark, start) >= 0 for mark in marks)


def _build_without_namespaces(source: Source) -> Element:
    builder = TreeBuilder()
    top = builder.start(DOCUMENT, {})
    parser = create_parser(namespaces=False)
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    finish = partial(parser.Parse, b"", True)
    _feed_parser(top, source.encoded(with_defaults=False), parser.Parse, finish)

    has_prefixes = any(":" in name or name == "xmlns" for name in parser.intern or ())
    if has_prefixes or _has_any(source, ("!DOCTYPE", "<?")):
        namespace_check = create_parser()
        for data in source.encoded():
            namespace_check.Parse(data)
        namespace_check.Parse(b"", True)

    if name := source.doctype.first_reference:
        raise EntityReferenceError(
            f"The entity &{truncate(name)}; cannot be converted: only &lt; &gt; &amp; &apos; "
            "&quot; and character references are resolved.",
            Remedy('Put its text in its place, or use {xml_query} with the output "json".'),
        )
    source.substitution.restore_tree(top)
    return top[0]


def _feed_parser(
    top: Element,
    data: Iterable[bytes],
    feed: Callable[[bytes], object],
    finish: Callable[[], object],
    *,
    compact: bool = False,
) -> None:
    """Feeds the parser that builds under `top`, and refuses a tree that is too deep."""
    tree = GrowingTree(top)
    try:
        for piece in data:
            start, step = 0, _STEP_BYTES
            while start < len(piece):
                feed(piece[start : start + step])
                start += step
                previous, finished = tree.newest, tree.catch_up()
                if compact:
                    share_texts(finished)
                if tree.newest is previous:  # in a huge token, which expat rescans with each step
                    step = len(piece)
        finish()
        tree.catch_up()
    except Exception:
        # Freeing a deep tree whole would overflow WebAssembly's stack.
        for node in list(top.iter()):
            node.clear()
        raise
