"""XML as JSON values, and back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from oxml_mcp.json_mapping.conversion import convert
from oxml_mcp.json_mapping.options import Options
from oxml_mcp.library.parsed import Parsed
from oxml_mcp.limits import NATIVE, UNLIMITED, UNPAGED, Limits

if TYPE_CHECKING:
    from oxml_mcp.validation.xsd import Schema


class TransformMethods(Parsed):
    def to_json(
        self, *, force_list: Sequence[str] = (), lossless: bool = True, schema: Schema | None = None
    ) -> dict[str, Any]:
        """With `schema`, it decides the arrays and the types."""
        options = Options(
            "xml_to_json", max_output_bytes=UNLIMITED, force_list=force_list, lossless=lossless
        )
        value: dict[str, Any] = _convert(self._document.text, options, UNPAGED, schema)
        return value


def json_to_xml(
    value: Any,
    *,
    root_name: str | None = None,
    schema: Schema | None = None,
    limits: Limits = NATIVE,
) -> str:
    """Without `root_name`, the value is an object whose one key is the root element.

    With `schema` the XML is valid, or a TransformError names the place in `value`.
    """
    options = Options("json_to_xml", root_name, max_output_bytes=UNLIMITED)
    return str(_convert(value, options, limits, schema))


def _convert(given: Any, options: Options, limits: Limits, schema: Schema | None) -> Any:
    if schema is None:
        return convert(given, options, limits).value
    from oxml_mcp.typed_json.mapping import TypedMapping  # slow to import

    return convert(given, options, limits, TypedMapping(schema)).value
