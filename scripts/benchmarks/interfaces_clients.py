"""The same requests, made through each interface. Any that fails raises."""

import asyncio
import json
import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

import runner
from tests.web.page import HOTDESK, Page

TASK = "Make the files"
Action = dict[str, Any]


async def hotdesk(*arguments: object, stdin: str = "", **env: str) -> str:
    command = [HOTDESK, *map(str, arguments)]
    done = await asyncio.to_thread(
        subprocess.run, command, input=stdin, env=os.environ | env, capture_output=True, text=True
    )
    assert not done.returncode, done.stderr or done.stdout
    return done.stdout.strip()


class Python:
    name = "Python"

    async def run(self, inputs: Path) -> None:
        result = await runner.run(TASK, input=inputs)
        assert result.status == "succeeded", result.reason

    async def start(self, inputs: Path) -> None:
        self._desktop = await runner.Desktop(input=inputs).__aenter__()

    async def do(self, *actions: Action) -> None:
        await self._desktop.do(*actions, check=True)

    async def stop(self) -> None:
        await self._desktop.__aexit__(None)


class Cli:
    name = "CLI"

    async def run(self, inputs: Path) -> None:
        await hotdesk("run", TASK, "-i", inputs)

    async def start(self, inputs: Path) -> None:
        self._id = await hotdesk("desk", "start", "-i", inputs)

    async def do(self, *actions: Action) -> None:
        await hotdesk("desk", "do", self._id, "-", stdin=json.dumps(actions))

    async def stop(self) -> None:
        await hotdesk("desk", "stop", self._id)


class Mcp:
    name = "MCP"

    def __init__(self, client: Client) -> None:
        self._client = client

    @classmethod
    @asynccontextmanager
    async def sharing(cls, folder: Path) -> AsyncIterator["Mcp"]:
        server = StdioServerParameters(command=str(HOTDESK), args=["mcp", "--share", str(folder)], env=dict(os.environ))
        async with Client(server) as client:
            yield cls(client)

    async def run(self, inputs: Path) -> None:
        await self._call("run_task", task=TASK, input=[inputs.name])

    async def start(self, inputs: Path) -> None:
        await self._call("start_desktop", input=[inputs.name])

    async def do(self, *actions: Action) -> None:
        await self._call("desktop", actions=actions)

    async def stop(self) -> None:
        await self._call("close_desktop")

    async def _call(self, tool: str, **arguments: object) -> None:
        answer = await self._client.call_tool(tool, arguments)
        assert not answer.is_error, answer.content[0]


class Web:
    name = "page"

    def __init__(self, page: Page) -> None:
        self.post, self._page = page.do, page

    async def get(self, path: str) -> None:
        (await self._page.get(path)).raise_for_status()

    async def run(self, inputs: Path) -> None:
        started = await self.post("runs", [(file.name, file.read_bytes()) for file in inputs.iterdir()], task=TASK)
        told: dict[str, Any] = {"offset": 0}
        while "ending" not in told:
            await asyncio.sleep(0.1)
            told = (await self._page.get(f"runs/{started['id']}", offset=told["offset"])).json()
        assert told["row"]["status"] == "succeeded", told["ending"]


Desk = Python | Cli | Mcp
