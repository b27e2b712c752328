"""The MCP server: a desktop for another agent to drive, and the built-in agent to hand whole tasks to.

The caller gets what the flags granted at launch and can widen none of it.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import CallToolResult, TextContent
from pydantic import WithJsonSchema

from runner.agent.start import run_agent
from runner.desktop.desk import Desk
from runner.desktop.manual import batch_schema, manual
from runner.desktop.session import Observer
from runner.errors import BadInput, DesktopDied, HotdeskError
from runner.runs.options import build_task, inside, merged
from runner.runs.result import Result


class _Served:
    def __init__(self, flags: Mapping[str, Any], share: Path | None) -> None:
        self._flags = flags
        self._share = share
        self._desk: Desk | None = None
        self._turn = asyncio.Lock()

    async def start_desktop(self, input: list[str] | None = None) -> str:
        """Starts a fresh desktop with these files in /shared. Needed only to hand in files."""
        with _explaining():
            async with self._turn:
                if self._desk:
                    raise BadInput("A desktop is running already; call close_desktop first.")
                await self._start(input or [])
        return "The desktop is ready."

    async def act(self, actions: list[Any]) -> CallToolResult:
        with _explaining():
            async with self._turn:
                try:
                    seen = await (self._desk or await self._start([])).do(actions)
                except DesktopDied as death:
                    self._desk = None
                    raise DesktopDied(f"{death} The next call starts a fresh one.") from death
        pictures = dict.fromkeys([*seen.pictures, seen.screenshot])
        images = [Image(data=path.read_bytes(), format="jpeg").to_image_content() for path in pictures]
        return CallToolResult(content=[TextContent(type="text", text=seen.text), *images], is_error=not seen.ok)

    async def close_desktop(self) -> str:
        """Ends the desktop, and lists the new and changed files with where they now are."""
        async with self._turn:
            desk, self._desk = self._desk, None
            if not desk:
                return "No desktop is running."
            desk.close()
            return _summary(await desk.ended())

    async def run_task(
        self,
        task: str,
        input: list[str] | None = None,
        open: list[str] | None = None,
        expect: list[str] | None = None,
        answer_schema: dict[str, Any] | None = None,
    ) -> CallToolResult:
        """Has Hotdesk's own agent do a whole task on a desktop of its own, and returns its answer and files.
        `input` are files to hand in, `open` is what to have open at the start, and `expect` are globs of files that
        must come back."""
        with _explaining():
            asked = {"task": task, "input": self._paths(input or []), "open": open or [], "expect": expect or []}
            options = merged(self._flags, asked | ({"schema": answer_schema} if answer_schema else {}))
            built = build_task("run", options)
            # The words are the caller's and not the user's, so a host that they name is not thereby allowed.
            result = await run_agent(built.model_copy(update={"is_users_words": False}), Observer())
        return CallToolResult(
            content=[TextContent(type="text", text=_summary(result))], is_error=result.status != "succeeded"
        )

    async def _start(self, names: list[str]) -> Desk:
        desk = Desk(is_for_model=True)
        await desk.start(build_task("desk", merged(self._flags, {"input": self._paths(names)})), Observer())
        self._desk = desk
        return desk

    def _paths(self, names: list[str]) -> list[Path]:
        if names and not self._share:
            raise BadInput("No folder is shared; the user must start the server with `hotdesk mcp --share DIR`.")
        return [inside(self._share.absolute(), name, "The call") for name in names if self._share]


def build_server(flags: Mapping[str, Any], share: Path | None) -> MCPServer[None]:
    settings = build_task("desk", flags).settings
    served = _Served(flags, share)

    @asynccontextmanager
    async def lifespan(_: MCPServer[None]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await asyncio.shield(served.close_desktop())

    async def desktop(
        actions: Annotated[list[Any], WithJsonSchema(batch_schema(settings)["properties"]["actions"])],
    ) -> CallToolResult:
        return await served.act(actions)

    introduction = (
        "A disposable Linux desktop with Firefox and LibreOffice; files are in /shared. It starts on first use. "
    )
    server = MCPServer("hotdesk", lifespan=lifespan, log_level="WARNING")
    server.tool(description=introduction + manual(settings), structured_output=False)(desktop)
    for tool in (served.start_desktop, served.close_desktop, served.run_task):
        server.tool(structured_output=False)(tool)
    return server


@contextmanager
def _explaining() -> Iterator[None]:
    """The SDK hides the message of any other exception."""
    try:
        yield
    except HotdeskError as error:
        raise ToolError(str(error)) from error


def _summary(result: Result) -> str:
    files = [str(result.delivered.get(file.path) or result.dir / "files" / file.path) for file in result.files]
    told = result.model_dump(
        mode="json", include={"id", "status", "reason", "answer", "refused_hosts", "turns", "cost_usd"}
    )
    return json.dumps(told | {"files": files}, ensure_ascii=False)
