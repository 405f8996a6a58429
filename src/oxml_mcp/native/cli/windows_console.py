"""The Windows console, which shows escape codes as text until it is told to obey them."""

from __future__ import annotations

import sys

assert sys.platform == "win32"

import atexit  # noqa: E402
import ctypes  # noqa: E402
import msvcrt  # noqa: E402
from ctypes import wintypes  # noqa: E402

_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 0x4
_kernel32 = ctypes.WinDLL("kernel32")


def is_console(descriptor: int) -> bool:
    """Unlike `isatty`, this is false for NUL."""
    return _mode(descriptor) is not None


def enable_escape_codes(descriptor: int) -> bool:
    """Until this process ends. False for a console that cannot, as before Windows 10."""
    mode = _mode(descriptor)
    if mode is None:
        return False
    if mode & _ENABLE_VIRTUAL_TERMINAL_PROCESSING:
        return True
    handle = _handle(descriptor)
    atexit.register(_kernel32.SetConsoleMode, handle, mode)
    return bool(_kernel32.SetConsoleMode(handle, mode | _ENABLE_VIRTUAL_TERMINAL_PROCESSING))


def _mode(descriptor: int) -> int | None:
    mode = wintypes.DWORD()
    return mode.value if _kernel32.GetConsoleMode(_handle(descriptor), ctypes.byref(mode)) else None


def _handle(descriptor: int) -> wintypes.HANDLE:
    return wintypes.HANDLE(msvcrt.get_osfhandle(descriptor))
