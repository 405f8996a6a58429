"""The syntax nodes that create nodes, for XQuery's constructors and XSLT's instructions."""

from __future__ import annotations

from oxml_mcp.xpath import static_types as types
from oxml_mcp.xpath.static_types import StaticType
from oxml_mcp.xpath.syntax import NEW, Inputs, Syntax
from oxml_mcp.xpath.values.atomic import QName

#: Prefixes with their URIs.
Bindings = tuple[tuple[str, str], ...]

#: The name of the function that serializes a result, where it takes it as a document's content.
SERIALIZE_CONTENT = "serialize-content"

_ONE_STRING_NODE = types.ONE_NODE._replace(untyped=False)


class Constructor(Syntax):
    def _type(self) -> StaticType:
        return types.ONE_NODE

    def _inputs(self) -> Inputs:
        return super()._inputs() | {NEW}


class DocumentConstructor(Constructor):
    content: Syntax


class ElementConstructor(Constructor):
    """Values from two parts of the content get no space between them."""

    name: QName | Syntax
    content: tuple[Syntax, ...]
    #: Besides those that its names need.
    namespaces: Bindings = ()
    is_inherited: bool = True


class AttributeConstructor(Constructor):
    name: QName | Syntax
    value: Syntax


class TextConstructor(Constructor):
    """An empty sequence makes no node."""

    value: Syntax

    def _type(self) -> StaticType:
        return types.ONE_NODE._replace(optional=True)


class CommentConstructor(Constructor):
    value: Syntax

    def _type(self) -> StaticType:
        return _ONE_STRING_NODE


class InstructionConstructor(Constructor):
    target: Syntax
    value: Syntax

    def _type(self) -> StaticType:
        return _ONE_STRING_NODE


class NamespaceConstructor(Constructor):
    prefix: Syntax
    uri: Syntax

    def _type(self) -> StaticType:
        return _ONE_STRING_NODE


class ComputedName(Syntax):
    """A constructor's name: a QName, or text. The prefix "" has the default namespace."""

    operand: Syntax
    namespaces: Bindings


class Joined(Syntax):
    """The parts as one string. The values within a part have spaces between them."""

    parts: tuple[Syntax, ...]

    def _type(self) -> StaticType:
        return types.STRING
