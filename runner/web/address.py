"""Where the page is served and what lets a browser in, as other processes of the same user can find out."""

import asyncio
import fcntl
import json
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from runner.errors import EnvironmentFault
from runner.home import home
from runner.web.detached import start_detached
from runner.wire.waiting import until

_START_SECONDS = 30
_ADVERT = "address.json"


@dataclass(frozen=True)
class Address:
    port: int
    token: str

    def link(self, run_id: str = "") -> str:
        return self._link(f"token={self.token}", run_id)

    def open_in_browser(self, run_id: str = "") -> None:
        """Other users can read a browser's command line, so it gets a ticket that is good once, and not the token."""
        ticket = secrets.token_hex(16)
        (_folder() / ticket).touch()
        # In a process of its own, because some browsers print, take over the terminal or return only when closed.
        opener = [sys.executable, "-P", "-m", "webbrowser", "-t", self._link(f"ticket={ticket}", run_id)]
        nothing = subprocess.DEVNULL
        subprocess.Popen(opener, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)

    def _link(self, key: str, run_id: str) -> str:
        return f"http://127.0.0.1:{self.port}/#{key}" + (f"&run={run_id}" if run_id else "")


def redeem(ticket: str) -> bool:
    with suppress(FileNotFoundError):
        if re.fullmatch("[0-9a-f]{32}", ticket):
            (_folder() / ticket).unlink()
            return True
    return False


@contextmanager
def advertised(address: Address) -> Iterator[None]:
    """The first page of a home is the one that `--watch` uses. Its lock shows that it is still served."""
    with open(_folder() / _ADVERT, "a", opener=lambda path, flags: os.open(path, flags, 0o600)) as advert:
        with suppress(BlockingIOError):
            fcntl.lockf(advert, fcntl.LOCK_EX | fcntl.LOCK_NB)
            advert.truncate(0)
            print(json.dumps(asdict(address)), file=advert, flush=True)
            for unused_ticket in _folder().glob("?" * 32):
                unused_ticket.unlink(missing_ok=True)
        yield


def find_or_start() -> Address:
    if not (address := _find()):
        start_detached("ui", "--no-open", "--until-idle")
        address = asyncio.run(until(_find, _START_SECONDS, every=0.05))
    if not address:
        raise EnvironmentFault("The page did not start; `hotdesk ui` says why.")
    return address


def _find() -> Address | None:
    with suppress(FileNotFoundError, ValueError), (_folder() / _ADVERT).open("r+") as advert:
        try:
            # A test that takes no lock, which could keep a starting page from getting it.
            os.lockf(advert.fileno(), os.F_TEST, 0)
        except (BlockingIOError, PermissionError):
            return Address(**json.load(advert))
    return None


def _folder() -> Path:
    home().mkdir(0o700, parents=True, exist_ok=True)
    (home() / "page").mkdir(0o700, exist_ok=True)
    return home() / "page"
