"""The state of one run of a stylesheet, and the wording of its errors."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from oxml_mcp.document import Document
from oxml_mcp.document.collector import collecting_seldom
from oxml_mcp.document.locations import quoted
from oxml_mcp.document.nodes import Node
from oxml_mcp.document.paths import Paths
from oxml_mcp.errors import LimitError, truncate
from oxml_mcp.limits import Limits, check_output_size
from oxml_mcp.serialization.parameters import Parameters
from oxml_mcp.xpath import DynamicContext, Fault, Frame, Item, Items, is_node
from oxml_mcp.xpath.client import evaluating
from oxml_mcp.xpath.declarations import Globals
from oxml_mcp.xpath.faults import located
from oxml_mcp.xpath.values.items import describe
from oxml_mcp.xslt.program import Program
from oxml_mcp.xslt.reading import Reader
from oxml_mcp.xslt.source import StyleElement
from oxml_mcp.xslt.templates import NO_STATE, STATE

MOST_RESULT_DOCUMENTS = 100_000
#: Messages past this number are counted, but not kept.
MOST_MESSAGES = 1_000
T = TypeVar("T")


class Serialized(NamedTuple):
    output: str
    parameters: Parameters


class Transformation(DynamicContext):
    limits_tail_calls = True

    def __init__(
        self,
        program: Program,
        source: Document | None,
        parameters: Mapping[str, Items],
        reader: Reader,
    ) -> None:
        super().__init__([source] if source else [])
        self.program, self.source, self.parameters, self.reader = (
            program,
            source,
            parameters,
            reader,
        )
        self.globals: Mapping[str, Items] = Globals(self._global_variable)
        self.global_item: Item = source.top if source else None
        #: The caller's serialization parameters, which override those of the principal result.
        self.serialization: Mapping[str, Any] = {}
        #: By `href`, with "" for the principal result. None while it is being written.
        self.results: dict[str, Serialized | None] = {}
        self.output_href = ""
        self.messages: list[str] = []
        self.message_count = 0
        #: How many `xsl:try` are open.
        self.tries = 0
        self.key_indexes: dict[tuple[object, Document], dict[Hashable, list[Node]] | None] = {}
        #: The names of the accumulators that apply to a document. By default, all do.
        self.accumulators: dict[Document, frozenset[str]] = {}
        #: For a copy that keeps its accumulators, the node that it was made from.
        self.originals: dict[Node, Node] = {}
        #: For each pattern that failed with an error, what to tell the user.
        self.unmatched: dict[StyleElement, str] = {}
        self._written = 0
        for document in program.static_documents:
            self.add(document)

    def frame(self) -> Frame:
        """A new frame with no local variables, mode or rule."""
        variables: dict[Any, Any] = {STATE: NO_STATE}
        return Frame(self, self.program.expressions.environment, self.globals, variables)

    def close(self) -> None:
        """The variables refer back to the run, so both would last until a collection."""
        self.globals = {}

    def label(self, document: Document) -> str:
        """Generated ids go into results, so they are short and hold no file's name."""
        labels, numbers = self._tree_labels
        return labels.get(document) or labels.setdefault(document, f"d{next(numbers)}")

    def _global_variable(self, name: str) -> Items:
        return self.program.variables[name].compute()(self.global_item, self.frame())

    def add_message(self, text: str) -> None:
        self.message_count += 1
        if self.message_count <= MOST_MESSAGES:
            self._count_output(text)
            self.messages.append(text)

    def begin_result(self, href: str) -> None:
        if href in self.results:
            name = quoted(href) if href else "the principal result"
            raise Fault("XTDE1490", f"{name} is written twice")
        if len(self.results) >= MOST_RESULT_DOCUMENTS:
            raise LimitError(
                f"There are more than {MOST_RESULT_DOCUMENTS:,} result documents, the limit."
            )
        self.results[href] = None

    def end_result(self, href: str, result: Serialized) -> None:
        self._count_output(result.output)
        self.results[href] = result

    def _count_output(self, text: str) -> None:
        self._written += len(text)
        check_output_size(self._written, self.program.limits)

    def pattern_failed(self, written: StyleElement, item: Item, error: Exception) -> None:
        fault = located(error, 0)
        is_missing = not self.reader.may_miss and fault.code in ("FODC0002", "FOUT1170")
        if not fault.is_catchable or fault.code == "XTDE0640" or is_missing:
            raise fault
        if written not in self.unmatched:
            self.unmatched[written] = (
                f"The pattern of {written.place} fails on {self.place_of(item)}, which counts as "
                f"no match: {fault}"
            )

    def place_of(self, item: Item) -> str:
        """Such as `/a/b[2] (line 3)`."""
        if not is_node(item):
            return describe(item)
        document = self.document_of(item)
        path, line = truncate(Paths(document).path(item), 300), document.positions.line(item)
        if not line:
            return f"{path} of a temporary tree"
        name = document.positions.file(item) or document.name
        is_other = name and (not self.source or name != self.source.name)
        return f"{path} (line {line}{f' of {quoted(name)}' if name and is_other else ''})"


@contextmanager
def running(limits: Limits) -> Iterator[None]:
    with collecting_seldom(), evaluating(limits):
        yield


def on_one_stack_block(work: Callable[[], T]) -> T:
    """CPython maps a block for frames whenever calls cross the end of one, and unmaps it on return.

    This function's frame is declared large, so it gets a block with room for the calls below it.
    """
    return work()


on_one_stack_block.__code__ = on_one_stack_block.__code__.replace(co_stacksize=2**15)


def transformation_of(frame: Frame) -> Transformation:
    return frame.context  # type: ignore[return-value]


def with_item(error: Exception, offset: int, item: Item) -> Exception:
    """Adds the offset and the context item to an error, unless an inner instruction has."""
    noted: Any = error if isinstance(error, LimitError) else located(error, offset)
    noted.offset = getattr(noted, "offset", None) or offset
    if item is not None:
        vars(noted).setdefault("item", item)
    return noted  # type: ignore[no-any-return]
