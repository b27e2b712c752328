"""Reaching a queued task's run from any machine: its folder once it has ended, and its worker until then."""

import asyncio
import secrets
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from runner.errors import BadInput, EnvironmentFault, HotdeskError
from runner.queue import storage
from runner.queue.database import TO_DO, Record, patiently, reading, requests, writing
from runner.queue.lookup import run_here
from runner.settings import load_settings
from runner.wire.waiting import until

if TYPE_CHECKING:
    from runner.desktop.controls import Session

_ANSWER_SECONDS = 30
_RELAYED = ("status", "say", "decide", "pause", "resume", "stop")


def folder_of(row: Record) -> Path | None:
    """None while it runs on another machine."""
    if folder := run_here(row):
        return folder
    if row.is_stored:
        return storage.get_run(row.batch, row.run)
    if row.status == "running" and row.run:
        return None
    state = "queued" if row.status in TO_DO else "starting" if row.status == "running" else row.status
    raise BadInput(f"Task {row.batch}.{row.number} is {state}, and has no run to be had here. {row.reason}".strip())


def ask(row: Record, command: str, **arguments: Any) -> Any:
    """As `runs.control.request` does for a run of this home. `result` is a further command."""
    if paths := arguments.get("inputs"):
        arguments["inputs"] = [storage.put_input(row.batch, Path(path), load_settings()) for path in paths]
    request_id = secrets.token_hex(8)
    with writing() as db:
        db.execute(requests.insert().values(id=request_id, run=row.run, command=command, arguments=arguments))

    def answered() -> Any:
        with reading() as db:
            return db.scalar(sa.select(requests.c.reply).where(requests.c.id == request_id))

    try:
        reply = asyncio.run(until(answered, _ANSWER_SECONDS, every=0.05))
    finally:
        with writing() as db:
            db.execute(requests.delete().where(requests.c.id == request_id))
    if not reply:
        raise EnvironmentFault(f"The worker {row.worker} did not answer for run {row.run}; it may have ended.")
    if "error" in reply:
        raise BadInput(reply["error"])
    return reply["result"]


def take_requests(db: sa.Connection, run_ids: list[str]) -> list[Record]:
    """An empty reply marks one as taken, so that nothing is said twice."""
    open_ones = requests.update().where(requests.c.run.in_(run_ids), requests.c.reply.is_(None))
    return list(db.execute(open_ones.values(reply={}).returning(requests)))


async def answer(request: Record, batch: str, session: "Session") -> None:
    def send(reply: dict[str, Any]) -> None:
        with writing() as db:
            db.execute(requests.update().where(requests.c.id == request.id).values(reply=reply))

    try:
        await patiently(send, {"result": await _carry_out(request, batch, session)})
    except (HotdeskError, TypeError) as error:
        await patiently(send, {"error": str(error)})


async def _carry_out(request: Record, batch: str, session: "Session") -> Any:
    from runner.runs.reader import read_result

    if request.command == "result":
        return (await asyncio.to_thread(read_result, session.run.dir)).model_dump(mode="json")
    if request.command not in _RELAYED:
        raise BadInput(f"Run {session.run.id} does not take `{request.command}` from another machine.")
    arguments = dict(request.arguments)
    with tempfile.TemporaryDirectory(prefix="hotdesk-inputs-") as scratch:
        # Never a path of this machine's.
        if keys := arguments.get("inputs"):
            arguments["inputs"] = await asyncio.to_thread(storage.get_inputs, batch, keys, Path(scratch))
        return await session.commands[request.command](**arguments)
