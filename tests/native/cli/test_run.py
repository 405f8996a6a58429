"""What every command shares: exit statuses, messages, pipes, limits and start-up."""

import os
import re
import signal
import subprocess

import pytest

from oxml_mcp.limits import MIB
from tests.servers import COMMAND, PATIENCE

ENDLESS = "some $i in 1 to 1000000 * string-length(), $j in 1 to 1000000 satisfies $i * $j < 0"


@pytest.mark.parametrize("command", [["query", "/a"], ["inspect"], ["check"], ["to-json"]])
def test_a_bad_document_exits_1_with_its_place_and_the_rest_still_run(oxml, save, command):
    save("tags.xml", "<a>\n  <b></a>")
    save("bytes.xml", b"<a>\ngr\xfcn</a>")
    done = oxml(*command, "tags.xml", "bytes.xml", save("good.xml", "<a>fine</a>"))
    assert done.returncode == 1
    assert re.search(r"^tags\.xml:2:6: not well-formed: .*<b>", done.err, re.MULTILINE)
    assert re.search(r"^bytes\.xml:2:3: .*0xFC.*UTF-8", done.err, re.MULTILINE)
    assert "fine" in done.out or "well-formed" in done.out


@pytest.mark.parametrize(
    "arguments",
    [
        ["query"],
        ["query", "/a", "-n", "urn:x"],
        ["query", "/a", "-n", "1=urn:x"],
        ["check", "--unknown"],
        ["validate"],
        ["validate", "--xsd", "missing.xsd"],
        ["format", "--indent", "256"],
        ["format", "--in-place"],
    ],
)
def test_usage_errors_exit_2(oxml, arguments):
    done = oxml(*arguments, stdin="<a/>")
    assert (done.returncode, done.out) == (2, "")
    assert done.err


def test_an_unreadable_file_is_trouble_and_no_verdict(oxml, save):
    os.mkdir("empty")
    done = oxml("query", "/a", "gone\x1b[2J.xml", "empty", save("a.xml", "<a>x</a>"))
    assert (done.returncode, done.out) == (2, "x\n")
    assert (
        done.err
        == "gone\\x1b[2J.xml: No such file or directory\nempty: This folder holds no XML files\n"
    )


def test_the_size_limit_applies_to_files_and_to_stdin(oxml, save):
    at_limit = "<a/>".ljust(MIB)
    save("at.xml", at_limit)
    save("over.xml", at_limit + " ")
    done = oxml("check", "--max-document-mib", "1", "at.xml", "over.xml", "-", stdin=at_limit * 3)
    assert (done.returncode, done.out.count("well-formed")) == (1, 1)
    assert done.err.count("limit of 1 MiB") == 2


def test_a_file_may_be_larger_than_an_inline_document(oxml):
    assert oxml("query", "string-length()", stdin=f"<a>{'x' * 9 * MIB}</a>").out == f"{9 * MIB}\n"


def test_a_closed_pipe_ends_the_command_quietly(oxml):
    reader, writer = os.pipe()
    os.close(reader)
    done = oxml("format", stdin="<a/>", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.err) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="no /dev/full")
def test_output_that_cannot_be_written_is_an_error(oxml):
    with open("/dev/full", "wb") as full:
        done = oxml("format", stdin="<a/>", stdout=full)
    assert (done.returncode, done.err) == (2, "<stdout>: No space left on device\n")


def test_an_interrupt_ends_the_command_quietly(save):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*COMMAND, "check", save("a.xml", "<a/>"), "-"],
        **pipes,
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE), process.stderr.read()) == (130, b"")


def test_output_is_utf_8_whatever_the_locale(oxml):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert oxml("query", "/a", stdin="<a>é</a>", env=environment).stdout == "é\n".encode()


@pytest.mark.parametrize(
    ("command", "unneeded"),
    [(["check"], {"elementpath", "xmlschema"}), (["query", "/a"], {"xmlschema"})],
)
def test_starts_without_the_sdk_or_engines_that_it_does_not_need(oxml, command, unneeded):
    done = oxml(*command, stdin="<a/>", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", done.err))
    assert "oxml_mcp" in imported
    assert not imported & {"mcp", "mcp_types", "pydantic", "anyio", *unneeded}


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(save, ending):
    paths = [save("0.xml", "<a/>"), *(save(f"{n}.xml", "<a>x</a>") for n in range(1, 5))]
    with subprocess.Popen(
        [*COMMAND, "query", "--jobs", "2", "--xpath-version", "3.1", ENDLESS, *paths],
        **dict.fromkeys(["stdout", "stderr"], subprocess.PIPE),
    ) as process:
        process.stdout.readline()
        process.send_signal(ending)
        # The workers share these pipes, which end only when all of them have.
        assert process.communicate(timeout=PATIENCE) == (b"", b"")
