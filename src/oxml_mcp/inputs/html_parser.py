"""justhtml's parser, with our limits, and corrected where its trees differ from Chromium's."""

from __future__ import annotations

from typing import Any

from justhtml.parser import engine

from oxml_mcp.document.expat_input import too_deep
from oxml_mcp.errors import LimitError
from oxml_mcp.limits import ELEMENT_DEPTH

_FREE_COPIES = 100_000
_CHARACTERS_PER_COPY = 8  # about as dense as the elements of a written page can be
# By the HTML standard a <select> ends every scope, and a <dl> ends none.
_SCOPES = {
    **{
        scope: scope | {"select"}
        for scope in (
            engine._DEFAULT_SCOPE_BOUNDARIES,
            engine._P_SCOPE_BOUNDARIES,
            engine._LIST_ITEM_SCOPE_BOUNDARIES,
        )
    },
    engine._DEFINITION_SCOPE_BOUNDARIES: engine._DEFAULT_SCOPE_BOUNDARIES | {"select"},
}


def parse_page(text: str) -> Any:
    """justhtml's document node. JustHTML(), asked for lines, would keep stray markup as text."""
    return _Parser(
        text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"),
        fragment=False,
        scripting_enabled=False,
        plan=engine.compile_raw_engine_plan(False, False),
        track_node_locations=True,
    ).parse()


class _Parser(engine.ParseEngine):
    _copies = 0
    _skips_copies = False

    def _line_col_at_pos(self, pos: int) -> tuple[int, int]:
        """Called for each node, so a deep page is refused before its whole tree is built."""
        if len(self._stack) > 2 * ELEMENT_DEPTH:  # not every open element is an ancestor
            raise too_deep()
        return engine.ParseEngine._line_col_at_pos(self, pos)

    def _reconstruct_active_formatting(self) -> None:
        """Each unclosed <b> or <font> is copied into every later paragraph."""
        if self._skips_copies:
            return
        depth = len(self._stack)
        super()._reconstruct_active_formatting()
        self._copies += sum(1 + len(node.attrs or ()) for node in self._stack[depth:])
        if self._copies > _FREE_COPIES + self._length // _CHARACTERS_PER_COPY:
            raise LimitError(
                "The page leaves so many formatting elements open, such as <b> or <font>, that "
                f"their copies pass the limit of {_FREE_COPIES:,} nodes and one for every "
                f"{_CHARACTERS_PER_COPY} characters. Close them."
            )

    def _append_text(self, raw: str, source_pos: int | None = None) -> None:
        """A line end after </body>, or the one that <pre> drops, gets no copy of an open <a>."""
        if self._active_formatting_dirty:
            is_dropped = self._ignore_lf and raw == "\n"
            is_trailing = self._after_document_mode and not raw.strip(" \t\n\f")
            self._skips_copies = bool(is_dropped or is_trailing)
        engine.ParseEngine._append_text(self, raw, source_pos)
        self._skips_copies = False

    def _find_open_index_before_boundary(self, name: str, boundaries: frozenset[str]) -> int | None:
        scope = _SCOPES.get(boundaries, boundaries)
        return engine.ParseEngine._find_open_index_before_boundary(self, name, scope)

    def _close_until_before_boundary(self, name: str, boundaries: frozenset[str]) -> bool:
        return super()._close_until_before_boundary(name, _SCOPES.get(boundaries, boundaries))

    def _has_node_in_scope(self, target: Any, boundaries: frozenset[str]) -> bool:
        return super()._has_node_in_scope(target, _SCOPES.get(boundaries, boundaries))
