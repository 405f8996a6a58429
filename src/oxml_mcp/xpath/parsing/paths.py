"""Steps and paths."""

from __future__ import annotations

from dataclasses import replace

from oxml_mcp.errors import truncate
from oxml_mcp.lazy import get_close_matches
from oxml_mcp.xpath import static_types, syntax
from oxml_mcp.xpath.axes import AXES
from oxml_mcp.xpath.parsing.builder import Builder
from oxml_mcp.xpath.parsing.reader import Token
from oxml_mcp.xpath.parsing.types import KIND_TESTS, read_kind_test
from oxml_mcp.xpath.static_context import NameUse
from oxml_mcp.xpath.syntax import ANY_DEPTH, ANY_NODE, ContextItem, NodeTest, Path, Step, Syntax
from oxml_mcp.xpath.values.types import SequenceType

_XPATH1_KINDS = ("node", "text", "comment", "processing-instruction")
_MARKS_THAT_START_STEPS = ("@", ".", "..", "$", "(", "[", "?")
_MARKS_IN_XQUERY = ("<", "%", "`")


def read_step(parser: Builder, first: Token) -> Syntax:
    """A relative path of one step, from just after its first token."""
    axis, name = None, first
    if first.text == "@":
        axis, name = "attribute", parser.advance()
    elif parser.accept("::"):
        if first.text not in AXES:
            close = get_close_matches(first.text, AXES, n=1, cutoff=0)[0]
            raise first.fails(f"there is no axis `{truncate(first.text)}`. Did you mean `{close}`?")
        axis, name = first.text, parser.advance()
    checks: tuple[Syntax, ...] = ()
    principal = axis if axis in ("attribute", "namespace") else "element"
    if first.text == "..":
        axis, test = "parent", ANY_NODE
        if parser.next_token.text == "[":
            cause = "in XPath 1.0 `..` takes no predicate. Write parent::node()[…]"
            parser.needs_xpath3(parser.next_token, cause)
    elif name.text in KIND_TESTS and parser.next_token.text == "(":
        if name.text not in _XPATH1_KINDS or parser.peek().kind == "name":
            parser.needs_xpath3(name, f"XPath 1.0 has no such test as this {name.text}()")
        inner, kind = parser.peek(), read_kind_test(parser)
        if axis is None and kind.kind in ("attribute", "namespace"):
            axis = principal = kind.kind
        test = NodeTest(kind.kind, kind.uri, kind.local)
        if test.name and test.kind == principal:
            is_attribute = principal == "attribute"
            parser.names.append(NameUse(*test[1:], is_attribute, inner.start, inner.end))  # type: ignore[arg-type]
        if kind.is_typed or kind.kind not in (principal, *_XPATH1_KINDS):
            wanted = SequenceType(kind, 1, 1, "")
            test, checks = ANY_NODE, (syntax.InstanceOf(ContextItem(), wanted),)
    else:
        uri, local = parser.resolve(name, parser.default_namespace * (principal == "element"))
        test = NodeTest(principal, uri, local)
        if uri is not None and local is not None and principal != "namespace":
            parser.names.append(NameUse(uri, local, principal == "attribute", name.start, name.end))
    if parser.static.version == "xquery" and axis == "namespace":
        raise first.fails("XQuery has no namespace axis. Use in-scope-prefixes()")
    is_plain = test.kind == "element" and test.local and test.uri == parser.default_namespace
    if is_plain and parser.constructor_namespace != test.uri and ":" not in name.text:
        parser.constructor_uris[first.start] = parser.constructor_namespace
    predicates = checks + parser.predicates(static_types.nodes(test.kind, many=False))
    span = first.start, parser.token.end
    step = Step(axis or "child", test, predicates, span=span, offset=first.start)
    return parser.node(Path, first, parser.context_item(first), (step,))


def read_rooted_path(parser: Builder, slash: Token) -> Syntax:
    parser.refuse_inside(slash.lbp, slash)
    root, following = parser.context_item(slash, as_root=True), parser.next_token
    if following.lbp == slash.lbp:
        raise following.fails("expected a name between the slashes")
    starts_step = following.kind not in ("mark", "end") or following.text in _MARKS_THAT_START_STEPS
    starts_step |= parser.is_xquery and following.text in _MARKS_IN_XQUERY
    return read_path(parser, slash, root) if starts_step or slash.text == "//" else root


def read_path(parser: Builder, slash: Token, source: Syntax) -> Syntax:
    """From just after the first slash."""
    parser.wants_nodes(source, "`/`")
    outer, end, offset = parser.focus, source.span[1], slash.start
    steps: list[Step] = []
    if isinstance(source, Path):
        steps, offset, source = list(source.steps), source.offset, source.source

    def so_far() -> Syntax:
        if not steps:
            return source
        return Path(source, tuple(steps), span=(parser.start, end), offset=offset)

    while True:
        if slash.text == "//":
            steps.append(replace(ANY_DEPTH, span=(slash.start, slash.end), offset=slash.start))
        known = steps[-1].type if steps else source.type
        parser.focus = static_types.StaticType("node", untyped=known.untyped)
        first = parser.next_token
        if first.kind in ("mark", "end") and first.text not in (
            *_MARKS_THAT_START_STEPS,
            *_MARKS_IN_XQUERY,
        ):
            raise first.out_of_place("a name")
        right = parser.expression(slash.lbp)
        is_step = isinstance(right, Path) and isinstance(right.source, ContextItem)
        if not (is_step or isinstance(right, ContextItem)) or first.text == "(":
            cause = "an XPath 1.0 step must be a name, `*` or a node type such as text()"
            parser.needs_xpath3(first, cause)
        if is_step:
            steps += right.steps
        elif isinstance(right, ContextItem):
            steps += [] if steps else [Step("self", ANY_NODE, span=right.span)]
        else:
            parser.count_operator()
            source, steps = parser.node(syntax.Slash, slash, so_far(), right), []
        end = parser.token.end
        if parser.next_token.lbp != slash.lbp:
            parser.focus = outer
            return so_far()
        slash = parser.advance()
        offset = offset if steps else slash.start
