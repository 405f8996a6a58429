"""The command at a Windows console, which Wine draws on a terminal."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from tests.platforms.environments import windows_python
from tests.servers import PATIENCE

ESCAPE_CODE = re.compile(r"\x1b\[[?0-9;]*[A-Za-z]")


@pytest.fixture(scope="module")
def wine():
    with windows_python() as python:
        yield python


@pytest.fixture
def shown(wine, tmp_path):
    """What the console shows for a command, without the codes that Wine draws it with."""
    (python, environment), text = wine, "<r><v>é\u0416€</v></r>"
    (tmp_path / "a.xml").write_bytes(text.encode())
    (tmp_path / "wide.xml").write_bytes(text.encode("utf-16"))
    (tmp_path / "bad.xml").write_bytes("<\u0416>".encode())

    def shown(*arguments):
        controller, terminal = pty.openpty()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command = [*python, "-m", "oxml_mcp.native", *arguments]
        with subprocess.Popen(command, cwd=tmp_path, env=environment, **streams) as process:
            os.close(terminal)
            output = b""
            with suppress(OSError):  # a terminal ends with an error where a pipe just ends
                while piece := os.read(controller, 4096):
                    output += piece
            process.wait(PATIENCE)
        os.close(controller)
        return ESCAPE_CODE.sub("", output.decode())

    return shown


def test_results_keep_their_characters(shown):
    assert "é\u0416€" in shown("query", "//v", "a.xml")


def test_a_document_in_utf16_is_shown_as_text(shown):
    assert "<r><w>é\u0416€</w></r>" in shown("edit", "--rename", "//v", "w", "wide.xml")


def test_messages_keep_their_characters(shown):
    assert "<\u0416>" in shown("check", "bad.xml")
