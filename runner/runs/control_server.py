"""The owner's end of the control socket."""

import asyncio
import json
import secrets
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.errors import BadInput, HotdeskError
from runner.runs.control import LINK, MAX_REQUEST, discard
from runner.wire.nesting import parse_shallow

Command = Callable[..., Awaitable[Any]]


@dataclass(frozen=True)
class Duplex:
    """A command's result that keeps the connection, to carry bytes both ways after the reply."""

    carry: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]


async def _asked(reader: asyncio.StreamReader, commands: Mapping[str, Command], run_id: str) -> Awaitable[Any]:
    """The work that a request asks for, not yet begun."""
    try:
        name, arguments = parse_shallow(await reader.readline())
        if name not in commands:
            raise BadInput(f"Run {run_id} does not take `{name}`.")
        return commands[name](**arguments)
    except (ValueError, TypeError) as error:
        raise BadInput(f"Run {run_id} cannot read the request: {error}.") from error


@asynccontextmanager
async def serve_control(folder: Path, commands: Mapping[str, Command]) -> AsyncIterator[None]:
    """`commands` may grow while it serves."""
    answering: set[asyncio.Task[Any]] = set()

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if task := asyncio.current_task():
            answering.add(task)
            task.add_done_callback(answering.discard)
        with suppress(OSError, ValueError):
            try:
                result = await (await _asked(reader, commands, folder.name))
                reply = {"result": None if isinstance(result, Duplex) else result}
            except HotdeskError as error:
                result, reply = None, {"error": str(error), "kind": type(error).__name__}
            writer.write(json.dumps(reply).encode() + b"\n")
            await (result.carry(reader, writer) if isinstance(result, Duplex) else writer.drain())
        writer.close()

    address = Path(tempfile.gettempdir(), f"hotdesk-{secrets.token_urlsafe(6)}", "socket")
    # The link is made first and removed last, so that whatever a killed owner leaves can be found.
    (folder / LINK).symlink_to(address)
    try:
        address.parent.mkdir(0o700)
        server = await asyncio.start_unix_server(answer, address, limit=MAX_REQUEST)
        try:
            yield
        finally:
            server.close()
            # Whoever asked for the end is waiting for the result.
            if answering:
                await asyncio.wait(answering, timeout=2)
    finally:
        discard(folder)
