"""What the build holds, and the steps that set up its tools."""

import json
import os
import subprocess
import sys
import tarfile
import zipfile

from tests.outside_data import ROOT

SCRIPTS = ROOT / "wasm-build"


def test_only_what_is_used_is_packed(distribution):
    with tarfile.open(distribution / "packages.tar") as packages:
        names = packages.getnames()
    with zipfile.ZipFile(distribution / "python_stdlib.zip") as stdlib:
        stdlib_names = stdlib.namelist()
    tops = {name.partition("/")[0] for name in names}
    assert tops == {"oxml_mcp", "elementpath", "xmlschema", "webencodings", "jsonpointer.pyc"}
    assert not [name for name in names + stdlib_names if name.endswith(".py")]
    assert not [
        name for name in names if name.startswith(("oxml_mcp/native/", "oxml_mcp/gateway/"))
    ]
    assert "encodings/shift_jis.pyc" in stdlib_names
    assert "unittest/case.pyc" not in stdlib_names


def test_the_libraries_of_other_inputs_are_apart(distribution):
    with tarfile.open(distribution / "inputs.tar") as inputs:
        tops = {name.partition("/")[0] for name in inputs.getnames()}
    assert tops == {"justhtml", "pypdf", "openpyxl", "et_xmlfile"}


def test_the_lock_file_names_nothing_to_download(distribution):
    assert json.loads((distribution / "pyodide-lock.json").read_bytes())["packages"] == {}


def test_a_missing_program_is_named_with_how_to_install_it(tmp_path):
    command = [
        "/bin/sh",
        SCRIPTS / "require.sh",
        "Chromium",
        "chromium chromium-driver",
        "chromium",
    ]
    without_apt = subprocess.run(command, env={"PATH": tmp_path}, capture_output=True, text=True)
    assert without_apt.returncode == 1
    assert "install Chromium" in without_apt.stderr
    assert "apt-get install chromium chromium-driver" in without_apt.stderr


def test_overlapping_runs_make_a_target_once_and_again_after_a_change(tmp_path):
    def start():
        recipe = [SCRIPTS / "one_at_a_time.py", "stamp", "source", "sleep 0.2; echo made >> log"]
        return subprocess.Popen([sys.executable, *recipe], cwd=tmp_path)

    (tmp_path / "source").touch()
    assert [run.wait() for run in [start(), start(), start()]] == [0, 0, 0]
    assert (tmp_path / "log").read_text() == "made\n"
    os.utime(tmp_path / "source")
    assert start().wait() == 0
    assert (tmp_path / "log").read_text() == "made\nmade\n"
