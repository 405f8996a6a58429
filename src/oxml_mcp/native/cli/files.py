"""Reads documents and schemas from local files, within the size limit."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import LimitError, OxmlError
from oxml_mcp.limits import MIB
from oxml_mcp.native.cli.failures import RunStopped


def read_bytes(source: str | int, max_mib: int) -> bytes:
    """`source` is a path or a descriptor. A pipe has no size, so it is counted as it comes."""
    pieces: list[bytes] = []
    with open(source, "rb", closefd=isinstance(source, str)) as stream:
        while piece := stream.read(MIB):
            if len(pieces) == max_mib:
                raise LimitError(
                    f"The file is larger than the limit of {max_mib:,} MiB. "
                    "Raise it with --max-document-mib."
                )
            pieces.append(piece)
    return b"".join(pieces)


class SchemaFiles:
    """A document store whose names are local paths. Each file is read once for the whole run."""

    def __init__(self, max_mib: int) -> None:
        self._max_mib = max_mib
        self._texts: dict[str, str] = {}

    def load(self, path: str) -> tuple[str, str]:
        """The name and the text of a schema that the user gave."""
        name = Path(path).as_posix()
        if name not in self._texts:
            try:
                self._texts[name] = decode(read_bytes(path, self._max_mib))
            except (OxmlError, OSError) as error:
                raise RunStopped(path, error) from None
        return name, self._texts[name]

    def read(self, name: str) -> str | None:
        # A schema chose this name, and a device or a named pipe could block for ever.
        return self.load(name)[1] if name in self._texts or os.path.isfile(name) else None

    def keep(self, text: str) -> None:
        return None

    def names(self) -> Sequence[str]:
        return ()
