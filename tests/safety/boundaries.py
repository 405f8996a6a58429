"""Each limit of the engine: input at it works, and input past it is refused by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from oxml_mcp import limits as fixed
from oxml_mcp.limits import KIB, format_size
from oxml_mcp.tools import Host, call_tool
from tests.safety.calls import (
    ANY_R,
    assert_clean,
    every_reader,
    query,
    text_of,
    to_json,
    to_xml,
    validate,
    validate_with,
)


@dataclass(frozen=True)
class Boundary:
    #: The call for an amount.
    call: Callable
    most: int
    #: How the refusal spells the limit.
    named: str
    #: An amount far past the limit, which must be refused without being built or computed.
    far: int | None = None
    #: How far below the limit the amount that must work lies.
    margin: int = 0

    def check(self, limits):
        result = _run(self.call(self.most - self.margin), limits)
        assert not result["isError"], text_of(result)[:300]
        for amount in filter(None, (self.most + 1, self.far)):
            assert_refused(self.call(amount), self.named, limits)


def assert_refused(call, named, limits):
    result = _run(call, limits)
    assert result["isError"], f"{call[0]} did not refuse"
    assert "limit" in text_of(result), text_of(result)[:300]
    assert named in text_of(result), text_of(result)[:300]


def _run(call, limits):
    result = call_tool(*call, Host(limits))
    assert_clean(result, call[1])
    return result


def _check(xml):
    return "xml_check", {"xml": xml}


def _nested(depth):
    return "<r>" * depth + "</r>" * depth


def _wide(references):
    """Each reference adds 4 KiB."""
    return f'<!DOCTYPE r [<!ENTITY e "{"x" * (4 * KIB + 3)}">]><r>{"&e;" * references}</r>'


def _defaults(elements):
    """Each element gains 4 KiB."""
    return f'<!DOCTYPE r [<!ATTLIST e a CDATA "{"x" * (4 * KIB - 5)}">]><r>{"<e/>" * elements}</r>'


def _entities(levels, width, leaf="x", content="<r>&e0;</r>"):
    chain = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * width}">' for n in range(levels - 1))
    return f'<!DOCTYPE r [{chain}<!ENTITY e{levels - 1} "{leaf}">]>{content}'


def _parameter_entities(levels, width):
    chain = "".join(f'<!ENTITY % p{n} "{f"&#37;p{n + 1};" * width}">' for n in range(levels - 1))
    return f'<!DOCTYPE r [{chain}<!ENTITY % p{levels - 1} "<!--x-->">%p0;]><r/>'


def _included(levels, width, leaf="<r/>"):
    def including(number):
        includes = f'<include xmlns="http://www.w3.org/2001/XInclude" href="{number}"/>' * width
        return f"<r>{includes}</r>"

    files = {str(number): including(number + 1) for number in range(levels - 1)}
    return query(including(0), "count(/r)", schemas={**files, str(levels - 1): leaf})


def _entity_files(levels, width):
    declarations = "".join(f'<!ENTITY e{n} SYSTEM "{n}">' for n in range(levels))
    files = {str(n): f"&e{n + 1};" * width if n < levels - 1 else "x" for n in range(levels)}
    return query(f"<!DOCTYPE r [{declarations}]><r>&e0;</r>", "count(/r)", schemas=files)


def _external_subset(dtd, **files):
    return query('<!DOCTYPE r SYSTEM "r.dtd"><r/>', "count(/r)", schemas={"r.dtd": dtd, **files})


def _modules(levels, width):
    declarations = "".join(f'<!ENTITY % m{n} SYSTEM "m{n}">' for n in range(levels))
    files = {f"m{n}": f"%m{n + 1};" * width if n < levels - 1 else " " for n in range(levels)}
    return _external_subset(declarations + "%m0;", **files)


def _doubling_values(escape):
    """With `escape`, the references are replaced when the last is used, not as each is declared."""
    values = "".join(f'<!ENTITY % p{n + 1} "{f"{escape}p{n};" * 10}">' for n in range(12))
    return _external_subset(f'<!ENTITY % p0 " ">{values}<!ATTLIST r %p12;>')


def _declared_attributes(count):
    attributes = "".join(f' a{n} CDATA ""' for n in range(count))
    return f"<!DOCTYPE r [<!ATTLIST r{attributes}>]><r/>"


def _deep_value(depth):
    value = "x"
    for _ in range(depth):
        value = {"r": value}
    return value


def _deep_json(depth):
    return '{"r":' * depth + '"x"' + "}" * depth


def _indented_output(limits):
    deep = 100  # makes the output large while the input stays small
    line = 1 + 255 * deep + len("<a/>")
    frame = sum(2 * (1 + 255 * level) + len("<r></r>") for level in range(deep)) - 1
    return Boundary(
        lambda n: ("xml_format", {"xml": "<r>" * deep + "<a/>" * n + "</r>" * deep, "indent": 255}),
        (limits.output_bytes - frame) // line,
        format_size(limits.output_bytes),
        far=200_000,
    )


def boundaries(limits):
    inline, expansion = format_size(limits.inline_bytes), format_size(limits.expansion_bytes)
    pieces = limits.expansion_bytes // (4 * KIB)
    found = {
        "document size": Boundary(lambda n: _check("<r/>".ljust(n)), limits.inline_bytes, inline),
        "document size, in bytes": Boundary(
            lambda n: _check(f"<r>{'é' * n}x</r>"), limits.inline_bytes // 2 - 4, inline
        ),
        "schema size": Boundary(
            lambda n: validate("<r/>", ANY_R.ljust(n)), limits.inline_bytes, inline
        ),
        "size of an included schema": Boundary(
            lambda n: every_reader(ANY_R.ljust(n))["schemas"],
            limits.inline_bytes,
            inline,
        ),
        # Newer versions of expat have a guard of their own at 8 MiB, which counts the source too.
        "wide entities": Boundary(lambda n: _check(_wide(n)), pieces, expansion, 300_000, margin=8),
        "nested entities": Boundary(lambda n: _check(_entities(n, 10, "x" * 9)), 6, expansion, 30),
        "attribute defaults": Boundary(lambda n: _check(_defaults(n)), pieces, expansion, 300_000),
        "entity depth": Boundary(
            lambda n: _check(_entities(n, 1)), fixed.ENTITY_DEPTH, "64", 50_000
        ),
        "parameter entity depth": Boundary(
            lambda n: _check(_parameter_entities(n, 1)), fixed.ENTITY_DEPTH, "64", 50_000
        ),
        "depth of entity files": Boundary(
            lambda n: _entity_files(n, 1), fixed.ENTITY_DEPTH, "64", 900
        ),
        "depth of DTD modules": Boundary(lambda n: _modules(n, 1), fixed.ENTITY_DEPTH, "64", 900),
        "depth of includes": Boundary(lambda n: _included(n, 1), fixed.ENTITY_DEPTH, "64", 900),
        "depth of a content model": Boundary(
            lambda n: validate_with(f"<!DOCTYPE r [<!ELEMENT r {'(' * n}r{')?' * n}>]><r/>"),
            128,
            "128",
            100_000,
        ),
        "declared attributes": Boundary(
            lambda n: _check(_declared_attributes(n)), fixed.DECLARED_ATTRIBUTES, "1,000", 80_000
        ),
        "namespace length": Boundary(
            lambda n: _check(f'<r xmlns="{"u" * n}"/>'), fixed.NAMESPACE_CHARACTERS, "4,096"
        ),
        "expression size": Boundary(
            lambda n: query("<r/>", "r".ljust(n)), fixed.EXPRESSION_BYTES, "16 KiB"
        ),
        "JSON depth in": Boundary(lambda n: to_xml(_deep_value(n)), fixed.JSON_DEPTH, "150", 600),
        "JSON depth in, as text": Boundary(
            lambda n: to_xml(_deep_json(n)), fixed.JSON_DEPTH, "150", 100_000
        ),
        "JSON depth out": Boundary(lambda n: to_json(_nested(n)), fixed.JSON_DEPTH, "150", 256),
        "JSON depth in parse-json": Boundary(
            lambda n: query(f"<r>{_deep_json(n)}</r>", "count(parse-json(/r))"),
            fixed.JSON_DEPTH,
            "150",
            100_000,
        ),
        "digits in JSON": Boundary(
            lambda n: to_xml(f'{{"r":{"9" * n}}}'), fixed.NUMBER_DIGITS, "10,000", 1_000_000
        ),
        "digits in XPath": Boundary(
            lambda n: query(f"<r>{'9' * n}</r>", "xs:integer(/r)"),
            fixed.NUMBER_DIGITS,
            "10,000",
            1_000_000,
        ),
        "range": Boundary(
            lambda n: query("<r/>", f"count(1 to {n})"),
            limits.range_items,
            f"{limits.range_items:,}",
            3_000_000_000,
        ),
        "output size": _indented_output(limits),
    }
    for reader in ("query", "inspect", "check", "validate", "format", "parse-xml"):
        found[f"element depth, {reader}"] = Boundary(
            lambda n, reader=reader: every_reader(_nested(n))[reader],
            fixed.ELEMENT_DEPTH,
            "256",
            100_000,
        )
    for version in ("1.0", "3.1"):
        for kind, opening, closing in (("()", "(", ")"), ("[]", "r[", "]"), ("calls", "not(", ")")):
            found[f"expression depth, {version} {kind}"] = Boundary(
                lambda n, version=version, opening=opening, closing=closing: query(
                    _nested(70), f"{opening * n}r{closing * n}", xpath_version=version
                ),
                fixed.EXPRESSION_DEPTH,
                "64",
                3_000,
            )
    return found


#: Documents that would expand to gigabytes, by each route that there is.
BOMBS = {
    "entities in text": _entities(12, 10),
    "entities in an attribute": _entities(12, 10, content='<r a="&e0;"/>'),
    "empty entities": _entities(12, 10, leaf=""),
    "entities of elements": _entities(12, 10, leaf="<a/>"),
    "entities in a default": _entities(12, 10, content="").replace(
        "]>", '<!ATTLIST r a CDATA "&e0;">]><r/>'
    ),
    "parameter entities": _parameter_entities(12, 10),
}
#: The same, with the help of other files.
FILE_BOMBS = {
    "entity files": lambda: _entity_files(12, 10),
    "DTD modules": lambda: _modules(12, 10),
    "parameter entities in values": lambda: _doubling_values("%"),
    "parameter entities in a declaration": lambda: _doubling_values("&#37;"),
    "includes": lambda: _included(12, 10),
}


def check_file_bomb(name, limits):
    assert_refused(FILE_BOMBS[name](), format_size(limits.expansion_bytes), limits)


def check_bomb(name, limits):
    calls = list(every_reader(BOMBS[name]).values())
    # What is in the DTD itself is expanded up to the limit, which takes a moment each time.
    for call in calls[::5] if name in ("entities in a default", "parameter entities") else calls:
        assert_refused(call, format_size(limits.expansion_bytes), limits)


def check_boundary(name, limits):
    boundaries(limits)[name].check(limits)


CHECKS = {
    **{name: partial(check_boundary, name) for name in boundaries(fixed.NATIVE)},
    **{name: partial(check_bomb, name) for name in BOMBS},
    **{name: partial(check_file_bomb, name) for name in FILE_BOMBS},
}
