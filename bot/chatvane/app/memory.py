"""Giving memory back after large jobs. Without this, each thread keeps the most that it ever used."""

import ctypes
import gc
import platform

# Other systems' allocators return freed memory by themselves.
_GLIBC = platform.libc_ver()[0] == "glibc"
_M_ARENA_MAX = -8


def share_between_threads() -> None:
    """Call before starting them: glibc would give each a heap of its own."""
    if _GLIBC:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def release() -> None:
    """Charts and contexts are cycles, which hold a window's messages until a full collection."""
    gc.collect()
    if _GLIBC:
        ctypes.CDLL(None).malloc_trim(0)
