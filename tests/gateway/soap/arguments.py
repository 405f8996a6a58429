"""Seeded values that follow a published JSON Schema and its descriptions, as a model would."""

import re
from itertools import islice, repeat

from jsonschema import Draft202012Validator

_EXAMPLE = re.compile(r"such as (\S+?)\.(?:\s|$)")
_CHOICE = re.compile(r"Give (exactly|at most|at least) one of: (.+?)\.(?:\s|$)")
_NEEDED = re.compile(r"Unless it is empty, it needs: (.+?)\.(?:\s|$)")
_TEXTS = ["a", "Tom & Jerry", "<b>", "é😀", "007", "x y"]


def make_value(schema, random, root=None, depth=0):
    root = root or schema
    is_array = "array" in schema.get("type", ())
    if depth > 5 and is_array and "null" in schema["type"]:  # an end to required recursion
        return None
    if "$ref" in schema:
        return make_value(root["$defs"][schema["$ref"].rpartition("/")[2]], random, root, depth)
    if "anyOf" in schema:
        return make_value(random.choice(schema["anyOf"]), random, root, depth)
    if "enum" in schema:
        return random.choice(schema["enum"])
    kinds = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if kinds == ["null"] or ("null" in kinds and random.random() < 0.15):
        return None
    match "string" if "boolean" in kinds and "string" in kinds else kinds[0]:
        case "object":
            schema = _with_one_type(schema, random)
            attempts = (_keys(schema, random, depth) for _ in range(50))
            rules = Draft202012Validator(schema.get("then", {}))
            keys = next((it for it in attempts if rules.is_valid(dict.fromkeys(it))), None)
            keys = _keys(schema, random, depth) if keys is None else keys
            members = schema["properties"]
            return {key: make_value(members[key], random, root, depth + 1) for key in keys}
        case "array":
            count = max(schema.get("minItems", 0), random.randint(1, 2))
            count = min(count, schema.get("maxItems", count))
            items = (make_value(schema["items"], random, root, depth) for _ in repeat(None))
            # zeep cannot write a nil in an array.
            return list(islice((item for item in items if item is not None), count))
        case "boolean":
            return random.random() < 0.5
        case "integer":
            low = schema.get("minimum", schema.get("exclusiveMinimum", -100) + 1)
            high = schema.get("maximum", schema.get("exclusiveMaximum", 2**31) - 1)
            return random.randint(low, high)
        case "number":
            return schema.get("minimum", random.choice([0.5, 1e-7, 123456.789]))
    return _string(schema, random)


def _with_one_type(schema, random):
    """Where `then` has what each derived type requires, the schema of one of them."""
    options = [it for it in schema.get("then", {}).get("anyOf", ()) if "properties" in it]
    if not options:
        return schema
    option = random.choice(options)
    shared = {
        key: it
        for key, it in schema["properties"].items()
        if "Only for the type" not in it.get("description", "")
    }
    return {
        **schema,
        "properties": {**shared, **option["properties"]},
        "required": [*schema.get("required", ()), *option["required"]],
        "then": {"allOf": option.get("allOf", [{}])},
    }


def _keys(schema, random, depth):
    chance = 0.6 if depth < 4 else 0
    required = set(schema.get("required", ()))
    keys = {key for key in schema["properties"] if random.random() < chance}
    unchosen = set()
    for _, listed in _CHOICE.findall(schema.get("description", "")):
        options = [set(option.split(" + ")) for option in listed.split(", ")]
        if set.union(*options) <= unchosen:
            continue
        chosen = random.choice(options)
        unchosen |= set.union(*options) - chosen
        keys |= chosen
    if any(key[0] not in "@#" for key in schema["properties"]) and "#text" not in required:
        keys.discard("#text")  # zeep cannot write mixed content
    for needed in _NEEDED.findall(schema.get("description", "")):
        keys |= set(needed.split(", "))
    keys = sorted((keys - unchosen | required) & schema["properties"].keys())
    random.shuffle(keys)
    return keys


def _string(schema, random):
    description = schema.get("description", "")
    if example := _EXAMPLE.search(description if "xs:" in description else ""):
        return example[1]
    if "Base64." in description:
        return "AAEC/w=="
    candidates = ["12.5", "9007199254740993", "1", "true", "a"] if "pattern" in schema else _TEXTS
    fitting = [
        text
        for text in candidates
        if re.search(schema.get("pattern", ""), text)
        and schema.get("minLength", 0) <= len(text) <= schema.get("maxLength", 99)
    ]
    return random.choice(fitting) if fitting else "x" * schema.get("minLength", 0)
