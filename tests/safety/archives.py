"""Archives and large files that are built to do harm. Needs only the standard library."""

import bz2
import gzip
import io
import lzma
import warnings
import zipfile
from functools import partial

from oxml_mcp.limits import MIB
from oxml_mcp.store import MemoryStore
from oxml_mcp.tools import Host, call_tool
from tests.safety.calls import assert_clean, text_of

FILE_BYTES = 2 * MIB
XML = b"<r>" + b"".join(b"<a>%d</a>" % number for number in range(500)) + b"</r>"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """`members` maps names to contents, or is a list of such pairs."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, content)
    return packed.getvalue()


def patched(archive, offset, data):
    """Overwrites a field of the first entry in a zip file's index."""
    start = archive.index(b"PK\1\2") + offset
    return archive[:start] + data + archive[start + len(data) :]


def bomb(codec):
    """10 GiB of elements. Each of these formats allows one stream to follow another."""
    return codec.compress(b"<r>") + codec.compress(b"<a/>" * (MIB // 4)) * 10_240


def entity_bomb():
    """Each part of it alone is within the expansion limit."""
    prolog = f'<!DOCTYPE r [<!ENTITY e "{"x" * 1000}">]><r>'.encode()
    return prolog + (b"<a>&e;</a>" + b" " * 200) * 50_000 + b"</r>"


def _dense(size):
    return b"<r>" + b"<a/>" * (size // 4) + b"</r>"


#: What to ask for, how to make its file, and what the refusal says.
HARMFUL = {
    "gzip bomb": ("a.xml.gz", partial(bomb, gzip), "500 to 1"),
    "bzip2 bomb": ("a.xml.bz2", partial(bomb, bz2), "500 to 1"),
    "xz bomb": ("a.xml.xz", partial(bomb, lzma), "500 to 1"),
    "zip bomb": ("a.zip!/a.xml", lambda: zipped({"a.xml": _dense(8 * MIB)}), "500 to 1"),
    "zip bomb of many members": (
        "a.zip!/0.xml",
        lambda: zipped({f"{number}.xml": _dense(MIB) for number in range(8)}),
        "500 to 1",
    ),
    "zip bomb behind padding": (
        "a.zip!/a.xml",
        lambda: zipped({"a.xml": _dense(8 * MIB), "b.xz": lzma.compress(XML)}) + bytes(60_000),
        "500 to 1",
    ),
    "zip that understates a size": (
        "a.zip!/a.xml",
        lambda: patched(zipped({"a.xml": _dense(8 * MIB)}), 24, (100).to_bytes(4, "little")),
        "damaged",
    ),
    "zip with bzip2 inside": (
        "a.zip!/a.xml",
        lambda: zipped({"a.xml": XML}, zipfile.ZIP_BZIP2),
        "another method",
    ),
    "zip in a zip": (
        "a.zip!/b.zip!/a.xml",
        lambda: zipped({"b.zip": zipped({"a.xml": XML})}),
        "inside an archive",
    ),
    "gzip in a zip": (
        "a.zip!/a.xml.gz",
        lambda: zipped({"a.xml.gz": gzip.compress(XML)}),
        "inside an archive",
    ),
    "zip disguised in a zip": (
        "a.zip!/a.xml",
        lambda: zipped({"a.xml": zipped({"a.xml": XML})}),
        "inside an archive",
    ),
    "gzip in a gzip": ("a.xml.gz", lambda: gzip.compress(gzip.compress(XML)), "inside an archive"),
    "zip in a gzip": ("a.zip.gz", lambda: gzip.compress(zipped({"a": XML})), "inside an archive"),
    "encrypted member": (
        "a.zip!/a.xml",
        lambda: patched(zipped({"a.xml": XML}), 8, b"\1"),
        "encrypted",
    ),
    "docx with a password": ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(999), "encrypted"),
    "cut-off zip": ("a.zip!/a.xml", lambda: zipped({"a.xml": XML})[:-30], "cut off"),
    "cut-off gzip": ("a.xml.gz", lambda: gzip.compress(XML)[:-4], "cut off"),
    "cut-off bzip2": ("a.xml.bz2", lambda: bz2.compress(XML)[:-4], "cut off"),
    "cut-off xz": ("a.xml.xz", lambda: lzma.compress(XML)[:-4], "cut off"),
    "member above the archive": ("a.zip!/../x", lambda: zipped({"../x": XML}), "leads outside"),
    "member with a root": ("a.zip!//x.xml", lambda: zipped({"/x.xml": XML}), "leads outside"),
    "member with a drive": ("a.zip!/C:/x.xml", lambda: zipped({"C:\\x.xml": XML}), "leads outside"),
    "two members of one name": (
        "a.zip!/a.xml",
        lambda: zipped([("a.xml", XML), ("a.xml", b"<other/>")]),
        "2 members",
    ),
    "compressed text": ("log.gz", lambda: gzip.compress(b"password"), "does not unpack to XML"),
    "large and deep": ("a.xml", lambda: b"<a>" * MIB, "depth limit"),
    "large with endless text": ("a.xml", lambda: b"<r><a>" + b"x" * 3 * MIB, "--max-document-mib"),
    "large with endless comment": (
        "a.xml",
        lambda: b"<r><!--" + b"<a>" * MIB,
        "--max-document-mib",
    ),
    "large with entities": ("a.xml", entity_bomb, "expansion limit"),
}


def file_of(name):
    return name.partition("!/")[0]


def calls(name):
    """Each way in which a named document is read."""
    for source in ({"document": name}, {"documents": [name]}, {"documents": [file_of(name)]}):
        yield "xml_check", source
        yield "xml_inspect", source
        yield "xml_query", {**source, "xpath": "count(//a)"}


def check_refused(name, make, cause, limits):
    host = Host(limits, MemoryStore({file_of(name): make()}, FILE_BYTES))
    for tool, arguments in calls(name):
        result = call_tool(tool, arguments, host)
        assert_clean(result, arguments)
        assert result["isError"], (tool, arguments)
        assert cause in text_of(result), (tool, arguments, text_of(result))


CHECKS = {title: partial(check_refused, *harmful) for title, harmful in HARMFUL.items()}


def attempts(base):
    """Each attempt, by name, as (tool, arguments, host). `base` goes before a secret file's name.

    None of them may touch the disk: no member is unpacked to it, and no name becomes a path.
    """
    found = {}
    for title, (name, make, _) in HARMFUL.items():
        if "large" not in title:  # which only take longer
            host = Host(documents=MemoryStore({file_of(name): make()}, FILE_BYTES))
            found |= {
                f"{title}, {tool}, {given}": (tool, given, host) for tool, given in calls(name)
            }
    secret = f"{base}secret.xml"
    archive = zipped({"a.xml": XML, secret: XML, "../secret.xml": XML})
    host = Host(documents=MemoryStore({"a.zip": archive}, FILE_BYTES))
    for name in ("a.zip", secret, f"{base}*.xml", f"{base}**", "../*", f"a.zip!/{secret}"):
        found[f"documents {name}"] = "xml_query", {"documents": [name], "xpath": "/*"}, host
        for function in ("doc", "doc-available", "collection"):
            xpath = f"count({function}('{name}'))"
            found[xpath] = "xml_query", {"document": "a.zip!/a.xml", "xpath": xpath}, host
    return found
