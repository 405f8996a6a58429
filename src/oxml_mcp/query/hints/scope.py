"""A path that starts at the root, or a test on all the files, where one for each was meant."""

from __future__ import annotations

from itertools import islice

from oxml_mcp.document import Document
from oxml_mcp.errors import truncate
from oxml_mcp.query.hints.expectations import AbsolutePath
from oxml_mcp.query.hints.rewriting import Rewrite
from oxml_mcp.query.request import Request
from oxml_mcp.remedies import Hint, Remedy


class RelativePathSearch:
    """Looks for several nodes at which the path is evaluated, with its relative form below them."""

    def __init__(self, path: AbsolutePath) -> None:
        self._path, self._is_found = path, False

    def observe(self, document: Document) -> None:
        path, top = self._path, document.top
        self._is_found = self._is_found or (
            len(list(islice(path.focus.elements(top), 2))) > 1 and path.relative.reaches_any(top)
        )

    @property
    def findings(self) -> int:
        return self._is_found

    def correct(self, rewrite: Rewrite) -> str | None:
        if not self._is_found:
            return None
        path = self._path
        source, (start, end) = rewrite.source(path.column), path.span
        opening = "." * source.startswith("//", path.relative_start)
        rewrite.replace(path.column, (start, path.relative_start), opening)
        relative = opening + source[path.relative_start : end]
        return (
            f"`{truncate(source[start:end])}` starts at the root, so it is the same for every "
            f"{'node' if path.column is None else 'row'}. `{truncate(relative)}` looks inside each."
        )


def one_context_hint(request: Request, test: tuple[int, int], count: int) -> Hint:
    """For a query that is the test at this span."""
    cause = f"The {count:,} files were one context, so this is one answer for all of them together."
    source, (start, end) = request.xpath, test
    if request.version == "1.0":
        return Hint(cause, Remedy("For each file:", xpath="/", columns={"answer": source}))
    each = f"{source[:start]}collection()[{source[start:end]}] ! document-uri(.){source[end:]}"
    return Hint(cause, Remedy("To test each file, and list those that pass:", xpath=each))
