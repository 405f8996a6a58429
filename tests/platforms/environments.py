"""Installs the other Pythons and their tools under build/platforms, from conda-forge and PyPI."""

import hashlib
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
HOME = Path(os.environ.get("OXML_PLATFORMS", ROOT / "build" / "platforms"))
PYPROJECT = ROOT / "pyproject.toml"
WINDOWS_PYTHON = "3.12"
TEST_PACKAGES = ["pytest==9.*", "hypothesis==6.*", "selenium==4.*"]


def run(*command, **settings):
    return subprocess.run(list(map(str, command)), check=True, **settings)


def tool(name):
    """uv, uvx, geckodriver, actionlint or shellcheck."""
    return _conda("tools", "uv", "geckodriver", "actionlint", "shellcheck") / "bin" / name


def linux_python(version):
    """That version of CPython, with the project's dependencies. It imports the project in place."""
    folder = _conda(f"python-{version}", f"python={version}")
    python = folder / "bin" / "python"
    packages = folder / "lib" / f"python{version}" / "site-packages"
    _install(folder, packages, ROOT / "src", ["--python", python])
    return python


@contextmanager
def windows_python():
    """The command and the environment that start CPython for Windows under Wine."""
    folder = _conda(
        "windows", f"python={WINDOWS_PYTHON}", "--platform", "win-64", CONDA_OVERRIDE_WIN="10"
    )
    packages = folder / "Lib" / "site-packages"
    target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", WINDOWS_PYTHON]
    _install(folder, packages, windows_path(ROOT / "src"), [*target, "--target", packages])
    _fill_gaps_in_wine(folder)
    environment = {
        **os.environ,
        "WINEPREFIX": str(HOME / "wine"),
        "WINEPATH": windows_path(folder / "Library" / "bin"),
        "WINEDEBUG": "-all",
        # Or Wine offers to download .NET and a browser engine, and adds desktop menus.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=d",
        "LC_ALL": "C.UTF-8",
        "PYTHONDONTWRITEBYTECODE": "",  # or each of the many processes would compile the SDK again
    }
    try:
        run("wineboot", env=environment, stderr=subprocess.DEVNULL)
        yield ["wine", folder / "python.exe"], environment
    finally:
        subprocess.run(["wineserver", "--kill"], env=environment)  # that of this prefix only


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def _conda(name, *arguments, **variables):
    folder = HOME / name
    if not (folder / ".created").exists():
        shutil.rmtree(folder, ignore_errors=True)
        print(f"Installing {name} from conda-forge.", flush=True)
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", folder]
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(*create, *channel, *arguments, env={**os.environ, **variables})
        (folder / ".created").touch()
    return folder


def _install(folder, site_packages, source, arguments):
    """Again whenever the dependencies change."""
    command = [tool("uv"), "pip", "install", "--quiet", "-r", PYPROJECT, *TEST_PACKAGES, *arguments]
    wanted = hashlib.sha256(PYPROJECT.read_bytes() + repr(command).encode()).hexdigest()
    stamp = folder / ".installed"
    if not stamp.exists() or stamp.read_text() != wanted:
        run(*command)
        stamp.write_text(wanted)
    (site_packages / "oxml_mcp.pth").write_text(f"{source}\n")


def _fill_gaps_in_wine(folder):
    """Wine 8 lacks what `_wmi` needs, and the random source of extensions written in Rust."""
    (folder / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
    library = folder / "bcryptprimitives.dll"
    if not library.exists():
        source = Path(__file__).with_name("bcryptprimitives.c")
        run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, source, "-ladvapi32")
