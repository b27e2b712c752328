"""One x11vnc for each viewer, on a socket pair: nothing listens, so nothing on the desktop can connect to it."""

import asyncio
import socket
from contextlib import suppress
from pathlib import Path

from runner.guest import processes

_COMMAND = (
    *("nice", "x11vnc", "-inetd", "-quiet", "-norc", "-nopw", "-nolookup", "-noremote", "-nocmds"),
    # It only ever looks: a person's input comes through `vnc_input`, so the keyboard's mapping is left alone.
    *("-viewonly", "-nosel", "-nobell", "-repeat", "-nomodtweak", "-noadd_keysyms", "-nodpms"),
    # Guesses about scrolling and moving windows, which cost processor time and grab the X server.
    *("-noxrecord", "-nowireframe", "-noscrollcopyrect"),
    *("-wait", "30", "-defer", "5", "-nonap", "-sb", "0"),
)


class Viewers:
    def __init__(self) -> None:
        self._servers: dict[int, asyncio.Task[int]] = {}

    async def dial(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """The server ends by itself when this connection does."""
        near, far = socket.socketpair()
        with far:
            server = await asyncio.create_subprocess_exec(
                *_COMMAND, stdin=far.fileno(), stdout=far.fileno(), stderr=asyncio.subprocess.DEVNULL
            )
        self._servers[server.pid] = ended = asyncio.create_task(server.wait())
        ended.add_done_callback(lambda _: self._forget(server.pid))
        # The X server works for the viewer too; what it does for applications still shows as damage.
        processes.ignored |= {server.pid, *_x_servers()}
        return await asyncio.open_connection(sock=near)

    def _forget(self, pid: int) -> None:
        del self._servers[pid]
        processes.ignored.discard(pid)
        if not self._servers:
            processes.ignored.clear()


def _x_servers() -> list[int]:
    found = []
    for name in Path("/proc").glob("[0-9]*/comm"):
        with suppress(OSError):
            if name.read_bytes() == b"Xvfb\n":
                found.append(int(name.parent.name))
    return found
