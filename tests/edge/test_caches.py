"""Nothing of a caller's input stays in the interpreter. This needs no workerd."""

import gc
import json
from functools import lru_cache

from oxml_mcp import edge


def calls(name):
    xml = f"<{name} xmlns='urn:{name}'>{name}</{name}>"
    xsd = f"""<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:{name}">
      <import namespace="urn:o{name}" schemaLocation="{name}.xsd"/>
      <element name="{name}"><simpleType><restriction base="string"><pattern value="{name}x"/>
      </restriction></simpleType></element></schema>"""
    other = f'<schema xmlns="http://www.w3.org/2001/XMLSchema" targetNamespace="urn:o{name}"/>'
    xpath = (
        f"matches(., '{name}[{name}]'), function($a as element({name})) {{1}} instance of map(*)"
    )
    return [
        ("xml_query", {"xml": xml, "xpath": xpath}),
        (
            "xml_query",
            {"xml": f"<d>200{len(name)}-01-01</d>", "xpath": "//d[xs:date(.) le current-date()]"},
        ),
        ("xml_validate", {"xml": xml, "xsd": xsd, "schemas": {f"{name}.xsd": other}}),
    ]


def cache_sizes_after(name):
    for tool, arguments in calls(name):
        result = bytearray()
        edge.answer(tool, json.dumps(arguments).encode, result.extend)
        assert b"structuredContent" in result
    caches = (found for found in gc.get_objects() if type(found) is type(lru_cache(len)))
    return {id(cache): size for cache in caches if (size := cache.cache_info().currsize)}


def test_no_cache_grows_with_new_input():
    assert cache_sizes_after("first") == cache_sizes_after("second")
