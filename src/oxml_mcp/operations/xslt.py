"""Transforms documents with an XSLT stylesheet."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from oxml_mcp.document import Document
from oxml_mcp.document.cache import load_cached
from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.document.external import drawn_in
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.resolver import File, Reference, Resolver
from oxml_mcp.errors import ArgumentError, truncate
from oxml_mcp.operations.context import Context, Json
from oxml_mcp.operations.sources import Documents, Source, each
from oxml_mcp.remedies import Remedy
from oxml_mcp.xpath import Items, from_python
from oxml_mcp.xslt.association import associated_stylesheet
from oxml_mcp.xslt.stylesheet import Stylesheet
from oxml_mcp.xslt.transformation import Serialized

_EXTENSIONS = {"xhtml": "xhtml", "html": "html", "json": "json", "xml": "xml"}
_ONLY_A_DECLARATION = re.compile(r"\ufeff?(?:<\?xml [^>]*>)?\s*")


class Request(NamedTuple):
    #: None means the one that each document names.
    stylesheet: File | Stylesheet | None = None
    #: JSON or Python values.
    parameters: Mapping[str, Any] | None = None
    initial_template: str | None = None
    initial_mode: str | None = None
    serialization: Mapping[str, Any] | None = None


class Result(NamedTuple):
    """For one source."""

    name: str | None
    principal: Serialized
    #: By `href`.
    documents: Mapping[str, Serialized]
    messages: Sequence[str]

    def to_json(self) -> Json:
        documents = [{"href": href, "output": each.output} for href, each in self.documents.items()]
        optional = {"messages": list(self.messages), "result_documents": documents}
        required = {"output": self.principal.output, "method": self.principal.parameters.method}
        return required | {key: value for key, value in optional.items() if value}

    def files(self, stem: str, *, is_one_of_many: bool) -> dict[str, Serialized]:
        """Each output by its name in a folder. An `href` may still lead out of that folder."""
        folder = f"{stem}/" * is_one_of_many
        files = {posixpath.join(folder, href): each for href, each in self.documents.items()}
        if files and _ONLY_A_DECLARATION.fullmatch(self.principal.output):
            return files
        name = f"{stem}.{_EXTENSIONS.get(self.principal.parameters.method, 'txt')}"
        if name in files:
            raise ArgumentError(f"The result and a result document would both be {quoted(name)}.")
        return {name: self.principal, **files}


def stems(names: Sequence[str]) -> dict[str, str]:
    """For each source, a distinct relative path with no extension, to name its output by."""
    steps = [[each for each in re.split(r"!/|[/\\:!]", name) if each.strip(".")] for name in names]
    common = len(posixpath.commonprefix([each[:-1] for each in steps]))
    paths = ["/".join(each[common:]) for each in steps]
    counts = Counter(posixpath.splitext(path)[0] for path in paths)
    return {
        name: stem if counts[stem := posixpath.splitext(path)[0]] == 1 else path
        for name, path in zip(names, paths, strict=True)
    }


def load(request: Request, context: Context) -> Request:
    """The request with its stylesheet loaded, for a host that runs it many times."""
    if not isinstance(main := request.stylesheet, File):
        return request
    with context.loading(main):
        return request._replace(stylesheet=_loaded(main, "", request, context.resolver, context))


def run(request: Request, documents: Documents | None, context: Context) -> Iterator[Result]:
    """Each document is transformed on its own. With none, the run begins at a template."""
    request = load(request, context)

    def transform(source: Source | None) -> Result:
        tree = source and context.tree(source, keep=isinstance(documents, Source))
        stylesheet, resolver = request.stylesheet, context.resolver
        if not isinstance(stylesheet, Stylesheet):
            resolver = resolver.for_document(tree.name if tree else None)
            main, fragment = _associated(tree, resolver)
            resolver = resolver.for_module(main)
            stylesheet = _loaded(main, fragment, request, resolver, context)
        principal, others, messages, hints = stylesheet.transform(
            tree,
            resolver,
            parameters=_values(request),
            initial_template=request.initial_template,
            initial_mode=request.initial_mode,
            serialization=request.serialization,
        )
        context.hints += hints
        if request.stylesheet is None:
            itself = Reference("", stylesheet.main, "module")
            context.hints += drawn_in({itself: stylesheet.main, **resolver.lookups}, resolver)
        return Result(source and source.name, principal, others, messages)

    return iter([transform(None)]) if documents is None else each(documents, transform)


def _associated(document: Document | None, resolver: Resolver) -> tuple[File, str]:
    """The file, and the id of the stylesheet in it if there is one."""
    if document is None or (href := associated_stylesheet(document)) is None:
        cause = "There is no stylesheet, and no document that names one with <?xml-stylesheet?>."
        raise ArgumentError(cause, Remedy("Give {stylesheet}."))
    (location, _, fragment), base = href.partition("#"), resolver.base(document.name)
    if not location:
        return base._replace(text=document.text), fragment
    if (file := resolver.find(Reference(location, base, "module"))) is None:
        cause = f"The document names the stylesheet {quoted(href)}, which is out of its reach."
        raise ArgumentError(cause, Remedy("Give it as {stylesheet}."))
    return file, fragment


def _loaded(
    main: File, fragment: str, request: Request, resolver: Resolver, context: Context
) -> Stylesheet:
    values, limits = _values(request), context.limits

    def cached(*variant: str) -> Stylesheet:
        return load_cached(
            resolver,
            ("xslt", fragment, limits, *variant),
            main,
            lambda recording: Stylesheet(resolver.main(main), recording, limits, values, fragment),
        )

    # Only a loaded stylesheet tells which of the parameters are static.
    return found if (found := cached()).fits(values) else cached(repr(values))


def _values(request: Request) -> dict[str, Items]:
    for name, value in (given := request.parameters or {}).items():
        if any(map(FORBIDDEN.search, _texts(value))):
            raise ArgumentError(
                f"The parameter `{truncate(name)}` has a character that XML forbids."
            )
    return {name.removeprefix("$"): from_python(value) for name, value in given.items()}


def _texts(value: Any) -> Iterable[str]:
    if isinstance(value, Mapping | list | tuple | set | frozenset):
        members = value.items() if isinstance(value, Mapping) else value
        return (text for member in members for text in _texts(member))
    return [value] if isinstance(value, str) else []
