"""Random documents, schemas and expressions, from the rules in grammar.toml."""

from __future__ import annotations

import re
import tomllib
from pathlib import Path
from random import Random

from elementpath.xpath31 import XPath31Parser
from xmlschema import XMLSchema11

_DEEPEST = 7
_PLACEHOLDER = re.compile("«(\\w+)»")
# The rule that fits a parameter's declared type, by the first of these that the type contains.
_RULE_FOR_TYPE = {
    "function(": "function",
    "map(": "map",
    "array(": "array",
    "uration": "duration",
    "xs:date": "moment",
    "xs:time": "moment",
    "xs:string": "string",
    "xs:integer": "number",
    "xs:double": "number",
    "xs:numeric": "number",
    "node(": "path",
    "element(": "path",
}


def expand(rule: str, random: Random, depth: int = 0) -> str:
    alternatives = _RULES[rule]
    template = random.choice(alternatives) if depth < _DEEPEST else alternatives[0]
    return _PLACEHOLDER.sub(lambda match: expand(match[1], random, depth + 1), template)


def _calls() -> list[str]:
    """Every function at every arity: once with arguments of fitting types, once with any."""
    calls = ["true()"]
    for (name, arity), signature in XPath31Parser.function_signatures.items():
        parameters = signature.removeprefix("function(").split(", ")[:arity]
        fitting = [
            next((rule for mark, rule in _RULE_FOR_TYPE.items() if mark in parameter), "operand")
            for parameter in (parameter.partition(") as ")[0] for parameter in parameters)
        ]
        for rules in (fitting, fitting, ["operand"] * arity):
            arguments = ", ".join(f"«{rule}»" for rule in rules)
            calls.append(f"{name.qname.removeprefix('fn:')}({arguments})")
    return calls


_RULES: dict[str, list[str]] = {
    **tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")),
    "call": _calls(),
    "builtin": [simple.prefixed_name for simple in XMLSchema11.builtin_types().values()],
}
