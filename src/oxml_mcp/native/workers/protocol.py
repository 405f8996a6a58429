"""What the server and a worker say to each other: pickles, each after its length.

The server sends `Settings` and the worker says `Ready`. Then, for each `Job`, the worker may ask
about handles and report its `Progress`, before it ends with `Done`, `Refused` or `OutOfMemory`.
"""

from __future__ import annotations

import pickle
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from oxml_mcp.native.workers.confinement import CallLimits

LENGTH = struct.Struct("<Q")


@dataclass
class Settings:
    limits: CallLimits
    has_documents: bool
    #: What `--documents` and `--include` list.
    paths: Sequence[Path] = ()
    include: Sequence[str] = ()
    #: How many other workers may take on batches of one call.
    helpers: int = 0


@dataclass
class Job:
    """A call of `function(*arguments, host=...)`."""

    function: Callable[..., Any]
    arguments: tuple[object, ...]
    #: The handles and listed names that it is about.
    documents: tuple[str, ...] = ()
    #: Whether its documents can be asked about again by name, so that their trees are worth more.
    keeps_trees: bool = False


@dataclass
class Saved:
    """Comes before a job, if files were saved since the worker's last: their names and paths."""

    paths: dict[str, str]


class Ready:
    pass


@dataclass
class Question:
    """A call of a method of the server's `ServerStore`, or of the job's `Sharing`."""

    method: str
    arguments: tuple[object, ...]


@dataclass
class Done:
    value: Any


@dataclass
class Refused:
    message: str


class OutOfMemory:
    pass


def frame(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body


def read_frame(stream: BinaryIO) -> Any:
    """Raises EOFError when the other side has gone."""
    header = stream.read(LENGTH.size)
    if len(header) == LENGTH.size:
        (length,) = LENGTH.unpack(header)
        if len(body := stream.read(length)) == length:
            return pickle.loads(body)
    raise EOFError
