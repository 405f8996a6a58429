"""Where the gateway connects to, and what it takes from the environment to get in."""

from __future__ import annotations

import re
from collections.abc import Mapping

import httpx2

from oxml_mcp.native.gateway.config.settings import CommandAddress, UrlAddress
from oxml_mcp.native.gateway.config.yaml_fields import Field

_REFERENCE = re.compile(r"\$\{(?:env\.(\w+)\})?")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")  # RFC 9110 token
_HEADER_VALUE = re.compile(r"[\t -~]*")
_FRAMING_HEADERS = ("content-length", "transfer-encoding")


class Environment:
    """Fills in `${env.NAME}`, and remembers the values that it gave out."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = variables
        self.used_values: set[str] = set()

    def expand(self, field: Field) -> str:
        def value_of(reference: re.Match[str]) -> str:
            name = reference[1]
            if name is None:
                raise field.error("Only ${env.NAME} is filled in here. Arguments go in the body.")
            if name not in self._variables:
                raise field.error(f"The environment variable {name} is not set.")
            self.used_values.add(self._variables[name].strip())
            return self._variables[name]

        return _REFERENCE.sub(value_of, field.string())


def read_url_address(fields: Mapping[str, Field], environment: Environment) -> UrlAddress:
    headers = fields["headers"].members() if "headers" in fields else {}
    return UrlAddress(
        _read_url(fields["url"]),
        {name: _read_header(name, field, environment) for name, field in headers.items()},
    )


def read_command_address(fields: Mapping[str, Field], environment: Environment) -> CommandAddress:
    command = [word.string() for word in fields["command"].items()]
    if not command:
        raise fields["command"].error("`command` must list a program and its arguments.")
    env = fields["env"].members() if "env" in fields else {}
    return CommandAddress(command, {name: environment.expand(field) for name, field in env.items()})


def _read_url(field: Field) -> str:
    text = field.string()
    if "${" in text:
        raise field.error("Nothing is filled in in `url`. Write it out; secrets go in `headers`.")
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise field.error("`url` must be a whole http:// or https:// address.")
    if url.userinfo:
        raise field.error("Credentials go in `headers`, as ${env.NAME}, and not in `url`.")
    return text


def _read_header(name: str, field: Field, environment: Environment) -> str:
    if not _HEADER_NAME.fullmatch(name) or name.lower() in _FRAMING_HEADERS:
        raise field.key_error(f"{field.label} is no header that can be set.")
    value = environment.expand(field).strip()
    if not _HEADER_VALUE.fullmatch(value):
        raise field.error(f"The value of {field.label} must be one line of ASCII.")
    return value
