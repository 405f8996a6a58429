"""Tells findings apart, and saves the first of each kind with its input made small."""

from __future__ import annotations

import hashlib
import json
import logging
import re
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fuzz.judge import judge
from tests.safety.canary import Forbidden, watching

_HANG_SECONDS = 3
_SHRINK_SECONDS = 4
# As look-aheads, so that the parts inside a part are found too.
_REMOVABLE = [
    re.compile(f"(?=({part}))", re.DOTALL)
    for part in (
        r"<([\w:]+)[^<>]*>.*?</\2>",
        "<[^<>]*>",
        r' [\w:]+="[^"]*"',
        "(?<=>)[^<>]+",
        r"\[[^\[\]]*\]",
    )
]


class Hang(BaseException):
    """Not an Exception, so that no handler in the engine can hide it."""


class Findings(logging.Handler):
    """Listens to the engine's log, which alone knows where an internal fault arose."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._fault = ""
        logging.getLogger("oxml_mcp").addHandler(self)
        signal.signal(signal.SIGVTALRM, _raise_hang)  # SIGALRM is libFuzzer's

    def emit(self, record: logging.LogRecord) -> None:
        self._fault = _origin(sys.exception())

    def try_call(self, call: dict[str, Any]) -> None:
        kind = self._kind(call)
        path = self._folder / f"{hashlib.sha256(kind.encode()).hexdigest()[:12]}.json"
        if kind and not path.exists():
            path.write_text(json.dumps({"finding": kind, **self._shrunk(call, kind)}) + "\n")
            print(f"FINDING {path}: {kind}", file=sys.stderr)

    def _kind(self, call: dict[str, Any]) -> str:
        """Empty if the call keeps every promise."""
        self._fault = ""
        # It repeats, since Python ignores an exception that is raised inside a `__del__`.
        signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS, 1)
        try:
            with watching():
                judge(call["tool"], call["arguments"])
        except AssertionError as error:
            promise = re.sub(r"""(?s)\d+|".*|'.*|`.*|<.*|\n.*""", "", ascii(str(error))[1:-1])
            return self._fault or f"{call['tool']}: {promise[:100]}"
        except (Hang, Forbidden, MemoryError, ValueError) as error:
            return _origin(error)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        return ""

    def _shrunk(self, call: dict[str, Any], kind: str) -> dict[str, Any]:
        deadline = time.process_time() + _SHRINK_SECONDS
        while True:
            for arguments in _smaller(call["arguments"]):
                if time.process_time() > deadline:
                    return call
                if self._kind(candidate := {**call, "arguments": arguments}) == kind:
                    call = candidate
                    break
            else:
                return call


def _raise_hang(*_: object) -> None:
    raise Hang


def _origin(error: BaseException | None) -> str:
    """The exception's type, and the innermost function of ours that it passed."""
    frames = traceback.extract_tb(error.__traceback__) if error else []
    ours = [frame for frame in frames if "/oxml_mcp/" in frame.filename] or frames
    module = ours[-1].filename.rpartition("/oxml_mcp/")[2]
    return f"{type(error).__name__} in {module}, {ours[-1].name}"


def _smaller(value: Any) -> Iterator[Any]:
    """Copies of `value` with one part gone, the boldest cuts first."""
    if isinstance(value, dict):
        for key in value:
            yield {other: member for other, member in value.items() if other != key}
        for key, member in value.items():
            yield from ({**value, key: smaller} for smaller in _smaller(member))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield value[:index] + value[index + 1 :]
            yield from (
                [*value[:index], smaller, *value[index + 1 :]] for smaller in _smaller(item)
            )
    elif isinstance(value, str):
        for part in _REMOVABLE:
            for match in part.finditer(value):
                yield value[: match.start(1)] + value[match.end(1) :]
