"""Recognises input that is no XML at all, so that an error can say what it is and what works."""

from __future__ import annotations

import re
from binascii import a2b_base64

from oxml_mcp.errors import LocatedError
from oxml_mcp.remedies import Remedy

_LOOK_AHEAD = 4_096
_OLD_OFFICE = (
    "an Office file in the old format (.xls, .doc), or one with a password. Save it as .xlsx or "
    ".docx, without a password."
)
_NO_XML = "It holds no XML, HTML or table."
_SIGNATURES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*": f"an image. {_NO_XML}",
    rb"....ftyp|ID3|OggS|fLaC|RIFF": f"a picture, sound or video. {_NO_XML}",
    rb"%PDF-": "a PDF. Given as a file, its XML attachments can be read.",
    rb"PK\x03\x04": "a zip archive, such as a docx or xlsx. Given as a file, it can be read.",
    rb"\x1f\x8b": "gzip data. Given as a file, it is unpacked.",
    rb"\xd0\xcf\x11\xe0": _OLD_OFFICE,
    rb"bplist0": "a binary property list. Convert it with `plutil -convert xml1`.",
    rb"\x03\0\x08\0": "Android's binary XML. Decode it with `apkanalyzer` or `apktool`.",
    rb"SQLite format 3": "an SQLite database. Export a table as CSV.",
}
_JSON = r"""\{\s*["}]|\[\s*(?:[\[{"\]]|-?\d[-+.\deE]*\s*[,\]]|true|false|null)"""
_BASE64 = r"(?:data:[^,]{1,100},)?((?:[A-Za-z0-9+/]{4}\s*){2,}+)(?:[A-Za-z0-9+/=]{0,4}\s*)\Z"
_HTML = r"(?is)(?:<!--.*?-->\s*|<\?xml[^>]*>\s*)*+<(?:!doctype\s+html|html[\s>])"
_HTML_VOID = r"(?i)while <(?:br|hr|img|input|meta)>"
_TABLE = r"(?m)^[^<\r\n]*?([,;\t|])[^<\r\n]*\r?\n[^<\r\n]*\1"


def describe_bytes(data: bytes) -> str | None:
    """What a binary file is, and what would work."""
    found = (what for mark, what in _SIGNATURES.items() if re.match(mark, data[:20], re.DOTALL))
    return next(found, None)


def name_other_format(error: LocatedError, text: str) -> None:
    """Rewords the error if the refused text looks like something else."""
    head = text[:_LOOK_AHEAD].lstrip("\ufeff \t\r\n")
    if re.match(_HTML, head) or re.search(_HTML_VOID, error.cause):
        error.remedy = Remedy('It looks like HTML, which {xml_query} reads with {format} "html".')
    elif head.startswith("<") or not head:
        return
    elif what := describe_bytes(head.encode("latin-1", "replace")):
        error.cause = f"this is {what}"
    elif re.match(_JSON, head):
        error.cause = "this is JSON, not XML."
        error.remedy = Remedy("Convert it with {json_to_xml} first.")
    elif head.startswith(("&lt;", "%3C", "\\u003c")):
        error.cause = 'this is XML that has been escaped. Unescape it, so that it begins with "<".'
    elif cause := _describe_base64(head):
        error.cause = cause
    elif re.search(_TABLE, head) and "<" not in head.partition("\n")[0]:
        error.remedy = Remedy('If it is a table, {xml_query} reads it with {format} "csv".')
    else:
        return
    error.is_other_format = True


def _describe_base64(head: str) -> str | None:
    if not (found := re.match(_BASE64, head)):
        return None
    data = a2b_base64(found[1])
    if what := describe_bytes(data):
        return f"this is base64 for {what}"
    if data.lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith(b"<"):
        return "this is XML in base64. Decode it first."
    is_long_word = len(head.split(maxsplit=1)[0]) >= 40  # plain words are base64 too
    return "this looks like base64, of something that is no XML." if is_long_word else None
