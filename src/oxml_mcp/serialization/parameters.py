"""The serialization parameters, and the one place where their written values are checked."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any
from xml.etree.ElementTree import Element

from oxml_mcp.document.characters import NCNAME, SPACE, words
from oxml_mcp.document.nodes import is_element, join_name, split_name
from oxml_mcp.document.tree import Document
from oxml_mcp.errors import OxmlError, truncate
from oxml_mcp.lazy import Record

OUTPUT_NAMESPACE = "http://www.w3.org/2010/xslt-xquery-serialization"
BOOLEANS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
NAME_LISTS = ("cdata-section-elements", "suppress-indentation")


class SerializationError(OxmlError):
    """`code` is the specification's name for the error."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(f"Serialization fails: {reason} ({code}).")
        self.code, self.reason = code, reason


class Parameters(Record):
    """Each field is the W3C parameter of that name. Names are `local` or `{uri}local`."""

    method: str = "xml"
    allow_duplicate_names: bool = False
    byte_order_mark: bool = False
    cdata_section_elements: frozenset[str] = frozenset()
    doctype_public: str = ""
    doctype_system: str = ""
    encoding: str = "UTF-8"
    escape_uri_attributes: bool = True
    html_version: float | None = None
    include_content_type: bool = True
    indent: bool = False
    item_separator: str | None = None
    json_node_output_method: str = "xml"
    media_type: str = "text/html"
    normalization_form: str = "none"
    omit_xml_declaration: bool = True
    standalone: bool | None = None
    suppress_indentation: frozenset[str] = frozenset()
    undeclare_prefixes: bool = False
    use_character_maps: Mapping[str, str] = field(default_factory=dict)
    version: str = ""
    #: XSLT 1.0 writes only the DOCTYPE that it is asked for, and refuses no mix of parameters.
    is_xslt1: bool = False

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Parameters:
        """From W3C names and the values that `read_parameter` gave."""
        return cls(**{name.replace("-", "_"): value for name, value in values.items()})


def check_name(name: str) -> None:
    if name not in _READERS:
        known = ", ".join(_READERS)
        raise SerializationError(
            "SEPM0017", f"there is no parameter `{truncate(name)}`. The parameters are {known}"
        )


def read_parameter(name: str, value: Any, namespaces: Mapping[str, str] | None = None) -> Any:
    """Checks a value as users write it: text, or JSON's boolean, number or map of characters."""
    check_name(name)
    if name == "use-character-maps" and isinstance(value, Mapping):
        if all(len(key) == 1 and isinstance(text, str) for key, text in value.items()):
            return dict(value)
    elif isinstance(value, str | int | float):
        text = str(value).lower() if isinstance(value, bool) else str(value)
        try:
            if name in NAME_LISTS:
                return frozenset(expanded_name(word, namespaces or {}) for word in words(text))
            return _READERS[name](text if name in _VERBATIM else text.strip(SPACE))
        except (LookupError, ValueError):
            pass
    code = {"encoding": "SESU0007", "normalization-form": "SESU0011"}.get(name, "SEPM0016")
    raise SerializationError(code, f'`{name}` cannot be "{truncate(str(value))}"')


def read_parameter_element(document: Document, element: Element) -> dict[str, Any]:
    """The values in an `output:serialization-parameters` element."""
    if element.tag != join_name(OUTPUT_NAMESPACE, "serialization-parameters"):
        raise SerializationError("SEPM0017", "expected <output:serialization-parameters>")
    values: dict[str, Any] = {}
    for child in filter(is_element, element):
        uri, name = split_name(child.tag)
        if uri not in ("", OUTPUT_NAMESPACE):
            continue  # another processor's
        value: Any = child.get("value")
        is_valid = uri and child.keys() == ["value"]
        if name == "use-character-maps":
            pairs = list(filter(is_element, child))
            value = {pair.get("character", ""): pair.get("map-string") for pair in pairs}
            is_valid = uri and not child.keys() and len(value) == len(pairs)
        if not is_valid or name in values:
            raise SerializationError("SEPM0017", f"the parameter <{truncate(name)}> is malformed")
        values[name] = read_parameter(name, value, document.names.in_scope(child))
    return values


def expanded_name(written: str, namespaces: Mapping[str, str]) -> str:
    """`prefix:local` or `Q{uri}local` as `{uri}local`. Raises ValueError, or KeyError(prefix)."""
    if braced := re.fullmatch(r"Q\{([^{}]*)\}(.*)", written):
        uri, local = braced[1].strip(SPACE), braced[2]
    else:
        prefix, colon, local = written.rpartition(":")
        if colon and not NCNAME.fullmatch(prefix):
            raise ValueError(written)
        uri = namespaces[prefix] if colon else namespaces.get("", "")
    if not NCNAME.fullmatch(local):
        raise ValueError(written)
    return join_name(uri, local)


def _matching(pattern: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(text)
        return text.removeprefix("Q{}")

    return read


def _encoding(name: str) -> str:
    codec = codecs.lookup(_matching("[A-Za-z][A-Za-z0-9._-]*")(name))
    # Python also has codecs such as `base64` and `unicode-escape`, which are no character sets.
    if "<\\>".encode(name).decode(name) != "<\\>" or re.search("escape|idna|puny", codec.name):
        raise ValueError(name)
    return name


_VERBATIM = ("item-separator", "doctype-public", "doctype-system")
FLAGS = words(
    "allow-duplicate-names byte-order-mark escape-uri-attributes include-content-type indent "
    "omit-xml-declaration undeclare-prefixes"
)
_READERS: dict[str, Callable[[str], Any]] = {
    "method": _matching(r"(Q\{\})?(xml|xhtml|html|text|json|adaptive)"),
    **dict.fromkeys(FLAGS, BOOLEANS.__getitem__),
    **dict.fromkeys((*NAME_LISTS, "item-separator", "media-type"), str),
    "doctype-public": _matching(r"[ \r\na-zA-Z0-9\-'()+,./:=?;!*#@$_%]*"),
    "doctype-system": _matching("[^\"]*|[^']*"),
    "encoding": _encoding,
    "html-version": lambda text: float(_matching(r"\+?(\d+\.?\d*|\.\d+)")(text)),
    "json-node-output-method": _matching(r"(Q\{\})?(xml|xhtml|html|text)"),
    "normalization-form": _matching("NFK?[CD]|none"),
    "standalone": {**BOOLEANS, "omit": None}.__getitem__,
    "use-character-maps": _matching("(?!)"),  # a map, never text
    "version": _matching(r"[\w.:-]+"),
}
PARAMETER_NAMES = tuple(_READERS)
