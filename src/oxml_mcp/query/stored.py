"""A query on named documents: on their whole trees, or in one pass if they are large or many."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from oxml_mcp.document import Document
from oxml_mcp.errors import OxmlError
from oxml_mcp.query.compiling import CompiledQuery
from oxml_mcp.query.evaluation import Evaluation, evaluate
from oxml_mcp.query.named_documents import NamedDocuments, Skip
from oxml_mcp.query.pages import Page
from oxml_mcp.query.request import EVERYTHING, Window
from oxml_mcp.store import TooLargeError
from oxml_mcp.streaming.stored_document import StoredDocument
from oxml_mcp.xpath.values.items import Items


@dataclass(frozen=True)
class StoredQuery:
    query: CompiledQuery
    sources: Sequence[StoredDocument]
    named: NamedDocuments
    skip: Skip
    variables: Mapping[str, Items] = field(default_factory=dict)
    #: The documents of the variables' nodes.
    others: Sequence[Document] = ()

    def page(
        self, window: Window = EVERYTHING, *, with_sources: bool = False, keep_matches: bool = False
    ) -> Page:
        return self.on_whole_trees().page(
            window, with_sources=with_sources, keep_matches=keep_matches
        )

    def on_whole_trees(self) -> Evaluation:
        documents = []
        for source in self.sources:
            try:
                documents.append(source.document())
            except TooLargeError:
                raise
            except (OxmlError, OSError) as error:
                self.skip(source.name, error)
        return evaluate(self.query, documents, self.named, self.variables, others=self.others)


def heads(sources: Sequence[StoredDocument]) -> Iterator[Document]:
    """The beginning of each document that can be read, to learn its namespaces."""
    for source in sources:
        with suppress(OxmlError, OSError):
            yield source.head()
