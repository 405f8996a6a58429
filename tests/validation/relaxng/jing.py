"""Debian's Jing and DocBook 5 schemas, as the oracle. Jing is given only local files."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

DOCBOOK = Path("/usr/share/xml/docbook/schema/rng/5.0")
needs_jing = pytest.mark.skipif(
    not (shutil.which("jing") and DOCBOOK.is_dir()), reason="jing or docbook5-xml is not installed"
)


def rejected_by_jing(schema, documents, *options):
    """The names of the files that it reports errors in."""
    compact = ["-c"] * (schema.suffix == ".rnc")
    command = ["jing", *options, *compact, schema, *documents]
    output = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return {Path(name).name for name in re.findall(r"(?m)^(.*?):\d+:\d+: (?:error|fatal)", output)}
