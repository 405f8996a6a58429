"""Puts changed content back into its archive or compressed file, and leaves the rest as it was."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Mapping
from unicodedata import normalize

from oxml_mcp.errors import ArgumentError
from oxml_mcp.store.archive import UTF8_NAME, member_name
from oxml_mcp.store.content import PDF_MAGIC, codec_of

# Of Office, OpenDocument and EPUB, Java, and NuGet
_SIGNATURE = re.compile(
    r"_xmlsignatures/.+|META-INF/(?:\w*signatures\w*\.xml|[^/]+\.SF)|\.signature\.p7s", re.I
)
_GZIP_LEVELS = {2: 9, 4: 1}  # by the header's XFL byte
_GZIP_ONLY_NAME = 0x8


def repack(original: bytes, contents: Mapping[str, bytes]) -> bytes:
    """The file with new contents, by member. The key is "" for a file that is no archive."""
    if not (codec_of(original) or zipfile.is_zipfile(io.BytesIO(original))) and (
        "" not in contents or original.startswith(PDF_MAGIC)
    ):
        raise ArgumentError(
            "XML cannot be written back into a PDF, whose pages would no longer agree with it."
        )
    if "" not in contents:
        return _repack_zip(original, {normalize("NFC", key): new for key, new in contents.items()})
    content, codec = contents[""], codec_of(original)
    if codec == "gzip":
        return _repack_gzip(original, content)
    if codec == "bz2":
        import bz2

        return bz2.compress(content, int(original[3:4]))
    if codec == "lzma":
        import lzma

        return lzma.compress(content, check=original[7])
    return content


def is_signed_archive(original: bytes) -> bool:
    return any(map(_SIGNATURE.fullmatch, zipfile.ZipFile(io.BytesIO(original)).namelist()))


def _repack_gzip(original: bytes, content: bytes) -> bytes:
    import gzip

    name = original[10 : original.index(0, 10)] if original[3] == _GZIP_ONLY_NAME else b""
    output, level = io.BytesIO(), _GZIP_LEVELS.get(original[8], 6)
    with gzip.GzipFile(name.decode("latin-1"), "wb", level, output, mtime=0) as stream:
        stream.write(content)
    return output.getvalue()


class _Entry(zipfile.ZipInfo):
    """A copy that keeps the bytes of its name, which zipfile would write anew as UTF-8."""

    def __init__(self, entry: zipfile.ZipInfo) -> None:
        super().__init__()
        for slot in vars(zipfile.ZipInfo)["__slots__"]:
            setattr(self, slot, getattr(entry, slot, None))
        self._utf8_flag = entry.flag_bits & UTF8_NAME

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        name = self.orig_filename.encode("utf-8" if self._utf8_flag else "cp437")
        return name, self.flag_bits | self._utf8_flag


def _repack_zip(original: bytes, contents: Mapping[str, bytes]) -> bytes:
    """Other members are copied as they are packed, so even those that we cannot read survive."""
    old, output = zipfile.ZipFile(io.BytesIO(original)), io.BytesIO()
    entries = list(map(_Entry, old.infolist()))
    in_file_order = sorted(entries, key=lambda entry: entry.header_offset)
    starts = [*(entry.header_offset for entry in in_file_order), old.start_dir]
    output.write(original[: starts[0]])  # such as the script that starts a jar
    with zipfile.ZipFile(output, "w") as new:
        new.comment = old.comment
        for entry, start, end in zip(in_file_order, starts, starts[1:], strict=False):
            if (name := member_name(entry)) in contents:
                entry.extra = b""  # its sizes and times no longer hold
                new.writestr(entry, contents[name])
            else:
                entry.header_offset = output.tell()
                output.write(original[start:end])
                new.start_dir = output.tell()
        new.filelist = list(entries)
    return output.getvalue()
