"""Every command and the main actions, through each interface, at a usual size and at ten times that."""

import asyncio
import os
import secrets
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from runner.runs.log import read_stored_result, read_task
from runner.runs.report import write_report
from runner.runs.store import RESULT, TASK, find_run, read_json, runs_folder, write_json
from scripts.benchmarks.interfaces_clients import Cli, Desk, Mcp, Python, Web, hotdesk
from scripts.benchmarks.interfaces_table import LOADS, SCALES, Table
from tests.support.agent import desktop, finish, shell
from tests.support.driving import action, click, opened, typed
from tests.support.site import Site
from tests.support.vendor import Vendor
from tests.web.page import HOTDESK, served, soon

# The usual sizes.
STORED_RUNS = BATCH_ROWS = SHEET_ROWS = 100
CHARACTERS = 50
PAGE_ROWS = 30
FILES = 10
TURNS = 4
FIELDS = 2


async def interfaces(site: Site) -> None:
    table, turns = Table(), list[Any]()
    for table.scale in SCALES:
        with (
            tempfile.TemporaryDirectory() as scratch,
            Vendor(lambda _: turns.pop(0) if turns else [finish()], validate=False) as vendor,
            patch.dict(os.environ, vendor.env, HOTDESK_HOME=f"{scratch}/home", HOTDESK_EXPOSE=str(site.port)),
        ):
            os.environ |= {"HOTDESK_NETWORK": "none", "HOTDESK_MAX_STEPS": "1000"}
            (inputs := Path(scratch, "inputs")).mkdir()
            for number in range(FILES * table.scale):
                (inputs / f"{number}.txt").write_text(secrets.token_hex(10_000))
            # Whatever is done only once, such as building the image or making the queue, is done here.
            await Python().run(inputs)
            await hotdesk("submit", "Wait")
            _store_copies(find_run("last"), STORED_RUNS * table.scale)
            async with served() as page, Mcp.sharing(inputs.parent) as mcp:
                desks, web = (Python(), Cli(), mcp), Web(page)
                for load in LOADS:
                    with table.under(load):
                        for client in (*desks, web):
                            turns[:] = _turns(table.scale)
                            await table.time("run", client.name, partial(client.run, inputs), once=True)
                        await _looking_back(table, web, find_run("last"))
                        await _steering(table, web)
                        await _other_commands(table, inputs)
                        for desk in desks:
                            await table.time("desk start", desk.name, partial(desk.start, inputs), once=True)
                            await table.time("desk stop", desk.name, desk.stop, once=True)
                for desk in desks:
                    await _acting(table, desk, site, inputs)
    table.show()


def _turns(scale: int) -> list[Any]:
    clicks = [[desktop(click([100 + 20 * n, 300]))] for n in range(TURNS * scale - 2)]
    return [*clicks, [shell(f"seq {FILES * scale} | split --lines 1 - made-")]]


def _store_copies(run: Path, count: int) -> None:
    for number in range(count):
        (copy := run.with_name(f"{number:08x}")).mkdir()
        shutil.copy2(run / TASK, copy)
        write_json(copy / RESULT, read_json(run / RESULT) | {"id": copy.name, "dir": copy})


async def _looking_back(table: Table, web: Web, run: Path) -> None:
    task, result, route = read_task(run), read_stored_result(run), f"runs/{run.name}"
    await table.time("ls", "CLI", partial(hotdesk, "ls"))
    await table.time("ls", "page", partial(web.get, "runs"))
    for command in ("show", "audit", "recipe"):
        await table.time(command, "CLI", partial(hotdesk, command, run.name))
    await table.time("show", "page", partial(web.get, route))
    with tempfile.TemporaryDirectory() as out:
        await table.time("files", "CLI", lambda: hotdesk("files", run.name, "-o", tempfile.mkdtemp(dir=out)))
    # The page serves one file a request.
    await table.time("files", "page", partial(web.get, f"{route}/files/{result.files[0].path}"))
    await table.time("report", "Python", partial(asyncio.to_thread, write_report, task, result))
    copy = partial(asyncio.to_thread, shutil.copytree, run, runs_folder() / "ffffffff")
    await table.time("rm", "CLI", partial(hotdesk, "rm", "ffffffff"), before=copy)


async def _steering(table: Table, web: Web) -> None:
    """Of a run that waits for its model."""
    words = _words(table.scale)
    for name in ("CLI", "page"):
        with (
            Vendor(lambda _: [finish()], delay=3600, validate=False) as slow,
            subprocess.Popen([HOTDESK, "run", "Wait"], env=os.environ | slow.env, stdout=-3, stderr=-3) as owner,
        ):
            try:
                await soon(lambda: slow.requests)
                run_id = find_run("last").name
                for command, fields in {"say": {"text": words}, "pause": {}, "resume": {}, "stop": {}}.items():
                    by_cli = partial(hotdesk, command, run_id, *fields.values())
                    by_page = partial(web.post, f"runs/{run_id}/{command}", **fields)
                    await table.time(command, name, by_cli if name == "CLI" else by_page, once=command == "stop")
            finally:
                owner.terminate()


async def _other_commands(table: Table, inputs: Path) -> None:
    rows = inputs.with_name("rows.csv")
    rows.write_text("name,town\n" + "".join(f"item {n},town {n}\n" for n in range(BATCH_ROWS * table.scale)))
    # With no engine to reach, `clean` removes no image.
    await table.time("clean", "CLI", partial(hotdesk, "clean", DOCKER_HOST=f"unix://{inputs}/no-engine"))
    await table.time("doctor", "CLI", partial(hotdesk, "doctor"))
    await table.time("submit", "CLI", partial(hotdesk, "submit", "Wait", "-i", inputs))
    await table.time("batch --dry-run", "CLI", partial(hotdesk, "batch", rows, "--task", "Find {name}", "--dry-run"))


async def _acting(table: Table, desk: Desk, site: Site, inputs: Path) -> None:
    scale = table.scale
    fields = {f"Field {n}": f"value {n}" for n in range(FIELDS * scale)}
    form = "".join(f"<input size=6 aria-label='{name}'>" for name in fields)
    rows = "".join(f"<tr><td>Item {n}<td>{n * 7}<td><a href=#{n}>Open {n}</a>" for n in range(PAGE_ROWS * scale))
    page = f"<button>Count</button><textarea aria-label=Notes></textarea>{form}<table>{rows}</table>"
    cells = [[f"item {n}", *range(n, n + 8), f"=SUM(B{n + 1}:I{n + 1})"] for n in range(SHEET_ROWS * scale)]

    async def time(job: str, step: Any, before: Any = None) -> None:
        """Each step is made afresh."""
        await table.time(job, desk.name, lambda: desk.do(step()), before=before and (lambda: desk.do(before())))

    def fresh_page() -> dict[str, Any]:
        return opened(site.page(page))

    def saved() -> dict[str, Any]:
        return action("save_as", file=f"{secrets.token_hex(4)}.xlsx")

    await desk.start(inputs)
    try:
        # So that no figure holds the start of an application.
        await desk.do(opened("calc"), action("write_cells", rows=[[1]]), saved(), action("shell", command="true"))
        await desk.do(fresh_page())
        for load in LOADS:
            with table.under(load):
                await desk.do(action("focus_window", target="firefox"))
                await time("open", fresh_page)
                for name in ("screenshot", "snapshot", "read"):
                    await time(name, partial(action, name))
                await time("click", partial(click, "Count"))
                await time("type", partial(typed, _words(scale), target="Notes"), fresh_page)
                await time("fill", partial(action, "fill", fields=fields), fresh_page)
                await desk.do(action("focus_window", target="calc"))
                await time("write_cells", partial(action, "write_cells", rows=cells))
                await time("read a sheet", partial(action, "read"))
                await time("save_as", saved)
                await time("shell", partial(action, "shell", command="wc -c inputs/*"))
    finally:
        await desk.stop()


def _words(scale: int) -> str:
    return "word " * (CHARACTERS * scale // 5)
