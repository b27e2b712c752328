"""Whether anything on the desktop is working, or waiting for a processor to work on."""

import os
import time
from contextlib import suppress

ignored: set[int] = set()
"""Processes whose work says nothing about the applications."""


def _others() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()} - {os.getpid()} - ignored  # noqa: PTH208


def cpu_seconds() -> float:
    """Processor time used so far by the live processes. It drops when one of them ends."""
    total = 0.0
    for pid in _others():
        with suppress(OSError):
            # The id of a process's CPU clock, as clock_getcpuclockid(3) makes it; /proc counts only in 10 ms ticks.
            total += time.clock_gettime(~pid << 3 | 2)
    return total


def any_runnable() -> bool:
    """A starved thread uses no processor time, yet has work to do; so has one that waits for a FUSE file system."""
    for pid in _others():
        with suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                if _start_of(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2][:1] in (b"R", b"D"):
                    return True
            if _start_of(f"/proc/{pid}/wchan") == b"request_wait_answer":
                return True
    return False


def _start_of(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 64)
    finally:
        os.close(descriptor)
