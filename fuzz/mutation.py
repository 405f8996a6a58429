"""Changes a call in ways that respect its structure, so that most calls get past the parsers."""

from __future__ import annotations

import re
from collections.abc import Callable
from random import Random
from typing import Any

from fuzz.grammar import expand
from oxml_mcp.tools import list_tools

Call = dict[str, Any]  # {"tool": ..., "arguments": ...}

_ARGUMENTS = {tool["name"]: tool["inputSchema"]["properties"] for tool in list_tools()}
# The tools with the most code behind them get the most turns.
_TOOL_WEIGHTS = {
    "xml_query": 7,
    "xml_validate": 7,
    "xml_transform": 7,
    "xml_edit": 3,
    "xml_diff": 2,
    "xml_schema": 3,
}
_NAMESPACES = {"p": "urn:p", "q": "urn:q"}
_ODD_VALUES = [None, True, 0, -1, 2.0, 1e300, 10**30, "", "[", "{}", "\ud800", [], {}, [[]], ["*"]]
_ODD_KEYS = ["#text", "#order", "@xmlns", "@xmlns:p", "@xml:space", "", "a/b~", "xmlns"]
_ODD_CHARACTERS = "<>&;\"'=/[]()!?-:%#$*{}, \r\n\0\x7f\ud800\ufeff\uffff１𝄞"
_PIECE = re.compile(r"""<[^<>]*>|"[^"]*"|'[^']*'|[\w.:-]+|.""", re.DOTALL)

#: For each kind of text: the rule for a whole new one, and where a rule's text may go in it.
_GRAFTS: dict[str, tuple[str, list[tuple[str, str]]]] = {
    "xml": (
        "document",
        [("(?<=>)", "content"), ("(?=/?>)", "attribute"), ("^", "prolog"), ("(?<=>)[^<]+", "text")],
    ),
    "xpath": (
        "expression",
        [("'[^']*'", "string"), (r"\b\d+\b", "operand"), (r"(?<=/)\w+", "step"), (r"\.", "path")],
    ),
    "dtd": ("dtd", [("(?<=>)", "declaration"), (r"\([^()]*\)", "model"), (r"#\w+", "default")]),
    "rules": (
        "rules",
        [
            ('(?<=test=")[^"]*', "test_expression"),
            ('(?<=context=")[^"]*', "match"),
            ("(?=</rule)", "check"),
            ("(?=<pattern)", "top_level"),
        ],
    ),
    "stylesheet": (
        "stylesheet",
        [
            ('(?<=select=")[^"]*', "xslt_select"),
            ('(?<=match=")[^"]*', "match"),
            ("(?=</xsl:(?:template|for-each|if|copy|variable))", "xslt"),
            ("(?=</xsl:stylesheet)", "xslt_declaration"),
        ],
    ),
    "relaxng": (
        "compact_schema",
        [
            (r"\b(?:text|empty)\b", "compact_pattern"),
            (r"\Z", "compact_definition"),
            ("(?=element)", "compact_annotation"),
        ],
    ),
    "xsd": (
        "schema",
        [
            ('(?<=value=")[^"]*', "value"),
            (r'(?<=")xs:\w+', "type"),
            ('(?<=test=")[^"]*', "expression"),
            ("(?=</xs:(?:sequence|choice))", "particle"),
            ("(?=</xs:restriction)", "facet"),
            ("(?=</xs:complexType)", "attributes"),
            ("(?=</xs:schema)", "definition"),
            ("(?=/?>)", "occurs"),
        ],
    ),
}
# The kind of a text, by the end of its argument's name or its key in `schemas`. The rest is XML.
_KINDS = {
    "xpath": "xpath",
    "xsd": "xsd",
    "dtd": "dtd",
    "m": "dtd",
    "rules": "rules",
    "sch": "rules",
    "relaxng": "relaxng",
    "rnc": "relaxng",
    "stylesheet": "stylesheet",
    "xsl": "stylesheet",
}
_TEXT_ARGUMENTS = (*_GRAFTS, "value", "other_xml", "schemas", "edits", "columns")
_FILES = {
    "r.dtd": "dtd",
    "m": "declarations",
    "e": "entity",
    "sub/i.xml": "document",
    "catalog.xml": "catalog",
    "more.rnc": "compact_schema",
    "pattern.sch": "included_pattern",
}
_ACTIONS = {
    "set": "value",
    "set_attribute": "value",
    "rename": "name",
    "delete": None,
    **dict.fromkeys(["replace", "before", "after", "prepend", "append"], "content"),
}


def mutate(call: Call, random: Random, mutate_bytes: Callable[[bytes], bytes]) -> Call:
    """`mutate_bytes` is the fuzzer's own mutation, which learns from the comparisons it sees."""
    if random.random() < 0.25:
        return new_call(random)
    tool, arguments = call["tool"], dict(call["arguments"])
    texts = [name for name in arguments if name in _TEXT_ARGUMENTS]
    if texts and random.random() < 0.8:
        name = random.choice(texts)
        arguments[name] = _mutated_value(name, arguments[name], random, mutate_bytes)
    elif tool in _ARGUMENTS:
        name, schema = random.choice(list(_ARGUMENTS[tool].items()))
        arguments[name] = _argument(name, schema, random)
    return {"tool": tool, "arguments": arguments}


def new_call(random: Random) -> Call:
    [tool] = random.choices(list(_ARGUMENTS), [_TOOL_WEIGHTS.get(name, 1) for name in _ARGUMENTS])
    arguments: dict[str, Any] = {"xml": expand("document", random)}
    declared, chance = _ARGUMENTS[tool], random.random()

    def add(*names: str) -> None:
        arguments.update({name: _fitting(name, declared[name], random) for name in names})

    if "documents" in declared and random.random() < 0.1:
        arguments = {"documents": expand("stored", random)}
    elif "schemas" in declared and random.random() < 0.2:
        arguments = {"xml": expand("with_dtd", random), "schemas": _files(random)}
    if "namespaces" in declared:
        arguments["namespaces"] = _NAMESPACES
    if tool == "xml_query" and chance < 0.15:
        add("columns")
        arguments["xpath"] = expand("target", random)
    elif tool == "xml_query":
        arguments["xpath"] = expand(
            "flwor" if chance < 0.3 else "xquery" if chance < 0.6 else "expression", random
        )
    elif tool == "xml_validate" and chance > 0.8:
        arguments |= {"relaxng": expand("compact_schema", random), "schemas": _files(random)}
        arguments |= {"rules": [arguments["relaxng"]]} if chance > 0.97 else {}
    elif tool == "xml_validate" and chance < 0.3:
        arguments = {"xml": expand("with_dtd", random), "schemas": _files(random), "dtd": True}
    elif tool == "xml_validate" and chance < 0.55:
        arguments |= {"rules": [expand("rules", random)], "schemas": _files(random)}
    elif tool == "xml_validate":
        add("xsd")
    elif tool == "xml_schema" and chance < 0.75:
        arguments = {}
        add("xsd", *random.choice([(), ("path",), ("find",), ("sample",), ("sample",)]))
    elif tool == "xml_edit":
        add("edits")
    elif tool == "xml_diff":
        arguments["other_xml"] = _mutated_text("xml", arguments["xml"], random, bytes)
        add(*random.choice([(), (), ("ignore",), ("keys",), ("ignore_order",)]))
    elif tool == "xml_transform" and random.random() < 0.6:
        add("stylesheet")
    elif tool == "xml_transform":
        arguments = {"value": expand("document", random), "direction": "xml_to_json"}
        if chance < 0.5:
            arguments = {"value": {"r": _json_value(random)}, "direction": "json_to_xml"}
        if random.random() < 0.5:
            add("xsd")
    for name, schema in _ARGUMENTS[tool].items():
        if "default" in schema and ("enum" in schema or name == "indent") and random.random() < 0.4:
            arguments[name] = _argument(name, schema, random)
    return {"tool": tool, "arguments": arguments}


def _files(random: Random) -> dict[str, str]:
    return {name: expand(rule, random) for name, rule in _FILES.items() if random.random() < 0.9}


def _edit(random: Random) -> dict[str, str]:
    action, rule = random.choice(list(_ACTIONS.items()))
    edit = {"xpath": expand("target", random), "action": action}
    if action == "set_attribute":
        edit["name"] = expand("attribute_name", random)
    if rule and random.random() < 0.2:
        edit["value_xpath"] = expand("expression", random)
    elif rule:
        edit["value"] = expand(rule, random)
    return edit


def _mutated_value(
    name: str, value: object, random: Random, mutate_bytes: Callable[[bytes], bytes]
) -> object:
    """Changes one text somewhere in `value`."""
    if isinstance(value, str):
        return _mutated_text(name, value, random, mutate_bytes)
    if not value or not isinstance(value, dict | list):
        return value
    changed: Any = value.copy()
    key = random.choice(list(value if isinstance(value, dict) else range(len(value))))
    name = "xpath" if name == "columns" else key if isinstance(key, str) else name
    changed[key] = _mutated_value(name, changed[key], random, mutate_bytes)
    return changed


def _mutated_text(
    name: str, text: str, random: Random, mutate_bytes: Callable[[bytes], bytes]
) -> str:
    whole, grafts = _GRAFTS[_KINDS.get(re.split("[._]", name)[-1], "xml")]
    pattern, rule = random.choice(grafts)
    places = list(re.finditer(pattern, text))
    chance = random.random()
    if chance < 0.55 and places:
        place = random.choice(places)
        return text[: place.start()] + expand(rule, random) + text[place.end() :]
    if chance < 0.75 or not text:
        return expand(whole, random)
    if chance < 0.8:
        return mutate_bytes(text.encode(errors="replace")).decode(errors="surrogateescape")
    pieces = _PIECE.findall(text)
    index = random.randrange(len(pieces))
    other = random.choice([pieces, _ODD_CHARACTERS])
    pieces[index] = random.choice(["", pieces[index]]) + random.choice(["", random.choice(other)])
    return "".join(pieces)


def _argument(name: str, schema: dict[str, Any], random: Random) -> object:
    return random.choice(_ODD_VALUES) if random.random() < 0.1 else _fitting(name, schema, random)


def _fitting(name: str, schema: dict[str, Any], random: Random) -> object:
    if "enum" in schema:
        return random.choice(schema["enum"])
    if name in _GRAFTS:
        return expand(_GRAFTS[name][0], random)
    by_name_or_type: dict[str, Callable[[], object]] = {
        "namespaces": lambda: {**_NAMESPACES, random.choice(["", "p"]): expand("uri", random)},
        "schemas": lambda: {
            "a.xsd": expand("schema", random).replace('name="', 'name="i'),
            **_files(random),
        },
        "documents": lambda: [expand("stored", random)],
        "edits": lambda: [_edit(random) for _ in range(random.choice([1, 1, 2, 3]))],
        "columns": lambda: {
            expand("value", random): expand(rule, random) for rule in ("step", "expression")
        },
        "ignore": lambda: [expand("target", random)],
        "keys": lambda: [expand("element_key", random)],
        "pointer": lambda: random.choice(["/r", "/r/a", "/r/a/0", "/r/-", "/~2", "r"]),
        "integer": lambda: int(expand("count", random)),
        "boolean": lambda: random.random() < 0.5,
        "array": lambda: [random.choice(["*", expand("name", random)])],
        "string": lambda: expand("name", random),
    }
    make = by_name_or_type.get(name) or by_name_or_type.get(str(schema.get("type")))
    return make() if make else _json_value(random)


def _json_value(random: Random, depth: int = 0) -> object:
    chance = random.random() + depth / 5
    if chance < 0.7:
        keys = [expand("name", random), f"@{expand('name', random)}", random.choice(_ODD_KEYS)]
        return {key: _json_value(random, depth + 1) for key in random.choices(keys, [5, 2, 2], k=2)}
    if chance < 0.85:
        return [_json_value(random, depth + 1) for _ in range(random.randrange(3))]
    return random.choice([*_ODD_VALUES, *(expand(rule, random) for rule in ["text", "name"] * 9)])
