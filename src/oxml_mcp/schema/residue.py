"""Our libraries remember names and patterns in caches of their own, some without a bound."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def leaving_no_residue(*, keeps_schemas: bool) -> Iterator[None]:
    try:
        yield
    finally:
        from xmlschema.utils.qnames import get_qname, local_name

        get_qname.cache_clear()
        local_name.cache_clear()
        if not keeps_schemas:
            re.purge()
