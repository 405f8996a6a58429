"""The texts of a WSDL, from which each process builds the schema once."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from oxml_mcp.document.cache import estimated_memory
from oxml_mcp.document.resolver import File
from oxml_mcp.tools import Host
from oxml_mcp.validation.xsd import Schema

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Contract:
    main: File
    #: By name relative to the main file, or by the location that stands for one.
    imports: Mapping[str, File]

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.main, self.imports)).encode()).hexdigest()

    def load(self) -> Schema:
        """Leniently, since many a service's schema is incorrect and the service works."""
        return Schema(self.main, schemas=self.imports, lenient=True)


def with_schema(
    contract: Contract | str, job: Callable[..., T] | None, *arguments: Any, host: Host
) -> T | None:
    """Runs `job(schema, *arguments)` in a worker. Without a job, it only loads the schema.

    Given a digest in place of the texts, it returns None if this worker has not loaded them.
    """
    assert host.compiled is not None
    if isinstance(contract, str):
        schema = host.compiled.get(("wsdl", contract))
    else:
        texts = {file.text for file in (contract.main, *contract.imports.values())}
        size = sum(map(estimated_memory, texts))
        schema = host.compiled.get_or_make(("wsdl", contract.digest), contract.load, size)
    return None if schema is None or job is None else job(schema, *arguments, host=host)
