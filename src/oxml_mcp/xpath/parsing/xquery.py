"""XQuery's expressions that begin with a keyword: computed constructors, switches and `try`."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from oxml_mcp.document.characters import NCNAME, SPACE
from oxml_mcp.document.nodes import join_name
from oxml_mcp.xpath import constructors, static_types, syntax
from oxml_mcp.xpath.declarations import ERROR_VARIABLES, Catch, Try, converted
from oxml_mcp.xpath.faults import ERRORS_NAMESPACE
from oxml_mcp.xpath.parsing.builder import Builder
from oxml_mcp.xpath.parsing.reader import Token
from oxml_mcp.xpath.parsing.types import read_sequence_type
from oxml_mcp.xpath.syntax import Syntax, Variable
from oxml_mcp.xpath.values.atomic import QName
from oxml_mcp.xpath.values.types import AtomicType, optional

_ONE_VALUE = optional(AtomicType("anyAtomicType"), "one value")
_UNNAMED = {
    "document": constructors.DocumentConstructor,
    "text": constructors.TextConstructor,
    "comment": constructors.CommentConstructor,
}


def read_keyword(parser: Builder, keyword: Token) -> Syntax:
    """From just after the keyword."""
    match keyword.text:
        case "switch":
            return _switch(parser, keyword, _value_case)
        case "typeswitch":
            return _switch(parser, keyword, _type_case)
        case "try":
            return _try(parser, keyword)
        case "ordered" | "unordered":
            return parser.braced()
        case "validate":
            raise keyword.fails("queries see no schema, so there is no `validate`")
    parser.builds_nodes = True
    if keyword.text in _UNNAMED:
        return parser.node(_UNNAMED[keyword.text], keyword, parser.braced())
    if keyword.text == "element":
        name, content = _name(parser, parser.constructor_namespace), parser.braced()
        namespaces = tuple(parser.declared.items()), parser.inherits_namespaces
        return parser.node(constructors.ElementConstructor, keyword, name, (content,), *namespaces)
    if keyword.text == "attribute":
        name = _name(parser, "")
        return parser.node(constructors.AttributeConstructor, keyword, name, parser.braced())
    if parser.next_token.text == "{":
        target = parser.braced()
    elif NCNAME.fullmatch(parser.advance().text):
        target = syntax.Literal(parser.token.text)
    else:
        raise parser.token.out_of_place("a name without a colon")
    if keyword.text == "namespace":
        return parser.node(constructors.NamespaceConstructor, keyword, target, parser.braced())
    return parser.node(constructors.InstructionConstructor, keyword, target, parser.braced())


def read_extension(parser: Builder, opening: Token) -> Syntax:
    """No pragma is known, so the expression after them stands alone."""
    source, place = parser.source, opening.start
    while source.startswith("(#", place):
        parser.resume(place + len("(#"))
        name = parser.next_token
        end = source.find("#)", name.end)
        is_bare = source[place + len("(#") : name.start].strip(SPACE)
        if is_bare or end < 0 or (end > name.end and source[name.end] not in SPACE):
            raise name.fails("a pragma is a name, any text after a space, and `#)`")
        parser.qname(name, "")
        parser.resume(end + len("#)"))
        place = parser.next_token.start
    parser.expect("{")
    inner: Syntax = parser.expression()
    parser.expect("}")
    return inner


def _name(parser: Builder, default_uri: str) -> QName | Syntax:
    if not parser.accept("{"):
        return parser.qname(parser.advance(), default_uri)
    opening, operand = parser.token, parser.expression()
    parser.expect("}")
    namespaces = tuple({**parser.namespaces, "": default_uri}.items())
    return parser.node(constructors.ComputedName, opening, operand, namespaces)


#: Reads a case after its first word. It gives the tests, or none for the default.
_ReadCase = Callable[[Builder, Variable], list[Syntax]]


def _switch(parser: Builder, keyword: Token, read_case: _ReadCase) -> Syntax:
    parser.expect("(")
    operand = parser.expression()
    parser.expect(")")
    slot = next(parser.slots)
    subject = (
        operand
        if isinstance(operand, Variable)
        else Variable(slot, operand.type, span=operand.span)
    )
    conditions: list[Syntax] = []
    results: list[Syntax] = []
    outer = parser.scope
    while len(results) == len(conditions):
        if not (conditions and parser.accept("default")):
            parser.expect("case")
        if tests := read_case(parser, subject):
            conditions.append(syntax.Logic("or", tuple(tests)) if tests[1:] else tests[0])
        if tests and all(map(_tests_for_one_node, tests)):
            parser.scope = _narrowed(parser.scope, subject)
        parser.expect("return")
        results.append(parser.single())
        parser.scope = outer
    choice = parser.node(syntax.Choice, keyword, tuple(conditions), tuple(results))
    if subject is operand:
        return choice
    return parser.node(syntax.Flwor, keyword, (syntax.Let(slot, operand),), choice)


def _tests_for_one_node(test: Syntax) -> bool:
    known = static_types.declared(test.wanted) if isinstance(test, syntax.InstanceOf) else None
    return known is not None and known.kind == "node" and known.is_one


def _narrowed(scope: Mapping[str, Variable], subject: Variable) -> dict[str, Variable]:
    """A path from a variable is quicker where that is known to hold one node."""
    node = static_types.StaticType("node")
    return {
        name: Variable(each.slot, node) if each == subject and not each.type.is_one else each
        for name, each in scope.items()
    }


def _value_case(parser: Builder, subject: Variable) -> list[Syntax]:
    tests: list[Syntax] = []
    value = converted(subject, _ONE_VALUE, "the operand of `switch`")
    while (word := parser.token).text == "case":
        case = parser.single()
        if parser.dialect.is_auto and (subject.type.kind, case.type.kind) == ("node", "number"):
            tests.append(parser.node(syntax.Comparison, word, "=", value, case))
        else:
            tests.append(
                parser.built_in(word, "deep-equal", value, converted(case, _ONE_VALUE, "a case"))
            )
        if not parser.accept("case"):
            break
    return tests


def _type_case(parser: Builder, subject: Variable) -> list[Syntax]:
    is_default = parser.token.text == "default"
    if parser.next_token.text == "$":
        parser.scope = {**parser.scope, parser.variable_name(): subject}
        if not is_default:
            parser.expect("as")
    tests: list[Syntax] = []
    while not is_default and (not tests or parser.accept("|")):
        tests.append(syntax.InstanceOf(subject, read_sequence_type(parser)))
    return tests


def _try(parser: Builder, keyword: Token) -> Syntax:
    operand, outer = parser.braced(), parser.scope
    catches: list[Catch] = []
    parser.expect("catch")
    while not catches or parser.accept("catch"):
        names = [parser.resolve(parser.advance(), parser.constructor_namespace)]
        while parser.accept("|"):
            names.append(parser.resolve(parser.advance(), parser.constructor_namespace))
        slots = [
            parser.declare(join_name(ERRORS_NAMESPACE, name), static_types.ANYTHING)
            for name in ERROR_VARIABLES
        ]
        catches.append(parser.node(Catch, keyword, tuple(names), tuple(slots), parser.braced()))
        parser.scope = outer
    return parser.node(Try, keyword, operand, tuple(catches))
