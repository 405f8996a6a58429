"""Runs in Pyodide: installs the project's wheel, and packs what the engine needs as bytecode.

Bytecode belongs to one Python version, so Pyodide compiles its own.
"""

import ast
import hashlib
import io
import marshal
import os
import re
import site
import sys
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from importlib.util import MAGIC_NUMBER
from pathlib import Path, PurePath

import micropip

BUILD = Path("/build")
SITE = Path(site.getsitepackages()[0])
STDLIB = Path(f"/lib/python{sys.version_info.major}{sys.version_info.minor}.zip")

UNUSED_STDLIB = frozenset(
    """
    __hello__ __phello__ _pyio _pydatetime _pyrepl antigravity bdb cProfile cmd colorsys compileall
    ctypes doctest filecmp fileinput ftplib imaplib mailbox modulefinder multiprocessing netrc
    optparse pdb pickletools plistlib poplib profile pstats pty py_compile pyclbr pydoc runpy sched
    shelve smtplib socketserver sqlite3 symtable tabnanny tarfile this timeit tomllib trace tty
    unittest wave webbrowser wsgiref xmlrpc zipapp
    """.split()  # noqa: SIM905
)
UNUSED_PACKAGE_FILES = (
    "*.data/**",
    "*.dist-info/**",
    "**/__pycache__/**",
    "**/*.pyi",
    "**/py.typed",
    "micropip/**",
    "oxml_mcp/native/**",
    "oxml_mcp/gateway/**",
    "xmlschema/cli.py",
    "xmlschema/extras/**",
    "xmlschema/locale/**",
    "xmlschema/testing/**",
)

#: These read HTML, PDF and worksheets. They have an archive of their own, so that no first answer
#: waits for them. Source is half the size of bytecode, but the edge has no memory to compile it.
INPUT_LIBRARIES = ("justhtml", "pypdf", "openpyxl", "et_xmlfile")
KEPT_AS_SOURCE = ("pypdf/", "openpyxl/", "et_xmlfile/")

_NEVER_CHECK_SOURCE = b"\1\0\0\0" + bytes(8)  # a .pyc file's flags and source hash (PEP 552)

File = tuple[str, bytes]


async def install() -> None:
    dependencies = [wheel for wheel in BUILD.glob("wheels/*.whl") if "micropip" not in wheel.name]
    await micropip.install([f"emfs:{wheel}" for wheel in dependencies], deps=False)
    # The index is empty, so a requirement that those wheels do not meet fails the build.
    (project,) = BUILD.glob("project/*.whl")
    await micropip.install(f"emfs:{project}", index_urls="emfs:/no-index")


def pack_packages(compiled: bool = True, inputs: bool = False) -> bytes:
    names = sorted(path.relative_to(SITE) for path in SITE.rglob("*") if path.is_file())
    files = (
        (str(name), (SITE / name).read_bytes())
        for name in names
        if not any(map(name.full_match, UNUSED_PACKAGE_FILES))
        and (name.parts[0] in INPUT_LIBRARIES) == inputs
    )
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name, content in _as_bytecode(files) if compiled else files:
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def pack_stdlib() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(STDLIB) as source, zipfile.ZipFile(packed, "w") as archive:
        files = (
            (name, source.read(name))
            for name in source.namelist()
            if PurePath(name).parts[0].removesuffix(".py") not in UNUSED_STDLIB
        )
        for name, content in _as_bytecode(files, docstrings=False):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _as_bytecode(files: Iterable[File], docstrings: bool = True) -> Iterator[File]:
    for name, content in files:
        if not name.endswith(".py"):
            yield name, content
        elif name.startswith(KEPT_AS_SOURCE):
            yield name, _without_prose(content)
        else:
            # Docstrings are a fifth of the standard library. Pyodide reads its own as it starts.
            optimize = 0 if docstrings or "pyodide" in name else 2
            yield f"{name}c", _compile(name, content, optimize)


def _without_prose(source: bytes) -> bytes:
    """Without comments and docstrings. A leading comment may be a licence, so it stays."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node, False):
            node.body[0].value.value = ""
    return re.match(rb"(?:#.*\n|\s*\n)*", source)[0] + ast.unparse(tree).encode()


def _compile(name: str, source: bytes, optimize: int) -> bytes:
    """Kept between builds, since few files change."""
    key = MAGIC_NUMBER + bytes(optimize) + name.encode() + source
    cached = BUILD / "bytecode" / hashlib.sha256(key).hexdigest()
    if not cached.exists():
        code = compile(source, name, "exec", dont_inherit=True, optimize=optimize)
        unfinished = cached.with_suffix(".part")
        unfinished.parent.mkdir(exist_ok=True)
        unfinished.write_bytes(MAGIC_NUMBER + _NEVER_CHECK_SOURCE + marshal.dumps(code))
        os.replace(unfinished, cached)
    return cached.read_bytes()
