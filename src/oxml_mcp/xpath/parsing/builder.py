"""What all rules of the grammar share: making nodes, and the variables and focus in scope."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeAlias, TypeVar

from oxml_mcp.document.characters import words
from oxml_mcp.document.nodes import join_name
from oxml_mcp.xpath import static_types
from oxml_mcp.xpath.declarations import UserFunction
from oxml_mcp.xpath.dialects import Dialect
from oxml_mcp.xpath.parsing.reader import FUNCTIONS_NAMESPACE, SINGLE, Reader, Token
from oxml_mcp.xpath.static_context import NameUse, StaticContext
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import Call, Concatenation, ContextItem, Root, Syntax, Variable
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.collations import folding

S = TypeVar("S", bound=Syntax)

#: Takes a name's token, its URI and local part, and an arity. Gives a `Function`, or raises.
FindFunction: TypeAlias = Callable[[Token, str, str, int], Any]
#: A client's own functions. It takes a URI, a local name, an arity, and the arguments or else None
#: for a reference. It gives a `Function`, a `UserFunction`, the syntax of the whole call, or None.
Find: TypeAlias = Callable[[str, str, int, tuple[Syntax, ...] | None], Any]

#: The slot of the document nodes, when several documents are the context.
DOCUMENTS = -2
#: The words that begin a declaration, and those that may follow each.
_DECLARATIONS = {
    "declare": words(
        "% base-uri boundary-space construction context copy-namespaces decimal-format default "
        "function namespace option ordering variable"
    ),
    "import": ["module", "schema"],
    "module": ["namespace"],
    "xquery": ["version", "encoding"],
}


class Builder(Reader):
    def __init__(
        self,
        source: str,
        static: StaticContext,
        powers: Mapping[str, int],
        dialect: Dialect,
        find_function: FindFunction,
        *,
        over_many: bool,
        offset: int,
    ) -> None:
        super().__init__(source, static, powers, offset)
        self.dialect = dialect
        self.find_function = find_function
        self.names: list[NameUse] = []
        #: Each declaration has a slot of its own, so evaluation never meets shadowing.
        self.scope: Mapping[str, Variable] = {}
        #: The type of the context item. None where it is several documents.
        self.focus: StaticType | None = None if over_many else static_types.ONE_ITEM
        self.slots: Iterator[int] = count()
        self.find: Find | None = None
        self.function_namespace = FUNCTIONS_NAMESPACE
        #: Those of the prolog, by URI, local name and arity.
        self.functions: Mapping[tuple[str, str, int], UserFunction] = {}
        #: The names that skimming found out of scope.
        self.skimmed_variables: set[str] = set()
        self.builds_nodes = self.keeps_boundary_space = self.empty_is_greatest = False
        self.inherits_namespaces, self.base_uri = True, static.base_uri
        #: What the direct constructors around this place declare.
        self.declared: dict[str, str] = {}
        #: By its place, each step that XQuery would give the constructors' default namespace.
        self.constructor_uris: dict[int, str] = {}

    def node(self, cls: type[S], place: Token, *fields: Any) -> S:
        """It spans from the start of the operand being read to the last token."""
        return cls(*fields, span=(self.start, self.token.end), offset=place.start)

    def single(self) -> Syntax:
        return self.expression(SINGLE)  # type: ignore[no-any-return]

    def enclosed(self, closer: str) -> Syntax:
        """An expression, which may be left out, and then `closer`."""
        is_empty = self.next_token.text == closer
        if is_empty:
            self.needs_xpath3(self.next_token, "expected an expression before this")
        inner = self.node(Concatenation, self.token, ()) if is_empty else self.expression()
        self.expect(closer)
        return inner

    def braced(self) -> Syntax:
        self.expect("{")
        return self.enclosed("}")

    def built_in(self, place: Token, name: str, *arguments: Syntax) -> Syntax:
        token = Token(self, "name", name, place.start)
        function = self.find_function(token, FUNCTIONS_NAMESPACE, name, len(arguments))
        return self.node(Call, place, function, arguments)

    def qname(self, name: Token, default_uri: str) -> QName:
        uri, local = self.resolve(name, default_uri)
        if uri is None or local is None:
            raise name.out_of_place("a name")
        return QName(uri, local if name.text.startswith("Q{") else name.text)

    def collation(self) -> str:
        uri = self.string()
        if ":" not in uri and (base := self.base_uri):
            uri = base[: base.rfind("/") + 1] + uri
        folding(uri)  # refuses an unknown one
        return uri

    def starts_declaration(self) -> bool:
        following = _DECLARATIONS.get(self.next_token.text)
        return following is not None and self.peek().text in following

    def bind(self, prefix: str, uri: str) -> None:
        """An empty URI removes the prefix."""
        self.namespaces = {**self.namespaces, prefix: uri}
        if not prefix:
            self.default_namespace = self.constructor_namespace = uri
        elif not uri:
            del self.namespaces[prefix]

    def declare_on_element(self, prefix: str, uri: str) -> None:
        """Under "auto", paths keep their default namespace: see `built_names.py`."""
        self.declared = {**self.declared, prefix: uri}
        if prefix or not self.dialect.is_auto:
            self.bind(prefix, uri)
        else:
            self.constructor_namespace = uri

    @contextmanager
    def own_namespaces(self) -> Iterator[None]:
        outer = self.namespaces, self.declared, self.default_namespace, self.constructor_namespace
        yield
        self.namespaces, self.declared, self.default_namespace, self.constructor_namespace = outer

    @contextmanager
    def skimming(self) -> Iterator[None]:
        was_skimming, names, self.is_skimming = self.is_skimming, len(self.names), True
        yield
        self.is_skimming = was_skimming
        del self.names[names:]

    def predicates(self, focus: StaticType) -> tuple[Syntax, ...]:
        if self.next_token.text != "[":
            return ()
        outer, self.focus, found = self.focus, focus.one, []
        while self.accept("["):
            found.append(self.expression())
            self.expect("]")
        self.focus = outer
        return tuple(found)

    def context_item(self, place: Token, *, as_root: bool = False) -> Syntax:
        span = place.start, place.start + (place.text == ".")
        if self.focus is None:
            documents = static_types.nodes("element", many=True)
            return Variable(DOCUMENTS, documents, span=span, offset=place.start)
        if as_root:
            return Root(span=(place.start, place.start + 1), offset=place.start)
        return ContextItem(self.focus, span=span, offset=place.start)

    def variable_name(self) -> str:
        self.expect("$")
        return join_name(*self.read_name(""))

    def declare(self, name: str, known: StaticType) -> int:
        slot = next(self.slots)
        self.scope = {**self.scope, name: Variable(slot, known)}
        return slot

    def refuse_operator(self, binding: int) -> None:
        """For a place where no operator that binds this tightly may follow."""
        if self.next_token.lbp >= binding:
            raise self.next_token.fails("put parentheses around what comes before this operator")

    def refuse_inside(self, binding: int, opening: Token) -> None:
        """For an expression that cannot be the operand of an operator that binds this tightly."""
        if self.binding >= binding:
            raise opening.fails(
                f"here, an expression that starts with `{opening.text}` needs parentheses"
            )

    def wants_nodes(self, operand: Syntax, user: str) -> None:
        """XPath 1.0 has no sequences of other things."""
        if self.is_xpath1 and operand.type.is_atomic:
            kind = "string" if operand.type.kind == "atomic" else operand.type.kind
            place = Token(self, "mark", "", operand.span[0])
            self.needs_xpath3(place, f"{user} needs nodes, but this is a {kind}")
