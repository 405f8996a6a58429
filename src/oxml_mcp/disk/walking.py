"""Walks a listed folder for a glob. What it covers is either found or reported."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter

from oxml_mcp.disk.files import ListedFile, Version, current_version, is_link, link_target
from oxml_mcp.store.errors import UnreadableName
from oxml_mcp.store.globs import Glob, States
from oxml_mcp.store.kinds import Kind, kind_of

BAD_LINK = "it is a link that is broken, or leads outside the folder or to what is not listed"
_XML_BY_NAME = (Kind.XML, Kind.ZIP)


@dataclass
class Walk:
    glob: Glob
    #: Whether a step of the glob that begins with a dot matches hidden names.
    may_name_hidden: bool = False
    #: Of the folders that were read.
    versions: dict[str, Version | None] = field(default_factory=dict)
    unreadable: list[UnreadableName] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)

    def files(self, root: ListedFile, prefix: str = "") -> Iterator[tuple[str, ListedFile]]:
        """The regular files that match. `prefix` is how the glob names the folder."""
        states = self.glob.start
        for step in prefix.split("/")[:-1]:
            states = self.glob.enter(states, step)
        # Links come last, so that a folder is met under its own name first.
        pending, seen = deque([(prefix, root, states)]), set()
        while pending:
            prefix, folder, states = pending.pop()
            if (folder.steps, states) in seen:
                continue
            seen.add((folder.steps, states))
            for child in self._children(prefix, folder):
                name = prefix + (step := child.name)
                if step[0] != "." and child.is_file(follow_symlinks=False):  # as nearly all are
                    if self.glob.accepts(states, step):
                        yield name, ListedFile(folder.root, (*folder.steps, step))
                    continue
                linked = is_link(child)
                is_folder = os.path.isdir(child.path) if linked else child.is_dir()
                inside = self.glob.enter(states, child.name) if is_folder else States()
                if not (inside if is_folder else self.glob.accepts(states, child.name)):
                    continue
                name += "/" if is_folder else ""
                steps = (
                    link_target(child.path, folder.root) if linked else (*folder.steps, child.name)
                )
                if child.name[0] == "." and not self._is_asked_for(child.name):
                    if is_folder or self._is_expected(name):
                        self.hidden.append(printable(name))
                elif steps is None:
                    if is_folder or self._is_expected(name, os.path.realpath(child.path)):
                        self.report(name, BAD_LINK)
                elif not is_folder:
                    if child.is_file():
                        yield name, ListedFile(folder.root, steps)
                    elif self._is_expected(name):
                        self.report(name, "it is not a regular file")
                elif not linked:
                    pending.append((name, ListedFile(folder.root, steps), inside))
                elif folder.steps[: len(steps)] != steps:  # a folder above is not below this one
                    pending.appendleft((name, ListedFile(folder.root, steps), inside))

    def report(self, name: str, cause: str) -> None:
        self.unreadable.append(UnreadableName(printable(name)).because(cause))

    def _children(self, prefix: str, folder: ListedFile) -> list[os.DirEntry[str]]:
        self.versions[folder.path] = current_version(folder.path)
        try:
            with os.scandir(folder.path) as entries:
                return sorted(entries, key=attrgetter("name"))
        except FileNotFoundError:  # it has just been removed
            return []
        except OSError as error:
            self.report(prefix or "./", error.strerror or type(error).__name__)
            return []

    def _is_asked_for(self, hidden: str) -> bool:
        return self.may_name_hidden and self.glob.names_hidden(hidden)

    def _is_expected(self, name: str, target: str = "") -> bool:
        """Whether the names alone say that the glob is after this file."""
        is_xml = kind_of(name) in _XML_BY_NAME or kind_of(target) in _XML_BY_NAME
        return self.glob.takes(kind_of(name)) and (is_xml or self.glob.has_extension)


def printable(name: str) -> str:
    """Bytes that are not in the system's encoding cannot be written in a message."""
    if name.isascii():
        return name
    return os.fsencode(name).decode(sys.getfilesystemencoding(), "backslashreplace")
