import asyncio
import os
from pathlib import Path

from runner.guest.desktop import Desktop
from runner.guest.proxy import Proxy
from runner.guest.serve import open_channel
from runner.guest.vnc import Viewers
from runner.guest.vnc_input import RemoteInput
from runner.wire.channel import Handler


async def main() -> None:
    handlers: dict[str, Handler] = {}
    desktop = asyncio.create_task(Desktop.start())

    async def start(probe: str, exposed: list[int], hidden: list[str]) -> bool:
        """False if the file that the host left in the shared folder is not there, or cannot be removed."""
        try:
            Path("/shared", probe).unlink()
        except OSError:
            return False
        await Proxy(channel).listen(exposed)
        (await desktop).windows.hidden_apps += hidden
        handlers.update((await desktop).handlers())
        handlers.update(RemoteInput((await desktop).keyboard, (await desktop).pointer).handlers())
        await (await desktop).settler.settle(quiet=0.02, limit=1)
        return True

    handlers["start"] = start
    channel = await open_channel(handlers, Viewers().dial)
    await channel.run()
    os._exit(0)


asyncio.run(main())
