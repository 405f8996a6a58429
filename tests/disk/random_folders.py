"""Compares the hosts on random folders: `python -m MODULE FIRST_SEED COUNT`.

It runs in a process of its own, since root can read everything and cannot regain its rights.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

from oxml_mcp import XmlCollection
from oxml_mcp.native.cli import main
from tests.disk.hosts import served

NOBODY = 65534
STEMS = [
    "a",
    "b",
    "März",
    "Ma\u0308rz2",
    "x y",
    "[1]",
    "-n",
    "50%",
    "a!",
    "it's",
    "bad\udcff",
    "日本",
]
XML = [".xml", ".XML", ".Xml", ".svg", ".dat", ""]
NOT_DOCUMENTS = [".xml.bak", ".xml~", ".xml.orig", ".html", ".HTM", ".dtd", ".json"]
PATTERNS = ["**", "**/*.xml", "**/*.XML", "*.xml", "*/*.xml"]


def build(chance, root):
    """Gives the XML files by their ids, and the links that lead to no listed file."""
    folders, files, bad_links = [root], {}, []
    root.mkdir()
    (root / "first.xml").write_text('<r id="first"/>')
    files["first"] = root / "first.xml"
    (root.parent / "outside.xml").write_text('<r id="never"/>')
    for number in range(chance.randint(5, 30)):
        stem = (
            chance.choice(folders)
            / f"{'.' * (chance.random() < 0.1)}{chance.choice(STEMS)}{number}"
        )
        kind = chance.choice("ddfffffnlllLhbo")
        path = Path(f"{stem}{chance.choice(XML)}")
        if kind == "d":
            stem.mkdir()
            folders.append(stem)
        elif kind == "f":
            path.write_text(f'<r id="{number}"/>')
            files[str(number)] = path
        elif kind == "n":
            Path(f"{stem}{chance.choice(NOT_DOCUMENTS)}").write_text('<r id="never"/>')
        elif kind == "l":
            path.symlink_to(chance.choice([*files.values()]))
        elif kind == "L":
            stem.symlink_to(chance.choice(folders))
        elif kind == "h":
            os.link(root / "first.xml", f"{stem}.xml")
        else:
            bad_links.append(Path(f"{stem}.xml"))
            bad_links[-1].symlink_to(root.parent / ("outside.xml" if kind == "o" else "none"))
    closed = [each for each in [*files.values(), *folders] if chance.random() < 0.12]
    closed = [each for each in closed if each not in (root, files["first"])]
    for path in sorted(closed, reverse=True):
        path.chmod(chance.choice([0, 0o111, 0o444] if path.is_dir() else [0]))
    return files, bad_links, closed


def command(*arguments):
    saved = os.dup(1), os.dup(2)
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        os.dup2(output.fileno(), 1), os.dup2(errors.fileno(), 2)
        try:
            status = main(list(arguments))
        finally:
            for number, original in enumerate(saved, 1):
                os.dup2(original, number), os.close(original)
        output.seek(0), errors.seek(0)
        return {
            **json.loads(output.read() or "{}"),
            "status": status,
            "err": errors.read().decode(),
        }


def reported(result):
    return sorted(entry["document"] for entry in result.get("skipped", []))


def check(seed):
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary).resolve() / "listed"
        files, bad_links, closed = build(random.Random(seed), root)
        os.chdir(root)
        try:
            for pattern in PATTERNS:
                server = served("xml_query", documents=pattern, xpath="/*/@id")
                shell = command("query", "--together", "--json", "/*/@id", pattern)
                ids, skipped = sorted(server.get("values", [])), reported(server)
                assert ids == sorted(shell.get("values", [])), (seed, pattern, server, shell)
                assert len(ids) == len(set(ids)) and "never" not in ids, (seed, pattern, ids)
                assert all(name in shell["err"] for name in skipped), (seed, pattern, shell)
                assert bool(shell["status"]) == (bool(skipped) or not ids), (seed, pattern, shell)
                if ids:
                    assert skipped == reported(shell), (seed, pattern, server, shell)
                    assert server.get("hints") == shell.get("hints"), (seed, pattern, server, shell)
                if pattern == "**":
                    library = XmlCollection(".").query("/*/@id")
                    assert sorted(library.values) == ids, (seed, library, server)
                    assert reported({"skipped": library.skipped}) == skipped, (seed, library)
                    missed = [path for id_, path in files.items() if id_ not in ids]
                    for path in [*missed, *bad_links]:
                        assert is_reported(path.relative_to(root), server), (seed, path, server)
        finally:
            os.chdir("/")
            for path in sorted(closed):
                path.chmod(0o700)


def is_reported(path, result):
    name = os.fsencode(path).decode(errors="backslashreplace")
    if any(
        name == each or (each.endswith("/") and name.startswith(each)) for each in reported(result)
    ):
        return True
    if any(step.startswith(".") for step in path.parts[:-1]) or path.suffix.lower() in XML[:4]:
        return "/." in f"/{name}" and "were passed over" in result["text"]
    return path.name.startswith(".")  # such as .env, which is never opened to see if it is XML


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    check(first)  # which imports all that is needed, while the source can still be read
    if os.getuid() == 0:
        os.setgroups([]), os.setgid(NOBODY), os.setuid(NOBODY)
        tempfile.tempdir = "/tmp"
    for seed in range(first, first + count):
        check(seed)
    print(count)
