"""What the command line gives an operation: the files that the user named, and their folders."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property, partial
from typing import Any

from oxml_mcp.disk.resolver import DiskResolver, read_file
from oxml_mcp.disk.store import STDIN, LocalStore, listed_paths
from oxml_mcp.document.resolver import File
from oxml_mcp.errors import OxmlError
from oxml_mcp.limits import MIB, UNPAGED
from oxml_mcp.native.cli.failures import stopping_the_run
from oxml_mcp.native.cores import usable_cores
from oxml_mcp.operations import Context, Reading, Source, request_from
from oxml_mcp.store import Selection, Store

_MOST_UNASKED_JOBS = 8


class ShellContext(Context):
    store: LocalStore
    adds_to_own_namespaces = True

    def __init__(self, options: Namespace) -> None:
        super().__init__(UNPAGED, LocalStore(options.files, options.max_document_mib * MIB))
        self._options = options
        self.reading = request_from(Reading, vars(options))
        supplied = {
            file.name: file for file in map(self.file, [*options.xsd[1:], *options.schemas])
        }
        self.resolver = DiskResolver(
            options.resolve, supplied, include=options.include, file_bytes=self.store.file_bytes
        )

    def file(self, path: str) -> File:
        """A schema, rules or a DTD that the user gave."""
        with stopping_the_run(path):
            return read_file(path, self.store.file_bytes)

    def xsd(self) -> File | None:
        return self.file(self._options.xsd[0]) if self._options.xsd else None

    def with_bytes(self, source: Source) -> Source:
        if self._options.in_place and source.name:
            from oxml_mcp.disk.rewriting import check_replaceable  # slow to import

            check_replaceable(source.name)
        return super().with_bytes(source)

    def patch_name(self, name: str) -> str:
        """From the current folder if the file is below it, and through no link, as git asks."""
        if name == STDIN:
            return "stdin"
        from pathlib import Path  # slow to import

        real, here = Path(os.path.realpath(name)), Path.cwd().resolve()
        return (real.relative_to(here) if real.is_relative_to(here) else Path(name)).as_posix()

    def can_read_twice(self, name: str) -> bool:
        return name != STDIN and not _is_special(name)

    def has_helpers(self, names: Sequence[str]) -> bool:
        if self.jobs == 1 or not all(map(self.can_read_twice, names)):
            return False
        from oxml_mcp.native.cli.parallel import is_available  # slow to import

        return is_available()

    @property
    def jobs(self) -> int:
        return int(self._options.jobs or min(usable_cores(), _MOST_UNASKED_JOBS))

    def share(
        self, work: Callable[[Context, Sequence[str]], Any], batches: Sequence[Sequence[str]]
    ) -> Iterator[Any]:
        from oxml_mcp.native.cli.parallel import share  # slow to import

        return share(self, partial(ShellContext, self._options), self.jobs - 1, work, batches)

    def reachable(self) -> Store:
        return self._reachable

    @cached_property
    def _reachable(self) -> Store:
        """The FILEs, and what --resolve lists."""
        limit, options = self.store.file_bytes, self._options
        return LocalStore([*options.files, *listed_paths(options.resolve, options.include)], limit)

    def loading(self, main: File) -> AbstractContextManager[None]:
        return stopping_the_run(main.name)


@cache  # several steps ask about every file
def _is_special(path: str) -> bool:
    return not os.path.isfile(path) and os.path.exists(path)


class Files(Selection):
    """FILE arguments for one answer."""

    def __init__(self, store: Store, paths: Iterable[str]) -> None:
        super().__init__(store, [])
        self.names = list(paths)

    def skip(self, name: str, error: OxmlError | OSError) -> None:
        super().skip(name, error)
        if isinstance(error, OSError):  # it has an exit status of its own
            self.errors[name].__cause__ = error
