"""The one way from a name to content. A host only says which files exist, and opens them."""

from __future__ import annotations

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import IO, TYPE_CHECKING

from oxml_mcp.document.decoding import decode
from oxml_mcp.errors import OxmlError
from oxml_mcp.inputs.formats import decode_as, format_of, split_sheet
from oxml_mcp.limits import UNLIMITED
from oxml_mcp.store.content import (
    FIRST_BYTES,
    PDF_MAGIC,
    ZIP_MAGIC,
    ArchiveFound,
    Piece,
    Stream,
    file_pieces,
    is_packed,
)
from oxml_mcp.store.errors import (
    ArchiveError,
    TooLargeError,
    UnknownNameError,
    UnreadableName,
    unreadable,
)
from oxml_mcp.store.globs import Glob, is_glob
from oxml_mcp.store.kinds import CONTAINERS, MEMBER_SEPARATOR, Kind, kind_of
from oxml_mcp.store.near_names import NearNames

if TYPE_CHECKING:
    from oxml_mcp.inputs.tables.workbook import Workbook
    from oxml_mcp.store.archive import Archive
    from oxml_mcp.store.attachments import Attachments

_WORKBOOK_PART = "xl/workbook.xml"
_MOST_NEAR_SHEETS = 20


class Store(ABC):
    """Names have `/` between folders. A zip file's member is `report.docx!/word/document.xml`.

    A PDF's attachment is named as a member is, and a worksheet is `book.xlsx!Sheet1`.
    """

    def __init__(self, file_bytes: int = UNLIMITED) -> None:
        #: The most content that is held whole, counted after unpacking.
        self.file_bytes = file_bytes
        # The latest of each, as its members or sheets are read in turn
        self._archive: Archive | Attachments | None = None
        self._workbook: Workbook | None = None
        #: The hidden folders and files that globs passed over, until `close`.
        self.hidden: list[str] = []

    # What a host provides

    @abstractmethod
    def open_file(self, name: str) -> IO[bytes] | None:
        """The file as it is saved, or None if none has this name. May raise OSError."""

    @abstractmethod
    def has_file(self, name: str) -> bool: ...

    @abstractmethod
    def names(self) -> Sequence[str]:
        """The files on offer, sorted. Handles and members are not among them."""

    def size(self, name: str) -> int:
        """In bytes as it is saved, or 0 if that cannot be told without reading."""
        return 0

    def has_files(self) -> bool:
        return bool(self.names())

    def match_files(self, glob: Glob) -> Iterable[str]:
        return (name for name in self.names() if glob.matches(name) and glob.takes(kind_of(name)))

    def search_names(self, pattern: re.Pattern[str]) -> list[str]:
        """The names in which the pattern is found. In a large folder it is quicker than `names`."""
        return list(filter(pattern.search, self.names()))

    def near_files(self, name: str) -> list[str]:
        return NearNames(self.names()).find(name)

    def why_unlisted(self, name: str) -> list[str]:
        """Sentences on why a name or a glob that stands for nothing may not be listed."""
        return []

    def keep(self, text: str) -> str | None:
        """A handle for this text, or None if the host does not keep it."""
        return None

    def real_name(self, name: str) -> str:
        """The name of the same file through no link, since a patch applies through none."""
        return name

    def real_path(self, name: str) -> str:
        """Where the file really is, to tell what lies in which folder. It is never shown."""
        return name

    def real_folder(self, name: str) -> str:
        return posixpath.dirname(self.real_path(name))

    def identity(self, name: str) -> tuple[Hashable, bool]:
        """A key that is equal for all names of one file, and whether this name is a link."""
        return name, False

    def repository_prefix(self, name: str) -> str:
        """The path from the top of a git repository to the folder that the name starts in."""
        return ""

    def is_handle(self, name: str) -> bool:
        return False

    def count_read(self, size: int, *, is_new_file: bool) -> None:
        """Called for each piece that is read, so that a host can report progress."""
        return

    def system_errors_reported(self, name: str) -> AbstractContextManager[None]:
        return _as_unreadable(name)

    # Content

    def read(self, name: str, encoding: str | None = None) -> str | None:
        """The text, or None if nothing has this name. Raises TooLargeError past `file_bytes`.

        `encoding` is for a text file, which cannot declare its own.
        """
        try:
            if encoding and self.is_listed(name):
                return decode(self.read_bytes(name), encoding)
            return self.whole(self.load(name))
        except UnknownNameError:
            return None

    def text(self, name: str) -> str:
        """As `read`, but an unknown name raises UnknownNameError, with the near names."""
        text = self.read(name)
        if text is None:
            raise self.unknown(name)
        return text

    def load(self, name: str, whole_bytes: int = UNLIMITED, *, keep: bool = True) -> str | Stream:
        """The text, or a stream if the content passes `whole_bytes` or `file_bytes`.

        Without `keep`, the text is not cached. Raises UnknownNameError, without near names.
        """
        book, sheet = self._split_sheet(name)
        if book:
            return self._open_workbook(book).text(sheet)
        try:
            content = self._load_bytes(name, whole_bytes)
        except ArchiveError as error:
            if not (split_sheet(name) or name + MEMBER_SEPARATOR + _WORKBOOK_PART in error.members):
                raise
            return self._open_workbook(name).text(None)
        return content if isinstance(content, Stream) else decode_as(content, format_of(name))

    def read_bytes(self, name: str) -> bytes:
        """The content, unpacked but not decoded."""
        content = self._load_bytes(name, UNLIMITED)
        return content if isinstance(content, bytes) else self._joined(content)

    def is_packed(self, name: str) -> bool:
        """Whether the content differs from the file's bytes, so that no patch applies to it."""
        with self.system_errors_reported(name):
            file = self.open_file(name)
            if file is None:
                return MEMBER_SEPARATOR in name
            with file:
                return is_packed(file.read(FIRST_BYTES))

    def repacked(self, contents: Mapping[str, bytes]) -> dict[str, bytes]:
        """The files that would hold these contents: a member's archive, or a file packed again."""
        from oxml_mcp.store.repacking import repack  # zipfile is slow to import

        by_file: dict[str, dict[str, bytes]] = {}
        for name, content in contents.items():
            archive, member = ("", "") if self.has_file(name) else self.split(name)
            by_file.setdefault(archive or name, {})[member if archive else ""] = content
        return {name: repack(self.saved_bytes(name), new) for name, new in by_file.items()}

    def saved_bytes(self, name: str) -> bytes:
        """The file as it is saved, not unpacked."""
        with self.system_errors_reported(name):
            file = self.open_file(name)
            if file is None:
                raise UnknownNameError(name)
            with file:
                return file.read()

    def close(self) -> None:
        """Releases what one call held, such as an open archive."""
        self._archive, self._workbook, self.hidden = None, None, []

    def whole(self, content: str | Stream) -> str:
        """What `load` gave, for a caller that turns out to need the text."""
        if isinstance(content, str):
            return content
        return decode_as(self._joined(content), format_of(content.name))

    def _joined(self, stream: Stream) -> bytes:
        size = 0
        for piece in stream.peek():
            size += len(piece)
            if size > self.file_bytes:
                stream.close()
                raise TooLargeError(stream.name, self.file_bytes)
        return b"".join(stream)

    def _load_bytes(self, name: str, whole_bytes: int) -> bytes | Stream:
        first: list[bytes] = []
        pieces, size = self._pieces(name), 0
        for piece, may_be_bomb in pieces:
            first.append(piece)
            size += len(piece)
            # A suspected bomb is unpacked up to the limit first, which is quicker than parsing.
            if size > min(whole_bytes, self.file_bytes) and not may_be_bomb:
                return Stream(name, first, pieces)
        return b"".join(first) if size <= self.file_bytes else Stream(name, first, pieces)

    def _pieces(self, name: str) -> Generator[Piece]:
        with self.system_errors_reported(name):
            self.count_read(0, is_new_file=True)
            file = self.open_file(name)
            if file is None:
                yield from self._counted(self._member_pieces(name))
                return
            try:
                with file:
                    yield from self._counted(file_pieces(name, file, self.file_bytes))
            except ArchiveFound:
                pass
            else:
                return
            members, is_pdf = self.members(name), self._open_archive(name).is_pdf
            if not (is_pdf and len(members) == 1):
                raise ArchiveError(name, members, is_pdf=is_pdf)
            yield from self._counted(self._member_pieces(members[0]))

    def _counted(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        for piece in pieces:
            self.count_read(len(piece.data), is_new_file=False)
            yield piece

    # Archives

    def members(self, name: str) -> list[str]:
        """The full names of an archive's XML members, with those that `check_member` refuses."""
        return [name + MEMBER_SEPARATOR + member for member in self._open_archive(name).members]

    def check_member(self, name: str) -> None:
        """Raises the error that the archive's index gives for this member, without unpacking."""
        archive, member = self.split(name)
        self._open_archive(archive).check(member)

    def _member_pieces(self, name: str) -> Iterator[Piece]:
        archive, member = self.split(name)
        pieces = self._open_archive(archive).pieces(member) if archive else None
        if pieces is None:
            raise UnknownNameError(name)
        return map(Piece, pieces)

    def split(self, name: str) -> tuple[str, str]:
        """The archive and its member, or no archive. A folder's name may end in `!` too."""
        end = -1
        while (end := name.find(MEMBER_SEPARATOR, end + 1)) > 0:
            if self.has_file(name[:end]):
                return name[:end], name[end + len(MEMBER_SEPARATOR) :]
        return "", name

    def _open_archive(self, name: str) -> Archive | Attachments:
        if not self._archive or self._archive.name != name:
            self._archive = None
            with self.system_errors_reported(name):
                file = self.open_file(name)
                if file is None:
                    raise UnknownNameError(name)
                file.seek(0)
                first = file.read(len(PDF_MAGIC))
                file.seek(0)
            # Each library is slow to import.
            if first == PDF_MAGIC or (kind_of(name) is Kind.PDF and first[:4] not in ZIP_MAGIC):
                from oxml_mcp.store.attachments import Attachments

                self._archive = Attachments(name, file, self.file_bytes)
            else:
                from oxml_mcp.store.archive import Archive

                self._archive = Archive(name, file, self.file_bytes)
        return self._archive

    # Workbooks

    def sheets(self, name: str) -> list[str]:
        """The full names of a workbook's sheets, with hidden ones last."""
        return [f"{name}!{sheet}" for sheet in self._open_workbook(name).sheets]

    def container(self, name: str) -> str:
        """The file that holds this member or sheet, or else the name itself."""
        return self._split_sheet(name)[0] or self.split(name)[0] or name

    def _split_sheet(self, name: str) -> tuple[str, str]:
        """The workbook and its sheet, or no workbook."""
        book, sheet = split_sheet(name) or ("", None)
        return (book, sheet) if sheet and self.has_file(book) else ("", name)

    def _open_workbook(self, name: str) -> Workbook:
        from oxml_mcp.inputs.tables.workbook import Workbook  # slow to import

        if not self._workbook or self._workbook.name != name:
            archive = self._open_archive(name)

            def part(member: str) -> Iterator[bytes] | None:
                pieces = archive.pieces(member)
                return pieces and (piece.data for piece in self._counted(map(Piece, pieces)))

            self._workbook = Workbook(name, part, self.file_bytes)
        return self._workbook

    # Names and globs

    def is_listed(self, name: str) -> bool:
        """Whether this is a file, a member or a sheet, and no handle. It reads no folder."""
        return self.has_file(name) or self.container(name) != name

    def select(self, patterns: Iterable[str], *, sheets: bool = True) -> list[str]:
        """The documents that these names, folders and globs stand for, each once and sorted.

        An archive stands for its members. One that cannot be opened stays, and fails when read.
        With `sheets`, a workbook that is asked for by its extension stands for its first sheet.
        """
        selected: set[str] = set()
        for pattern in patterns:
            found = self._select_sheets(pattern, sheets) or self._select(pattern)
            if not found:
                raise self.unknown(pattern)
            selected.update(found)
        return distinct_files(sorted(selected), self._identity)

    def _identity(self, name: str) -> tuple[Hashable, bool]:
        container = self.container(name) if "!" in name else name
        file, is_linked = self.identity(container)
        return (file, name[len(container) :]), is_linked

    def unknown(self, name: str) -> UnknownNameError:
        archive, member = self.split(name)
        if archive:
            near = NearNames(self._open_archive(archive).members).find(member)
            near = [archive + MEMBER_SEPARATOR + each for each in near]
        elif book := self._split_sheet(name)[0]:
            near = self.sheets(book)[:_MOST_NEAR_SHEETS]
        else:
            near = self.near_files((split_sheet(name) or name.partition(MEMBER_SEPARATOR))[0])
        return UnknownNameError(name, near, is_glob=is_glob(name), notes=self.why_unlisted(name))

    def _select_sheets(self, pattern: str, sheets: bool) -> list[str]:
        books, sheet = split_sheet(pattern) or ("", None)
        if not books or not (sheet or sheets):
            return []
        files = [books] if self.has_file(books) else self._matching_files(books)
        if sheet and is_glob(sheet):
            return [name for file in files for name in self._matching_sheets(file, Glob(sheet))]
        return [
            f"{file}!{sheet}" if sheet and not isinstance(file, UnreadableName) else file
            for file in files
        ]

    def _matching_sheets(self, book: str, glob: Glob) -> list[str]:
        try:
            return [name for name in self.sheets(book) if glob.matches(name[len(book) + 1 :])]
        except (OxmlError, OSError):
            return [book]

    def _select(self, pattern: str) -> list[str]:
        if self.is_handle(pattern) or self.has_file(pattern):
            return self._expanded([pattern], "**")
        outer, member = self.split(pattern)
        if outer and not is_glob(member):
            return [pattern] if self._has_member(outer, member) else []
        if outer:
            return self._matching_members(outer, member)
        files = self._matching_files(pattern) if is_glob(pattern) else []
        folder = pattern.rstrip("/")
        files = files or self._matching_files("**" if folder == "." else f"{folder}/**")
        if files or MEMBER_SEPARATOR not in pattern:
            return self._expanded(files, "**")
        outer, _, member = pattern.partition(MEMBER_SEPARATOR)
        archives = [name for name in self._matching_files(outer) if kind_of(name) in CONTAINERS]
        return self._expanded(archives, member)

    def _matching_files(self, pattern: str) -> list[str]:
        return list(self.match_files(Glob(pattern)))

    def _expanded(self, files: Iterable[str], member: str) -> list[str]:
        return [
            name
            for file in files
            for name in (
                self._matching_members(file, member) if kind_of(file) in CONTAINERS else [file]
            )
        ]

    def _matching_members(self, archive: str, pattern: str) -> list[str]:
        try:
            members = self._open_archive(archive).members
        except (OxmlError, OSError):
            return [archive]
        if not members and kind_of(archive) is Kind.PDF:
            return [archive]  # an invoice without its XML must not go unnoticed
        glob = Glob(pattern)
        # The pages of an EPUB are XML, whatever their extension.
        return [
            archive + MEMBER_SEPARATOR + member
            for member in filter(glob.matches, members)
            if glob.takes(kind := kind_of(member)) or kind is Kind.HTML
        ]

    def _has_member(self, archive: str, member: str) -> bool:
        try:
            return self._open_archive(archive).pieces(member) is not None
        except (OxmlError, OSError):
            return True  # reading it tells what is wrong


def distinct_files(names: list[str], identity: Callable[[str], tuple[Hashable, bool]]) -> list[str]:
    """Each file once, under its own name rather than a link's."""
    if len(names) < 2:
        return names
    chosen: dict[Hashable, tuple[str, bool]] = {}
    for name in names:
        file, is_linked = (name, False) if isinstance(name, UnreadableName) else identity(name)
        if file not in chosen or is_linked < chosen[file][1]:
            chosen[file] = name, is_linked
    kept = {name for name, _ in chosen.values()}
    return [name for name in dict.fromkeys(names) if name in kept]


@contextmanager
def _as_unreadable(name: str) -> Iterator[None]:
    """The system's own message may hold a path, which is not for a client to know."""
    try:
        yield
    except OSError as error:
        raise unreadable(name, error) from None
