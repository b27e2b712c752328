"""The private socket on which a run's owner takes requests from other processes: a line of JSON each way."""

import json
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any

from runner.errors import ActionFailed, BadInput, DesktopDied, EnvironmentFault, HotdeskError

LINK = "control"
"""In the run's folder, a link to the socket, whose own path must be shorter than a folder's may be."""
MAX_REQUEST = 16 * 2**20
_ERRORS = {kind.__name__: kind for kind in (BadInput, ActionFailed, DesktopDied, EnvironmentFault)}


def request(folder: Path, command: str, **arguments: Any) -> Any:
    with socket.socket(socket.AF_UNIX) as connection:
        return _exchange(connection, folder, command, arguments, buffering=-1)


def open_duplex(folder: Path, command: str, **arguments: Any) -> socket.socket:
    """For a command that goes on to carry bytes both ways."""
    connection = socket.socket(socket.AF_UNIX)
    try:
        # Unbuffered, so that nothing after the reply is read with it.
        _exchange(connection, folder, command, arguments, buffering=0)
    except BaseException:
        connection.close()
        raise
    return connection


def _exchange(connection: socket.socket, folder: Path, command: str, arguments: Any, buffering: int) -> Any:
    line = json.dumps([command, arguments]).encode() + b"\n"
    if len(line) > MAX_REQUEST:
        raise BadInput(f"A request may hold {MAX_REQUEST // 2**20} MB at most.")
    try:
        connection.connect(str((folder / LINK).readlink()))
    except OSError as error:
        raise BadInput(f"Run {folder.name} has ended; `hotdesk show {folder.name}` says how.") from error
    try:
        connection.sendall(line)
        with connection.makefile("rb", buffering) as replies:
            reply = json.loads(replies.readline())
    except (OSError, ValueError) as error:
        raise DesktopDied(f"Run {folder.name} ended before it answered.") from error
    if "error" in reply:
        raise _ERRORS.get(reply["kind"], HotdeskError)(reply["error"])
    return reply["result"]


def discard(folder: Path) -> None:
    with suppress(OSError):
        address = (folder / LINK).readlink()
        with suppress(OSError):
            address.unlink(missing_ok=True)
            address.parent.rmdir()
        (folder / LINK).unlink()
