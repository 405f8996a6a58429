"""The schemas and rules that the user gave, and the local files that they refer to."""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from oxml_mcp.document.external import File
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB, UNPAGED
from oxml_mcp.native.cli.failures import RunStopped
from oxml_mcp.native.documents.local import LocalStore

if TYPE_CHECKING:
    from oxml_mcp.validation.xsd import Schema


class SchemaFiles:
    """Its names are any local paths. Each file is read once for the whole run."""

    def __init__(self, options: Namespace) -> None:
        self._file_bytes = options.max_document_mib * MIB
        self._texts: dict[str, str] = {}
        others = map(self.load, [*options.xsd[1:], *options.schemas])
        #: What a tool is sent as `schemas`.
        self.supplied = {file.name: file for file in others}

    def load(self, path: str) -> File:
        """A file that the user gave."""
        name = Path(path).as_posix()
        if name not in self._texts:
            with stopping_the_run(path):
                self._texts[name] = LocalStore([name], self._file_bytes).text(name)
        return File(name, self._texts[name], listed=True)

    def is_listed(self, name: str) -> bool:
        # On Windows, even to look at //host/share is to connect to that host.
        # A schema chose this name, and a device or a named pipe could block for ever.
        return name in self._texts or (not name.startswith("//") and os.path.isfile(name))

    def read(self, name: str) -> str | None:
        return self.load(name).text if self.is_listed(name) else None

    def search_names(self, pattern: re.Pattern[str], /) -> list[str]:
        """None: a location means its own path, and the disk is not searched."""
        return []


class FilesWithin:
    """Those of `files` that are inside `folders`. No link may lead out of them."""

    def __init__(self, files: SchemaFiles, folders: Iterable[str | Path]) -> None:
        self._files, self._folders = files, [Path(folder).resolve() for folder in folders]
        self.search_names = files.search_names

    def is_listed(self, name: str) -> bool:
        return self._files.is_listed(name) and any(
            map(Path(name).resolve().is_relative_to, self._folders)
        )

    def read(self, name: str) -> str | None:
        return self._files.read(name) if self.is_listed(name) else None


@contextmanager
def stopping_the_run(name: str) -> Iterator[None]:
    """A fault in a schema would fail every document in the same way."""
    try:
        yield
    except (OxmlError, OSError) as error:
        raise RunStopped(name, error) from None


def add_xsd_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--xsd",
        action="append",
        default=[],
        metavar="SCHEMA",
        help="an XML Schema, or a WSDL; further ones count as --schemas",
    )
    parser.add_argument(
        "--schemas",
        action="append",
        default=[],
        metavar="FILE",
        help="a file that is referred to by URL, or a schema that nothing imports; repeatable",
    )
    parser.add_argument("--xsd-version", choices=["auto", "1.0", "1.1"], default="auto")


def load_xsd(options: Namespace, files: SchemaFiles | None = None) -> Schema:
    from oxml_mcp.validation.xsd import Schema  # a command without --xsd has no use for it

    files = files or SchemaFiles(options)
    name, text, _ = files.load(options.xsd[0])
    with stopping_the_run(name):
        return Schema(
            text,
            schemas=files.supplied,
            version=options.xsd_version,
            limits=UNPAGED,
            name=name,
            files=files,
        )
