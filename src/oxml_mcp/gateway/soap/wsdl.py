"""The ports of a WSDL 1.1, and the SOAP operations of each.

xmlschema's WSDL reader is not used: it knows neither SOAP 1.2 nor WS-Addressing.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote
from xml.etree.ElementTree import Element

from oxml_mcp.document import Document
from oxml_mcp.document.characters import normalize_space
from oxml_mcp.document.nodes import is_element, join_name, split_name
from oxml_mcp.document.qnames import resolve_name
from oxml_mcp.errors import SchemaError, truncate
from oxml_mcp.gateway.soap.encoding import ENCODINGS
from oxml_mcp.gateway.soap.files import WSDL
from oxml_mcp.gateway.soap.operations import (
    ADDRESSING,
    ADDRESSING_2004,
    SOAP_11,
    SOAP_12,
    Message,
    Operation,
    Part,
)
from oxml_mcp.gateway.soap.ports import Port, Skipped
from oxml_mcp.typed_json.shapes import Shapes

_ENVELOPES = {
    "{http://schemas.xmlsoap.org/wsdl/soap/}": SOAP_11,
    "{http://schemas.xmlsoap.org/wsdl/soap12/}": SOAP_12,
}
_WSAM = "{http://www.w3.org/2007/05/addressing/metadata}"
_WSAW = "{http://www.w3.org/2006/05/addressing/wsdl}"
_ACTION_ATTRIBUTES = {
    _WSAM + "Action": ADDRESSING,
    _WSAW + "Action": ADDRESSING,
    f"{{{ADDRESSING_2004}}}Action": ADDRESSING_2004,
}
_ADDRESSING_ASSERTIONS = {
    _WSAM + "Addressing": ADDRESSING,
    _WSAW + "UsingAddressing": ADDRESSING,
    f"{{{ADDRESSING_2004}/policy}}UsingAddressing": ADDRESSING_2004,
}
_SOAP_ENCODINGS = {uri.rstrip("/") for uri in ENCODINGS.values()}
_ATTACHMENT = "{http://schemas.xmlsoap.org/wsdl/mime/}content"
_HEADER_CHARACTERS = "".join(chr(code) for code in range(0x20, 0x7F) if chr(code) not in '"\\')


class _UnusableError(Exception):
    """The message says why an operation can be no tool."""


class _Definition(NamedTuple):
    """A child of wsdl:definitions."""

    element: Element
    document: Document

    @property
    def namespace(self) -> str:
        return self.document.root.get("targetNamespace", "")

    def name_in(self, element: Element, attribute: str) -> str:
        written = element.get(attribute, "")
        return resolve_name(written, self.document.names.in_scope(element)) or written


class _Binding(NamedTuple):
    definition: _Definition
    #: The namespace of its SOAP extension, in braces.
    soap: str
    port: Element | None


class Wsdl:
    def __init__(self, documents: Sequence[Document], shapes: Shapes) -> None:
        self._documents = documents
        self._shapes = shapes
        self._definitions: dict[tuple[str, str], list[_Definition]] = {}
        for document in documents:
            for element in filter(is_element, document.root):
                key = element.tag, element.get("name", "")
                self._definitions.setdefault(key, []).append(_Definition(element, document))
        self._abstract: dict[Element, dict[str, list[Element]]] = {}

    def ports(self) -> list[Port]:
        """Raises SchemaError if there is none."""
        if not (ports := list(map(self._port, self._bindings()))):
            raise SchemaError("The WSDL has no SOAP binding. Name the file that has the binding.")
        return ports

    def _port(self, binding: _Binding) -> Port:
        definition, port = binding.definition, binding.port
        addressing = self._addressing(binding)
        found: dict[Hashable, Operation | Skipped] = {}
        for bound in definition.element.iterfind(WSDL + "operation"):
            key: Hashable = (name := bound.get("name", ""))
            try:
                port_type = self._find("portType", definition, None, "type")
                key = abstract = self._abstract_operation(port_type, bound)
                if not isinstance(found.get(key), Operation):
                    found[key] = self._operation(binding, bound, port_type, abstract, addressing)
            except _UnusableError as reason:
                found.setdefault(key, Skipped(name, str(reason)))
        transport = _attributes(definition.element.find(binding.soap + "binding")).get("transport")
        address = _attributes(None if port is None else port.find("{*}address"))
        return Port(
            names=[each.get("name", "") for each in (port, definition.element) if each is not None],
            address=address.get("location", "").strip(),
            is_http=(transport or "").lower().rstrip("/").endswith("http"),
            envelope=_ENVELOPES[binding.soap],
            port_type=definition.name_in(definition.element, "type"),
            operations=found,
        )

    def _preferring_own(self, kind: str, other_kind: str) -> Iterator[_Definition]:
        """If the main file has either kind, those of its imports belong to other services."""
        main = self._documents[0].root
        has_own = any(main.find(WSDL + each) is not None for each in (kind, other_kind))
        for document in self._documents[: 1 if has_own else None]:
            for element in document.root.iterfind(WSDL + kind):
                yield _Definition(element, document)

    def _find(
        self, kind: str, owner: _Definition, element: Element | None, attribute: str
    ) -> _Definition:
        """What an attribute refers to. Hand-written files often give it the wrong namespace."""
        uri, local = split_name(
            owner.name_in(owner.element if element is None else element, attribute)
        )
        namesakes = self._definitions.get((WSDL + kind, local), [])
        exact = [each for each in namesakes if each.namespace == uri]
        if not exact and len(namesakes) != 1:
            raise _UnusableError(f'its {kind} "{truncate(local)}" is not defined')
        return (exact or namesakes)[0]

    def _bindings(self) -> Iterator[_Binding]:
        """Those of the ports, then those that no port names: a standard's WSDL may have none."""
        used: list[tuple[_Definition, Element | None]] = []
        for service in self._preferring_own("service", "binding"):
            for port in service.element.iterfind(WSDL + "port"):
                with suppress(_UnusableError):
                    used.append((self._find("binding", service, port, "binding"), port))
        named = {definition.element for definition, _ in used}
        bindings = self._preferring_own("binding", "service" if used else "binding")
        used += ((each, None) for each in bindings if each.element not in named)
        for definition, its_port in used:
            for soap in _ENVELOPES:
                if definition.element.find(soap + "binding") is not None:
                    yield _Binding(definition, soap, its_port)

    def _abstract_operation(self, port_type: _Definition, bound: Element) -> Element:
        if port_type.element not in self._abstract:
            by_name = self._abstract[port_type.element] = {}
            for each in port_type.element.iterfind(WSDL + "operation"):
                by_name.setdefault(each.get("name", ""), []).append(each)
        overloads = self._abstract[port_type.element].get(bound.get("name", ""))
        if not overloads:
            raise _UnusableError("its port type lacks it")
        same_input = (each for each in overloads if _input_name(each) == _input_name(bound))
        return next(same_input, overloads[0])

    def _operation(
        self,
        binding: _Binding,
        bound: Element,
        port_type: _Definition,
        abstract: Element,
        addressing: str | None,
    ) -> Operation:
        directions = [each for each in abstract if each.tag in (WSDL + "input", WSDL + "output")]
        if not directions or directions[0].tag != WSDL + "input":
            raise _UnusableError("the service begins it, not the client")
        settings = {
            **_attributes(binding.definition.element.find(binding.soap + "binding")),
            **_attributes(bound.find(binding.soap + "operation")),
        }
        request, *reply = (
            self._message(binding, bound, port_type, direction, settings.get("style") == "rpc")
            for direction in directions
        )
        if bound.find(f"{WSDL}input//{_ATTACHMENT}") is not None:
            raise _UnusableError("its request has MIME attachments")
        soap_action = settings.get("soapAction", "").strip().strip('"')
        action = ""
        for attribute, version in _ACTION_ATTRIBUTES.items():
            if action := directions[0].get(attribute, "").strip():
                addressing = addressing or version
                break
        action = action or soap_action or _default_action(port_type, abstract)
        return Operation(
            name=bound.get("name", ""),
            documentation=_documentation(abstract) or _documentation(bound),
            envelope=_ENVELOPES[binding.soap],
            soap_action=quote(soap_action, _HEADER_CHARACTERS),
            addressing=(addressing, action) if addressing else None,
            request=request,
            reply=reply[0] if reply else None,
        )

    def _message(
        self,
        binding: _Binding,
        bound: Element,
        port_type: _Definition,
        direction: Element,
        is_rpc: bool,
    ) -> Message:
        body = _attributes(bound.find(f"{direction.tag}//{binding.soap}body"))
        is_encoded = body.get("use") == "encoded"
        styles = body.get("encodingStyle", "").split()
        if is_encoded and styles and not any(it.rstrip("/") in _SOAP_ENCODINGS for it in styles):
            raise _UnusableError(f"its encoding, {truncate(styles[0], 200)}, is not SOAP's")
        if is_encoded and not is_rpc:
            raise _UnusableError("it is document/encoded, which has no agreed meaning")
        message = self._find("message", port_type, direction, "message")
        headers: list[Part] = []
        elsewhere = set()
        for header in bound.iterfind(f"{direction.tag}//{binding.soap}header"):
            with suppress(_UnusableError):  # the operation may well work without the header
                holder = self._find("message", binding.definition, header, "message")
                uri = header.get("namespace", "") if header.get("use") == "encoded" else ""
                headers += (
                    part._replace(tag=join_name(uri, part.name)) if part.type_name else part
                    for part in _parts(holder)
                    if part.name == header.get("part")
                )
                if holder.element is message.element:
                    elsewhere.add(header.get("part"))
        elsewhere |= {it.get("part") for it in bound.iterfind(f"{direction.tag}//{_ATTACHMENT}")}
        parts = [
            part
            for part in _parts(message)
            if (part.name in body["parts"].split() if "parts" in body else True)
            and part.name not in elsewhere
        ]
        for part in parts:
            if part.declaration(self._shapes) is None:
                kind = "element" if part.type_name is None else "type"
                name = truncate(part.type_name or part.tag, 200)
                raise _UnusableError(f"no schema on disk defines its {kind} {name}")
        if not is_rpc:
            return Message(parts, None, headers)
        local = bound.get("name", "") + ("Response" if direction.tag == WSDL + "output" else "")
        return Message(parts, join_name(body.get("namespace", ""), local), headers, is_encoded)

    def _addressing(self, binding: _Binding) -> str | None:
        """The version of WS-Addressing that a binding, its port or their policies ask for."""
        holders = [each for each in (binding.definition.element, binding.port) if each is not None]
        for holder in holders:
            wanted = {it.get("URI", "") for it in holder.iterfind(".//{*}PolicyReference")}
            for name, value in holder.items():
                wanted |= set(value.split()) if name.endswith("}PolicyURIs") else set()
            holders += (
                policy
                for document in self._documents
                for policy in document.root.iterfind("{*}Policy")
                if policy not in holders
                and any(f"#{it}" in wanted or it in wanted for it in policy.attrib.values())
            )
        tags = (it.tag for holder in holders for it in holder.iter() if not _is_optional(it))
        return next(filter(None, map(_ADDRESSING_ASSERTIONS.get, tags)), None)


def _is_optional(assertion: Element) -> bool:
    """SAP offers WS-Addressing on every binding, and asks for it on few."""
    settings = {split_name(name)[1]: value.strip() for name, value in assertion.items()}
    return settings.get("Optional") in ("true", "1") or settings.get("required") in ("false", "0")


def _parts(message: _Definition) -> Iterator[Part]:
    for part in message.element.iterfind(WSDL + "part"):
        name = part.get("name", "")
        if part.get("element"):
            yield Part(name, message.name_in(part, "element"))
        else:
            yield Part(name, name, message.name_in(part, "type"))


def _attributes(element: Element | None) -> dict[str, str]:
    return {} if element is None else dict(element.items())


def _input_name(operation: Element) -> str:
    return _attributes(operation.find(WSDL + "input")).get("name", "")


def _default_action(port_type: _Definition, operation: Element) -> str:
    """WS-Addressing Metadata, 4.4.4."""
    is_one_way = operation.find(WSDL + "output") is None
    name = _input_name(operation) or operation.get("name", "") + ("" if is_one_way else "Request")
    delimiter = ":" if port_type.namespace.startswith("urn:") else "/"
    namespace = port_type.namespace.removesuffix("/")
    return delimiter.join([namespace, port_type.element.get("name", ""), name])


def _documentation(operation: Element) -> str:
    found = operation.find(WSDL + "documentation")
    return "" if found is None else normalize_space(" ".join(found.itertext()))
