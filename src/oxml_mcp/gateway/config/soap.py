"""The `soap` list: each WSDL's operations as tools."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import chain
from typing import Any

import yaml

from oxml_mcp.document.characters import FORBIDDEN
from oxml_mcp.document.nodes import join_name, split_name
from oxml_mcp.errors import OxmlError, format_list, truncate
from oxml_mcp.gateway.config.addresses import Environment
from oxml_mcp.gateway.config.endpoints import ENDPOINT_FIELDS, read_endpoint
from oxml_mcp.gateway.config.pipelines import read_prefix
from oxml_mcp.gateway.config.settings import Endpoint, SoapTool
from oxml_mcp.gateway.config.yaml_fields import Field
from oxml_mcp.gateway.soap.encoding import shapes_for
from oxml_mcp.gateway.soap.files import WsdlFiles
from oxml_mcp.gateway.soap.listings import make_listing, portable_name
from oxml_mcp.gateway.soap.operations import FixedHeaders, Operation, Part, UsernameToken
from oxml_mcp.gateway.soap.ports import (
    Skipped,
    all_operations,
    likeliest_first,
    named_ports,
    operations_at,
)
from oxml_mcp.gateway.soap.requests import check_headers
from oxml_mcp.gateway.soap.wsdl import Wsdl
from oxml_mcp.typed_json.shapes import Shapes, expanded
from oxml_mcp.validation.xsd import Schema

# Every request of a model pays for every tool's schema, so more must be asked for by name.
_MOST_UNNAMED_OPERATIONS = 50
_FIELDS = ("operations", "prefix", "port", "soap_headers", "username_token", *ENDPOINT_FIELDS)
_CAUSES_WITHOUT_VALUES = ("The required ", "The schema has no ", "Expected ")


def read_soap_tools(entry: Field, environment: Environment, warnings: list[str]) -> list[SoapTool]:
    fields = entry.fields(["wsdl", "url"], _FIELDS)
    endpoints = _read_endpoints(fields, environment)
    prefix = read_prefix(fields)
    token = fields.get("username_token")
    username_token = None if token is None else _read_username_token(token, environment)
    place = fields["wsdl"].place
    with _errors_at(fields["wsdl"]):
        files = WsdlFiles(fields["wsdl"].file())
        schema = files.contract.load()
        shapes = cache(partial(shapes_for, schema))
        ports = Wsdl(files.definitions, shapes(False)).ports()
        ports_of = {
            name: likeliest_first(it.address.url, named_ports(ports, name) if name else ports)
            for name, it in endpoints.items()
        }
    if files.missing:
        warnings.append(
            f"{place}: Nothing is fetched, so the types of {format_list(files.missing, 'and')} are "
            "unknown, and take any content. Save a copy beside the WSDL."
        )
    found = all_operations(chain.from_iterable(ports_of.values()))
    names = {each.name for each in _chosen(found, fields)}
    with _errors_at(fields["url"]):
        chosen = [
            (port, operation)
            for port, endpoint in endpoints.items()
            for operation in operations_at(endpoint.address.url, ports_of[port], names)
        ]
    usable = [each for each in found if isinstance(each, Operation)]
    is_encoded = any(each.request.is_encoded for each in usable if each.name in names)
    headers = _read_soap_headers(fields, usable, schema, shapes(is_encoded), environment)
    namesakes = Counter(operation.name for _, operation in chosen if len(endpoints) > 1)
    tools: dict[str, SoapTool] = {}
    for port, operation in chosen:
        if isinstance(operation, Skipped):
            warnings.append(f"{place}: Skipped {operation.name}: {operation.reason}.")
            continue
        qualifier = f"{port}_" if namesakes[operation.name] > 1 else ""
        name = portable_name(prefix + qualifier + operation.name, tools)
        own = {part.tag for part in operation.request.headers}
        parts = [header for header, is_for_all in headers if is_for_all or header[0].tag in own]
        fixed = FixedHeaders(endpoints[port].address.url, parts, username_token)
        operation = operation.without_headers_of(fixed)
        listing, keys = make_listing(name, operation, shapes)
        tools[name] = SoapTool(
            name, place, listing, keys, endpoints[port], files.contract, operation, fixed
        )
    return list(tools.values())


@contextmanager
def _errors_at(field: Field) -> Iterator[None]:
    try:
        yield
    except OxmlError as error:
        raise field.error(error.cause) from None


def _read_endpoints(fields: Mapping[str, Field], environment: Environment) -> dict[str, Endpoint]:
    """By the name of the port, which is "" where the config names none."""
    url = fields["url"]
    if not isinstance(url.node, yaml.MappingNode):
        urls = {fields["port"].string() if "port" in fields else "": url}
    elif "port" in fields:
        raise fields["port"].key_error("`url` already names its ports. Leave `port` out.")
    elif not (urls := url.members()):
        raise url.error("Give an address for at least one port.")
    return {port: read_endpoint({**fields, "url": it}, environment) for port, it in urls.items()}


def _chosen(
    found: Sequence[Operation | Skipped], fields: Mapping[str, Field]
) -> Sequence[Operation | Skipped]:
    if "operations" not in fields:
        _check_count(found, fields["wsdl"], "The WSDL has")
        return found
    field = fields["operations"]
    patterns = [field] if isinstance(field.node, yaml.ScalarNode) else field.items()
    if not found:
        raise fields["wsdl"].error("The WSDL's SOAP bindings have no operation.")
    if not patterns:
        raise field.error("List at least one operation, or leave `operations` out for all.")
    by_lower = {each.name.lower(): each.name for each in found}
    named: set[str] = set()
    globbed: set[str] = set()
    for pattern in patterns:
        text = pattern.string()
        if not (matches := {each.name for each in found if fnmatchcase(each.name, text)}):
            near = [name for name in by_lower if fnmatchcase(name, text.lower())]
            near = near or get_close_matches(text.lower(), by_lower) or list(by_lower)
            raise pattern.error(
                f'No operation matches "{truncate(text)}". '
                f"The WSDL has {format_list(map(by_lower.__getitem__, near), 'and')}."
            )
        (named if matches == {text} else globbed).update(matches)
    _check_count([each for each in found if each.name in globbed], field, "The globs select")
    return [each for each in found if each.name in named or each.name in globbed]


def _check_count(selected: Sequence[Operation | Skipped], field: Field, subject: str) -> None:
    names = [each.name for each in selected if isinstance(each, Operation)]
    if len(names) > _MOST_UNNAMED_OPERATIONS:
        raise field.error(
            f"{subject} {len(names):,} operations, and more than {_MOST_UNNAMED_OPERATIONS} tools "
            f'crowd a model\'s context. Choose fewer with `operations`, such as ["{names[0]}"], '
            f"or name each in full to have more. They are: {', '.join(sorted(names))}."
        )


def _read_username_token(field: Field, environment: Environment) -> UsernameToken:
    fields = field.fields(["username", "password"], ["digest", "timestamp"])
    username, password = (environment.expand(fields[it], it) for it in ("username", "password"))
    if FORBIDDEN.search(username + password):
        raise field.error("XML cannot hold a character of the username or the password.")
    environment.credentials.add(password)
    flags = {name: fields[name].boolean() for name in ("digest", "timestamp") if name in fields}
    return UsernameToken(username, password, **flags)


def _read_soap_headers(
    fields: Mapping[str, Field],
    operations: Sequence[Operation],
    schema: Schema,
    shapes: Shapes,
    environment: Environment,
) -> list[tuple[tuple[Part, str, Any], bool]]:
    """Each header, and whether every request has it or only those that the WSDL gives it."""
    if "soap_headers" not in fields:
        return []
    declared = dict.fromkeys(part for each in operations for part in each.request.headers)
    headers = []
    for key, field in fields["soap_headers"].members().items():
        named = {
            part.tag: part
            for part in declared
            if key in (part.name, split_name(part.tag)[1], expanded(part.tag))
        }
        tags = list(named) or list(schema.grammar.names_by_local.get(key, ()))
        if not tags and key.startswith("{"):
            tags = [join_name(*split_name(key))]
        if len(tags) != 1:
            choices = map(expanded, tags) if tags else (split_name(it.tag)[1] for it in declared)
            raise field.key_error(
                f"The WSDL has {'several headers' if tags else 'no header'} {field.label}. "
                f"Use {format_list([*choices, 'any name written as {namespace}local'], 'or')}."
            )
        header = named.get(tags[0], Part(key, tags[0])), key, _header_value(field, key, environment)
        try:
            check_headers(schema, shapes, FixedHeaders("", [header]))
        except OxmlError as error:
            # Only the place, where the cause might quote part of a secret.
            cause = error.cause
            if not cause.partition(": ")[2].startswith(_CAUSES_WITHOUT_VALUES):
                cause = f"{cause.partition(': ')[0]}: The value does not fit the schema."
            raise field.error(cause) from None
        headers.append((header, not named))
    return headers


def _header_value(field: Field, name: str, environment: Environment) -> Any:
    """Every scalar stays text, so that 007 keeps its zeros. The mapping takes any type as text."""
    if isinstance(field.node, yaml.MappingNode):
        return {key: _header_value(it, key, environment) for key, it in field.members().items()}
    if isinstance(field.node, yaml.SequenceNode):
        return [_header_value(item, name, environment) for item in field.items()]
    return None if field.is_null() else environment.expand_named(field, name)
