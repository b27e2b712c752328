"""The guest's end of the channel, on standard input and output."""

import asyncio
import os
import select
import threading
from collections.abc import Mapping

from runner.wire.channel import Channel, Dialer, Handler


async def open_channel(handlers: Mapping[str, Handler], dial: Dialer | None = None) -> Channel:
    # Libraries print warnings, and children inherit descriptors 0 and 1, so the channel moves elsewhere.
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_exit_with_the_host, args=[incoming], daemon=True).start()

    loop = asyncio.get_running_loop()
    reader = asyncio.StreamReader(limit=2**20)
    await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(incoming, "rb"))
    transport, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), os.fdopen(outgoing, "wb")
    )
    writer = asyncio.StreamWriter(transport, protocol, None, loop)
    return Channel(reader, writer, is_host=False, handlers=handlers, dial=dial)


def _exit_with_the_host(descriptor: int) -> None:
    """A thread of its own, so that the container ends even when the event loop is stuck."""
    hangup = select.poll()
    hangup.register(descriptor, select.POLLHUP)
    hangup.poll()
    os._exit(0)
