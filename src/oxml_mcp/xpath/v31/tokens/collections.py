"""Map and array constructors, and the lookup operator."""

from __future__ import annotations

from typing import Any

from oxml_mcp.document.characters import NCNAME
from oxml_mcp.xpath.v31.context import Focus
from oxml_mcp.xpath.v31.faults import Fault
from oxml_mcp.xpath.v31.tokens.base import Binds, Constant, ContextItem, Token
from oxml_mcp.xpath.v31.tokens.paths import Filter, Step
from oxml_mcp.xpath.v31.values.comparing import map_key
from oxml_mcp.xpath.v31.values.items import Array, Item, Items, Map, atomize, describe
from oxml_mcp.xpath.v31.values.types import one

_KEY = one("anyAtomicType")


class MapConstructor(Token):
    """Its operands are keys and values in turn."""

    def nud(self) -> Token:
        self.parser.expect("{")
        for entry in self.parser.read_list("}", self._read_entry):
            self.operands += entry
        return self

    def compute(self, focus: Focus) -> Items:
        parts = [operand.compute(focus) for operand in self.operands]
        made = Map({})
        for keys, value in zip(parts[::2], parts[1::2], strict=True):
            (key,) = _KEY.convert(keys, "a key")
            if map_key(key) in made.entries:
                raise Fault("XQDY0137", f"the map has {describe(key)} as a key twice")
            made.entries[map_key(key)] = key, value
        return [made]

    def _read_entry(self) -> tuple[Token, Token]:
        key = self.parser.single()
        self.parser.expect(":")
        return key, self.parser.single()


class CurlyArray(Token):
    def nud(self) -> Token:
        self.parser.expect("{")
        self.operands.append(self.parser.read_enclosed("}"))
        return self

    def compute(self, focus: Focus) -> Items:
        return [Array([[item] for item in self.operands[0].compute(focus)])]


class Bracket(Token):
    """An array constructor, or after an expression a predicate."""

    lbp = Binds.POSTFIX

    def nud(self) -> Token:
        self.operands += self.parser.read_list("]", self.parser.single)
        return self

    def led(self, left: Any) -> Token:
        predicate = self.parser.expression()
        self.parser.expect("]")
        if isinstance(left, Step):
            left.operands.append(predicate)
            return left
        kept = self.become(Filter, left, predicate)
        kept.is_test = left.is_test
        return kept

    def compute(self, focus: Focus) -> Items:
        return [Array([operand.compute(focus) for operand in self.operands])]


class Lookup(Token):
    """Its second operand gives the keys. `?*` has none."""

    lbp = Binds.POSTFIX

    def nud(self) -> Token:
        return self.led(self.become(ContextItem))

    def led(self, left: Any) -> Token:
        self.operands.append(left)
        key = self.parser.advance()
        if key.text == "(" or key.text.isdecimal():
            self.operands.append(key.nud())
        elif NCNAME.fullmatch(key.text):
            name = key.become(Constant)
            name.items = [key.text]
            self.operands.append(name)
        elif key.text != "*":
            raise key.out_of_place("a name, a position, `*` or a key in parentheses")
        return self

    def compute(self, focus: Focus) -> Items:
        collections = self.operands[0].compute(focus)
        has_keys = collections and len(self.operands) > 1
        keys = atomize(self.operands[1].compute(focus)) if has_keys else None
        return focus.run.concatenated(v for item in collections for v in _look_up(item, keys))


def _look_up(collection: Item, keys: Items | None) -> list[Items]:
    if not isinstance(collection, Map | Array):
        raise Fault("XPTY0004", f"`?` looks into maps and arrays, not {describe(collection)}")
    if keys is not None:
        return [collection.get(key) for key in keys]
    if isinstance(collection, Array):
        return collection.members
    return [value for _, value in collection.entries.values()]
