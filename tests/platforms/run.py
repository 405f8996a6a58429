"""Runs the tests on other platforms, from Linux. Name some of the parts, or none for all."""

import argparse
import json
import signal
import subprocess
import sys
from functools import partial

from tests.platforms.environments import (
    PYPROJECT,
    ROOT,
    linux_python,
    run,
    tool,
    windows_python,
)
from tests.servers import OPENING, as_line, tool_call

PYTHONS = ("3.12", "3.13", "3.14", "3.15")
SYSTEMS = (
    *("x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"),
    *("x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"),
)
PYTEST = ["-m", "pytest", "-q", "-p", "no:cacheprovider"]
#: The case files through the official client, on every transport, and the rest of what is portable.
PORTABLE = ["tests/native/server/test_official_client.py", "tests/platforms/portable.py"]


def python(version):
    run(linux_python(version), *PYTEST, *PORTABLE, cwd=ROOT)


def wine():
    with windows_python() as (command, environment):
        # Python under Wine cannot use a file as a standard stream, so it gets pipes.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        arguments = [*command, *PYTEST, *PORTABLE]
        with subprocess.Popen(arguments, cwd=ROOT, env=environment, **pipes) as tests:
            while output := tests.stdout.read1():
                print(output.decode(errors="replace"), end="", flush=True)
    if tests.returncode:
        raise subprocess.CalledProcessError(tests.returncode, arguments)
    run(sys.executable, *PYTEST, "tests/platforms/wine_console.py", cwd=ROOT)


def firefox():
    run(linux_python(PYTHONS[0]), *PYTEST, "tests/platforms/firefox.py", cwd=ROOT)


def wheels():
    """Everything that an install picks has a wheel, so no system needs a compiler."""
    for system in SYSTEMS:
        for version in ("3.11", *PYTHONS):
            resolve = [tool("uv"), "pip", "compile", PYPROJECT, "--quiet", "--no-header"]
            resolve += ["--no-annotate", "--python-platform", system, "--python-version", version]
            picked, as_wheels = (
                set(run(*resolve, *more, stdout=subprocess.PIPE, text=True).stdout.split())
                for more in ([], ["--only-binary", ":all:"])
            )
            if picked != as_wheels:
                print(f"On {system}, Python {version}, no wheel: {', '.join(picked - as_wheels)}")
                raise subprocess.CalledProcessError(1, resolve)


def uvx():
    """The README's line, with this repository's last commit as the git URL."""
    command = [tool("uvx"), "--quiet", "--from", f"git+{ROOT.as_uri()}", "oxml-mcp"]
    sent = [*OPENING, tool_call(1, "xml_query", xml="<r><n>2</n><n>3</n></r>", xpath="sum(//n)")]
    replies = run(*command, input=b"".join(map(as_line, sent)), stdout=subprocess.PIPE).stdout
    if json.loads(replies.splitlines()[-1])["result"]["structuredContent"]["values"] != ["5"]:
        raise subprocess.CalledProcessError(1, command)


def workflow():
    run(tool("actionlint"), "-shellcheck", tool("shellcheck"), cwd=ROOT)


PARTS = {
    "workflow": workflow,
    "wheels": wheels,
    "uvx": uvx,
    **{f"python-{version}": partial(python, version) for version in PYTHONS},
    "wine": wine,
    "firefox": firefox,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that Wine is stopped too
    failed = []
    for name in parts:
        print(f"\n== {name}", flush=True)
        try:
            PARTS[name]()
        except subprocess.CalledProcessError:
            failed.append(name)
    print(f"\nFailed: {', '.join(failed)}" if failed else f"\nPassed: {', '.join(parts)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
