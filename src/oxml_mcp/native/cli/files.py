"""The schemas that the user gave, and the local files that they refer to."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB
from oxml_mcp.native.cli.failures import RunStopped
from oxml_mcp.native.documents.local import LocalStore


class SchemaFiles:
    """Its names are any local paths. Each file is read once for the whole run."""

    def __init__(self, max_mib: int) -> None:
        self._file_bytes = max_mib * MIB
        self._texts: dict[str, str] = {}

    def load(self, path: str) -> tuple[str, str]:
        """The name and the text of a schema that the user gave."""
        name = Path(path).as_posix()
        if name not in self._texts:
            try:
                self._texts[name] = LocalStore([name], self._file_bytes).text(name)
            except (OxmlError, OSError) as error:
                raise RunStopped(path, error) from None
        return name, self._texts[name]

    def read(self, name: str) -> str | None:
        # A schema chose this name, and a device or a named pipe could block for ever.
        return self.load(name)[1] if name in self._texts or os.path.isfile(name) else None

    def names(self) -> Sequence[str]:
        return ()
