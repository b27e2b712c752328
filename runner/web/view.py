"""The live view's WebSocket, joined to the run's owner."""

import asyncio
from contextlib import suppress
from pathlib import Path

from starlette.websockets import WebSocket, WebSocketDisconnect

from runner.errors import HotdeskError
from runner.runs.control import open_duplex, request
from runner.web.rfb import Input, ViewerMessages

_CHUNK = 2**18


async def relay(socket: WebSocket, folder: Path, viewer: str) -> None:
    connection = await asyncio.to_thread(open_duplex, folder, "view", viewer=viewer)
    reader, writer = await asyncio.open_connection(sock=connection, limit=_CHUNK)

    async def to_browser() -> None:
        while data := await reader.read(_CHUNK):
            await socket.send_bytes(data)
        raise WebSocketDisconnect

    async def to_owner() -> None:
        messages = ViewerMessages()
        while True:
            for message in messages.feed(await socket.receive_bytes()):
                if isinstance(message, Input):
                    await asyncio.to_thread(request, folder, message.command, viewer=viewer, **message.arguments)
                else:
                    writer.write(message)
                    await writer.drain()

    try:
        await socket.accept()
        async with asyncio.TaskGroup() as group:
            group.create_task(to_browser())
            group.create_task(to_owner())
    except* (WebSocketDisconnect, HotdeskError, OSError, ValueError, KeyError, RuntimeError):
        # Either end has gone, or the viewer has sent what no viewer sends.
        pass
    finally:
        writer.close()
    with suppress(WebSocketDisconnect, RuntimeError):
        await socket.close()
