"""Colour and progress appear at a terminal, and only there."""

import os
import pty
import subprocess
import time
from contextlib import suppress

import pytest

from tests.servers import COMMAND, PATIENCE


def stderr_of_check(*, terminal, slow=False, **environment):
    """Checks a bad document. A slow run is one whose input comes late."""
    reader, writer = pty.openpty() if terminal else os.pipe()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    with subprocess.Popen(
        [*COMMAND, "check", "a.xml", "-"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=writer,
        env=environment,
    ) as process:
        os.close(writer)
        process.stdout.readline()
        time.sleep(1.1 if slow else 0)
        process.communicate(b"<a>" + b"<b/>" * (100_000 if slow else 1), PATIENCE)
    shown = b""
    with suppress(OSError):  # a terminal ends with an error where a pipe just ends
        while piece := os.read(reader, 4096):
            shown += piece
    os.close(reader)
    return shown.decode()


@pytest.fixture(autouse=True)
def good_file(save):
    save("a.xml", "<a/>")


def test_a_terminal_gets_colour_and_progress_that_is_erased_before_the_message():
    progress, _, message = stderr_of_check(terminal=True, slow=True).rpartition("\r\x1b[K")
    assert " s  check <stdin> (2 of 2)" in progress
    assert message.startswith("\x1b[1;31m<stdin>:1:")


def test_a_pipe_gets_neither():
    shown = stderr_of_check(terminal=False, slow=True)
    assert shown.startswith("<stdin>:1:")
    assert "\x1b" not in shown


@pytest.mark.parametrize("environment", [{"NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_colour_can_be_declined(environment):
    shown = stderr_of_check(terminal=True, **environment)
    assert "<stdin>:1:" in shown
    assert "\x1b[1;31m" not in shown


def test_a_command_with_nothing_to_read_does_not_wait_at_the_terminal():
    controller, terminal = pty.openpty()
    done = subprocess.run(
        [*COMMAND, "check"], stdin=terminal, capture_output=True, timeout=PATIENCE
    )
    os.close(controller)
    os.close(terminal)
    assert done.returncode == 2
    assert b"give a FILE" in done.stderr
