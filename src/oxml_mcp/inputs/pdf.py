"""The files that are attached to a PDF, such as an e-invoice's XML. pypdf does the parsing."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pypdf
from pypdf.errors import DependencyError, FileNotDecryptedError, LimitReachedError
from pypdf.generic import DictionaryObject, EmbeddedFile

from oxml_mcp.errors import LimitError, OxmlError, truncate
from oxml_mcp.limits import format_size

_LONGEST_NAME = 300
_SIZE_LIMITS = (
    "maximum_declared_stream_length",
    "array_based_stream_maximum_output_length",
    "ascii85_maximum_output_length",
    "brotli_maximum_output_length",
    "lzw_maximum_output_length",
    "run_length_maximum_output_length",
    "stream_decoding_work_maximum_length",
    "zlib_maximum_output_length",
)

# Without a handler, Python would print pypdf's remarks on each blemish that it reads past.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


class UnreadablePdfError(OxmlError):
    """The PDF is encrypted or damaged."""


def attachments(
    name: str, file: IO[bytes], limit: int, is_wanted: Callable[[str], bool]
) -> Iterator[tuple[str, bytes]]:
    """The name and content of each. Together they may unpack to at most `limit` bytes."""
    with _errors_reported(name, limit):
        reader = pypdf.PdfReader(file)
        found = _named(reader.attachment_list, is_wanted) or _named(_on_pages(reader), is_wanted)
    left = limit
    for member, attachment in found:
        with _errors_reported(name, limit):
            content = attachment.content
            if (left := left - len(content)) < 0:
                raise LimitReachedError
        yield member, content


def _named(
    files: Iterator[EmbeddedFile], is_wanted: Callable[[str], bool]
) -> list[tuple[str, EmbeddedFile]]:
    named = ((str(each.alternative_name or each.name), each) for each in files)
    return [(name, each) for name, each in named if is_wanted(name)]


def _on_pages(reader: pypdf.PdfReader) -> Iterator[EmbeddedFile]:
    """The files that are pinned to a page, and are in no list of the document's."""
    for page in reader.pages:
        for reference in page.annotations or ():
            note = reference.get_object()
            file = note["/FS"] if isinstance(note, DictionaryObject) and "/FS" in note else None
            if isinstance(file, DictionaryObject) and "/EF" in file:
                yield EmbeddedFile("", file)


@contextmanager
def _errors_reported(name: str, limit: int) -> Iterator[None]:
    quoted = f'"{truncate(name, _LONGEST_NAME)}"'
    sizes: dict[str, Any] = dict.fromkeys(_SIZE_LIMITS, min(limit, 2**31 - 1))
    try:
        # pypdf would run a program to unpack one kind of image.
        with pypdf.apply_configuration(jbig2dec_binary=None, **sizes):
            yield
    except LimitReachedError:
        raise LimitError(
            f"{quoted} unpacks to more than the limit of {format_size(limit)} for a file, or has "
            "more parts than a real PDF, as a compression bomb does."
        ) from None
    except (FileNotDecryptedError, DependencyError):
        cause = f"{quoted} is encrypted. Save a copy without the password."
        raise UnreadablePdfError(cause) from None
    except (MemoryError, OSError):
        raise
    except Exception:  # pypdf lets many built-in errors out
        cause = f"{quoted} is a PDF that is cut off or damaged. Copy or download it again."
        raise UnreadablePdfError(cause) from None
