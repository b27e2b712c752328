"""Firefox's requests, as `firefox.js` reports them: which are worth waiting for, and which have failed."""

import asyncio
import json
import os
import time
from collections import deque
from typing import NamedTuple

PIPE = "/tmp/firefox-requests"
PAGE_SECONDS = 15.0
PART_SECONDS = 3.0
"""Anything but a page that takes longer may be a long poll, a stream or a download."""


class _Request(NamedTuple):
    endpoint: str
    deadline: float


class Traffic:
    def __init__(self) -> None:
        os.mkfifo(PIPE)
        # Held open for writing too, so that it never reads as ended between two Firefoxes.
        self._pipe = os.open(PIPE, os.O_RDWR | os.O_NONBLOCK)
        self._partial = b""
        self._pending: dict[int, _Request] = {}
        self._endless: deque[str] = deque(maxlen=50)
        self._failures: deque[str] = deque(maxlen=20)
        asyncio.get_running_loop().add_reader(self._pipe, self._read)

    def is_waiting(self) -> bool:
        now = time.monotonic()
        for key, request in list(self._pending.items()):
            if now > request.deadline:
                self._endless.append(request.endpoint)
                del self._pending[key]
        return bool(self._pending)

    def take_failures(self) -> list[str]:
        failures = list(dict.fromkeys(self._failures))
        self._failures.clear()
        return failures

    def _read(self) -> None:
        *lines, self._partial = (self._partial + os.read(self._pipe, 2**16)).split(b"\n")
        for report in map(json.loads, lines):
            if "url" in report:
                self._begin(report["id"], report["url"], report["page"])
            else:
                self._pending.pop(report["id"], None)
                if report["failure"]:
                    self._failures.append(report["failure"])

    def _begin(self, key: int, url: str, is_page: bool) -> None:
        endpoint = url.partition("?")[0]
        if is_page or endpoint not in self._endless:
            self._pending[key] = _Request(endpoint, time.monotonic() + (PAGE_SECONDS if is_page else PART_SECONDS))
