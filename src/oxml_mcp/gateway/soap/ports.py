"""Decides which of a WSDL's ports answers at a configured URL."""

from __future__ import annotations

from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import httpx2

from oxml_mcp.errors import SchemaError, format_list, truncate
from oxml_mcp.gateway.soap.operations import Operation


class Skipped(NamedTuple):
    name: str
    reason: str


class Port(NamedTuple):
    """A port, or a binding that no port names."""

    #: The port's name, if it is one, and its binding's.
    names: Sequence[str]
    #: Empty if the WSDL gives none.
    address: str
    is_http: bool
    #: SOAP_11 or SOAP_12.
    envelope: str
    port_type: str
    #: By the port type's operation, which several ports may share.
    operations: Mapping[Hashable, Operation | Skipped]


def named_ports(ports: Sequence[Port], name: str) -> list[Port]:
    if not (found := [port for port in ports if name in port.names]):
        known = format_list((port.names[0] for port in ports), "or")
        raise SchemaError(f'The WSDL has no SOAP port "{truncate(name)}". Use {known}.')
    return found


def all_operations(ports: Iterable[Port]) -> list[Operation | Skipped]:
    """Each operation once, as the first port that can be used has it."""
    found: dict[Hashable, Operation | Skipped] = {}
    for port in ports:
        for key, operation in port.operations.items():
            if not isinstance(found.setdefault(key, operation), Operation):
                found[key] = operation
    return list(found.values())


def likeliest_first(url: str, ports: Sequence[Port]) -> list[Port]:
    return sorted(ports, key=lambda port: (not port.is_http, -_likeness(port.address, url)))


def operations_at(
    url: str, ports: Sequence[Port], chosen: Container[str]
) -> list[Operation | Skipped]:
    """The `chosen` operations. Raises SchemaError if some may belong to another address."""
    ranked = likeliest_first(url, ports)
    if offering := [port for port in ranked if _usable(port, chosen)]:
        is_recognised = _likeness(ranked[0].address, url) > 0
        main = ranked[0] if is_recognised else offering[0]
        others = [port for port in offering if not _is_same_service(port, main)]
        ranked = [port for port in ranked if port not in others]
        served = {key for port in ranked for key in _usable(port, chosen)}
        if any(not (is_recognised and _usable(port, chosen) <= served) for port in others):
            raise SchemaError(_describe_choice(ports))
    return [each for each in all_operations(ranked) if each.name in chosen]


def _usable(port: Port, chosen: Container[str]) -> set[Hashable]:
    operations = port.operations.items()
    return {key for key, it in operations if isinstance(it, Operation) and it.name in chosen}


def _likeness(address: str, url: str) -> int:
    """0 for no likeness. Operators replace the host, and a proxy may drop the start of the path."""
    (host, _, path), (own_host, _, own_path) = _split(address), _split(url)
    if address and path == own_path and (path or host == own_host):
        return 3 if host == own_host else 2
    return int(bool(own_path) and path.endswith(own_path))


def _is_same_service(port: Port, main: Port) -> bool:
    if _is_same_address(port.address, main.address):
        return True
    # One interface, offered in another SOAP version, by another transport, or on a mirror.
    return port.port_type == main.port_type and (
        port.envelope != main.envelope or not port.is_http or port.operations == main.operations
    )


def _is_same_address(one: str, other: str) -> bool:
    """Apart from the scheme, and the port number that changes with it."""
    if not (one and other):
        return True
    if one.lower().startswith("https:") != other.lower().startswith("https:"):
        return _split(one)[::2] == _split(other)[::2]
    return _split(one) == _split(other)


def _split(address: str) -> tuple[str, int | None, str]:
    """The host, the port number, and the path with its query."""
    try:
        url = httpx2.URL(address.lower())
    except httpx2.InvalidURL:  # a placeholder, such as http://server:port/orders
        return "", None, "/" + address.lower().split("/", 3)[-1].strip("/")
    return url.host, url.port, url.raw_path.decode().rstrip("/")


def _describe_choice(ports: Sequence[Port]) -> str:
    lines = [
        "The WSDL has ports at different addresses, and `url` stands for one. Name it in `port`, "
        f"or give an address for each, as in `url: {{{ports[0].names[0]}: https://…}}`."
    ]
    for port in ports:
        names = format_list((each.name for each in port.operations.values()), "and")
        lines.append(f"  {port.names[0]} at {truncate(port.address, 200) or 'no address'}: {names}")
    return "\n".join(lines)
