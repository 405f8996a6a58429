"""Where the gateway connects to, and what it takes from the environment to get in."""

from __future__ import annotations

import re
import ssl
from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import NoReturn

import httpx2

from oxml_mcp.gateway.config.settings import CommandAddress, UrlAddress
from oxml_mcp.gateway.config.yaml_fields import Field

URL_FIELDS = ("headers", "tls", "proxy")

_REFERENCE = re.compile(r"\$\{(?:env\.(\w+)\})?")
_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")  # RFC 9110 token
_HEADER_VALUE = re.compile(r"[\t -~]*")
_SECRET_NAME = re.compile(r"(?i)auth|cookie|pass(?:w|phrase|$)|pwd|secret|session|token|key$")
_CREDENTIAL_NAME = re.compile(r"(?i)(?:authorization|pass(?:w\w*|phrase)?|pwd|secret|token|key)$")
_USER_NAME = re.compile(r"(?i)(?:user|login)[-_]?(?:name|id)?$")
_FRAMING_HEADERS = ("content-length", "transfer-encoding")


class Environment:
    """Fills in `${env.NAME}`, and remembers what is secret."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = variables
        self.secrets: set[str] = set()
        #: What is certainly secret, however short and wherever it was written.
        self.credentials: set[str] = set()

    def expand(self, field: Field, field_name: str = "") -> str:
        """The name of the field, or else of the variable, says what kind of value it is."""

        def value_of(reference: re.Match[str]) -> str:
            name = reference[1]
            if name is None:
                raise field.error("Only ${env.NAME} is filled in here. Arguments go in the body.")
            if name not in self._variables:
                raise field.error(f"The environment variable {name} is not set.")
            self._remember(self._variables[name], (field_name, name))
            return self._variables[name]

        return _REFERENCE.sub(value_of, field.string())

    def expand_named(self, field: Field, name: str) -> str:
        """Under a name such as Authorization, a value is secret even if it is written out."""
        value = self.expand(field, name)
        if _SECRET_NAME.search(name) and not _USER_NAME.search(name) and value == field.string():
            self.secrets.add(value)
        return value

    def _remember(self, value: str, names: Iterable[str]) -> None:
        for name in names:
            if _USER_NAME.search(name):
                return
            if _CREDENTIAL_NAME.search(name):
                self.credentials.add(value)
                return
        self.secrets.add(value)


def read_url_address(fields: Mapping[str, Field], environment: Environment) -> UrlAddress:
    headers = fields["headers"].members() if "headers" in fields else {}
    return UrlAddress(
        _read_url(fields["url"]),
        {name: _read_header(name, field, environment) for name, field in headers.items()},
        _read_tls(fields["tls"]) if "tls" in fields else None,
        _read_proxy(fields["proxy"], environment) if "proxy" in fields else None,
    )


def read_command_address(fields: Mapping[str, Field], environment: Environment) -> CommandAddress:
    command = [word.string() for word in fields["command"].items()]
    if not command:
        raise fields["command"].error("`command` must list a program and its arguments.")
    env = fields["env"].members() if "env" in fields else {}
    return CommandAddress(command, {name: environment.expand(it, name) for name, it in env.items()})


def _read_url(field: Field) -> str:
    text = field.string()
    if "${" in text:
        raise field.error("Nothing is filled in in `url`. Write it out; secrets go in `headers`.")
    if _whole_url(text, field).userinfo:
        raise field.error("Credentials go in `headers`, as ${env.NAME}, and not in `url`.")
    return text


def _whole_url(text: str, field: Field) -> httpx2.URL:
    try:
        url = httpx2.URL(text)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 2**16:
        raise field.error(f"{field.label} must be a whole http:// or https:// address.")
    return url


def _read_proxy(field: Field, environment: Environment) -> str:
    earlier = set(environment.secrets)
    text = environment.expand(field).strip()
    if (url := _whole_url(text, field)).password:
        basic = b64encode(f"{url.username}:{url.password}".encode()).decode()
        environment.credentials |= {url.password, basic}
        if url.username not in earlier:
            environment.secrets.discard(url.username)
    return text


def _read_tls(field: Field) -> ssl.SSLContext:
    fields = field.fields([], ["ca_file", "cert_file", "key_file"])
    for each in fields.values():
        if not each.file().is_file():
            raise each.error(f"There is no file {each.file()}.")
    if "key_file" in fields and "cert_file" not in fields:
        raise fields["key_file"].key_error("`key_file` needs its `cert_file`.")

    def refuse_passphrase() -> NoReturn:  # OpenSSL would ask for it on the terminal
        raise field.error("The private key is encrypted. Save a copy without a passphrase.")

    try:
        ca_file = fields["ca_file"].file() if "ca_file" in fields else None
        context = ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise fields["ca_file"].error("`ca_file` must be readable PEM certificates.") from None
    # Python 3.13 turns this on, and then refuses a CA that a plain `openssl req -x509` has made.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if "cert_file" in fields:
        key_file = fields["key_file"].file() if "key_file" in fields else None
        try:
            context.load_cert_chain(fields["cert_file"].file(), key_file, refuse_passphrase)
        except OSError:
            raise fields["cert_file"].error(
                "`cert_file` must be a readable PEM certificate, with its own private key in it "
                "or in `key_file`."
            ) from None
    return context


def _read_header(name: str, field: Field, environment: Environment) -> str:
    if not _HEADER_NAME.fullmatch(name) or name.lower() in _FRAMING_HEADERS:
        raise field.key_error(f"{field.label} is no header that can be set.")
    value = environment.expand_named(field, name).strip()
    if not _HEADER_VALUE.fullmatch(value):
        raise field.error(f"The value of {field.label} must be one line of ASCII.")
    return value
