"""What a worker needs to know about a SOAP service. All of it can be pickled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from oxml_mcp.document.nodes import split_name

if TYPE_CHECKING:
    from oxml_mcp.typed_json.shapes import Shape, Shapes

SOAP_11 = "http://schemas.xmlsoap.org/soap/envelope/"
SOAP_12 = "http://www.w3.org/2003/05/soap-envelope"
WSS = "http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss-"
WSSE = WSS + "wssecurity-secext-1.0.xsd"
ADDRESSING = "http://www.w3.org/2005/08/addressing"
ADDRESSING_2004 = "http://schemas.xmlsoap.org/ws/2004/08/addressing"


class Part(NamedTuple):
    name: str
    tag: str
    #: None where `tag` is a global element.
    type_name: str | None = None

    def declaration(self, shapes: Shapes) -> Any:
        """None if the schema lacks it."""
        grammar = shapes.grammar
        if self.type_name is None:
            return grammar.elements.get(self.tag)
        xsd_type = grammar.maps.types.get(self.type_name)
        return None if xsd_type is None else grammar.declaration_for(xsd_type)


@dataclass(frozen=True)
class Message:
    parts: Sequence[Part] = ()
    #: In the rpc style, the element around the parts.
    wrapper: str | None = None
    headers: Sequence[Part] = ()
    is_encoded: bool = False

    def header_shape(self, shapes: Shapes) -> Shape:
        """Each header that the schema declares is an optional key."""
        declared = {part.tag: part.declaration(shapes) for part in self.headers}
        shape = shapes.of_parts((tag, it) for tag, it in declared.items() if it is not None)
        shape.members = {key: member._replace(least=0) for key, member in shape.members.items()}
        return shape

    def content(self, shapes: Shapes) -> tuple[Shape, Any]:
        """The shape of the arguments or the result, and the element whose content that is.

        There is no such element for several parts, or for one that holds only text: then each
        part is a key.
        """
        declarations = [part.declaration(shapes) for part in self.parts]
        if len(declarations) == 1 and self.wrapper is None:
            shape = shapes.of_type(declarations[0].type)
            if shape.attributes or not shape.scalar:
                return shape, declarations[0]
        tags = (part.tag for part in self.parts)
        return shapes.of_parts(zip(tags, declarations, strict=True)), None


@dataclass(frozen=True)
class Operation:
    name: str
    documentation: str
    #: SOAP_11 or SOAP_12.
    envelope: str
    soap_action: str
    #: The namespace of WS-Addressing and the action, where the WSDL asks for it.
    addressing: tuple[str, str] | None
    request: Message
    #: None for a one-way operation.
    reply: Message | None

    def without_headers_of(self, fixed: FixedHeaders) -> Operation:
        """A caller cannot replace what the operator has set, or what the gateway itself writes."""
        tags = {part.tag for part, _, _ in fixed.parts}
        protocols = [WSSE] if fixed.username_token else []
        protocols += self.addressing[:1] if self.addressing else ()
        headers = [
            part
            for part in self.request.headers
            if part.tag not in tags and split_name(part.tag)[0] not in protocols
        ]
        return replace(self, request=replace(self.request, headers=headers))

    @property
    def http_headers(self) -> dict[str, str]:
        if self.envelope == SOAP_11:
            content_type = "text/xml; charset=utf-8"
            return {"Content-Type": content_type, "SOAPAction": f'"{self.soap_action}"'}
        action = f'; action="{self.soap_action}"' if self.soap_action else ""
        return {"Content-Type": f"application/soap+xml; charset=utf-8{action}"}


@dataclass(frozen=True)
class UsernameToken:
    username: str
    password: str = field(repr=False)
    digest: bool = False
    timestamp: bool = False


@dataclass(frozen=True)
class FixedHeaders:
    """What the config puts in the header of an operation's requests."""

    #: WS-Addressing's destination.
    url: str
    #: Each part with its key in `soap_headers` and its value.
    parts: Sequence[tuple[Part, str, Any]] = field(default=(), repr=False)
    username_token: UsernameToken | None = None
