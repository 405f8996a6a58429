"""The quick start, with the package installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.outside_data import ROOT
from tests.servers import PATIENCE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the quick start is for a shell")


def run(*command, **settings):
    finished = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **settings)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@pytest.fixture
def source(tmp_path):
    """What git holds of the package, as it is in the working tree."""
    source = tmp_path / "source"
    shutil.copytree(ROOT / "src", source / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE-MIT", "LICENSE-APACHE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    return source


def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", source.parent, source)
    return next(source.parent.glob("oxml_mcp-*.whl"))


def git_url(source):
    identity = ("-c", "user.name=tests", "-c", "user.email=tests@localhost")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *identity, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


def quick_start():
    blocks = (ROOT / "README.md").read_text(encoding="utf-8").split("```")[1::2]
    [block] = (block for block in blocks if "printf" in block)
    return block.partition("\n")[2]


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_quick_start_works(package, source, tmp_path):
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    python = home / "bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package(source))
    shutil.rmtree(source)
    # The dependencies are borrowed, to save fetching them. A path in a .pth file is not searched
    # for further .pth files, so the checkout's editable install stays out of reach.
    packages = Path(sysconfig.get_path("purelib", vars={"base": home}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(home) in run(python, "-c", "import oxml_mcp; print(oxml_mcp.__file__)", cwd=tmp_path)

    # A module in the working folder must not be loaded in place of the real one.
    (tmp_path / "pickle.py").write_text("raise SystemExit(1)")
    path = os.pathsep.join([str(python.parent), os.defpath])
    replies = run("sh", "-c", quick_start(), cwd=tmp_path, env={"PATH": path}).splitlines()
    result = json.loads(replies[-1])["result"]
    assert (result["isError"], bool(result["structuredContent"])) == (False, True)
