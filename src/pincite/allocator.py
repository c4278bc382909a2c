"""Keeps a long-running process from growing."""

import ctypes
import platform

_M_MMAP_THRESHOLD = -3
_LARGE_BYTES = 512 * 1024


def return_large_blocks() -> None:
    """Have glibc give large blocks back to the system when they are freed.

    Left alone, it keeps them in per-thread arenas. Each index commit runs on new threads, so the
    process would grow by megabytes with every change.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
