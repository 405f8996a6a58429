import os
import signal
import subprocess
import sys

import pytest

from oxml_mcp.disk.rewriting import Replacement, replace_files

# Sends itself the signal at the worst moment: when a temporary file exists.
SIGNALLED = """
import os, signal, sys
from oxml_mcp.disk.rewriting import Replacement, replace_files
step = getattr(os, sys.argv[1])
setattr(os, sys.argv[1], lambda *given: (signal.raise_signal(signal.SIGTERM), step(*given)))
replace_files([Replacement(name, b"old", b"new") for name in "ab"])
"""
BOTH = [Replacement(name, b"old", b"new") for name in "ab"]


@pytest.fixture
def contents(save, tmp_path):
    save("a", "old")
    save("b", "old")
    return lambda: {path.name: path.read_text() for path in tmp_path.iterdir()}


@pytest.mark.parametrize(("step", "content"), [("fsync", "old"), ("replace", "new")])
def test_sigterm_leaves_all_files_old_or_all_new_and_nothing_else(contents, step, content):
    assert subprocess.run([sys.executable, "-c", SIGNALLED, step]).returncode == -signal.SIGTERM
    assert contents() == {"a": content, "b": content}


def test_a_hard_link_stops_every_file_unless_forced(contents):
    os.link("b", "c")
    with pytest.raises(OSError, match="hard links") as refusal:
        replace_files(BOTH)
    assert (refusal.value.filename, contents()) == ("b", dict.fromkeys("abc", "old"))
    replace_files(BOTH, force=True)
    assert contents() == {"a": "new", "b": "new", "c": "old"}


def test_an_edit_saved_meanwhile_is_not_overwritten(contents, save):
    save("b", "edited")
    with pytest.raises(OSError, match="changed"):
        replace_files(BOTH)
    assert contents() == {"a": "old", "b": "edited"}
