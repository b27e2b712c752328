"""Working a queue: taking rows while there is room, and keeping in touch with the other workers."""

import asyncio
import contextvars
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

import sqlalchemy as sa

from runner.queue import TAKEOVER_SECONDS, claims, relay, signals, tickets
from runner.queue.attempt import Attempt
from runner.queue.database import TO_DO, Record, Unreachable, patiently, rows, writing
from runner.queue.roster import Roster, remove_unused_runs
from runner.queue.tickets import Ticket
from runner.queue.warm import Pool, Setup, WarmDesktop
from runner.runs.halt import is_halted
from runner.sandbox.engine import connect
from runner.sandbox.image import ensure_image
from runner.sandbox.sweep import remove_ownerless
from runner.settings import load_settings
from runner.wire.waiting import until

_BEAT_SECONDS = 0.25
_ROLL_CALL_SECONDS = 1.0
_PARTING_SECONDS = 60
_MB_PER_TASK = 1500
"""A desktop with Firefox, its share of the spares, and room to spare."""
_TASKS_PER_CORE = 2
"""A desktop spends most of its time waiting for the model."""
_MOST_TASKS = 16


class Worker:
    def __init__(
        self,
        queue: str,
        grants: Mapping[str, Any],
        tell: Callable[[str], None],
        *,
        jobs: int | None = None,
        only_for: str | None = None,
        takeover_seconds: float = TAKEOVER_SECONDS,
    ) -> None:
        """With `only_for`, a batch's id, it warms no more desktops than that batch has rows left."""
        self.jobs = jobs or 0
        self.attempts: dict[Ticket, Attempt] = {}
        self.on_settled: Callable[[Ticket], None] = lambda _: None
        self._queue, self._grants, self._tell, self._only_for = queue, grants, tell, only_for
        self._roster = Roster(takeover_seconds)
        self._pool = Pool()
        self._chores: set[asyncio.Task[None]] = set()
        self._change = asyncio.Event()
        self._rows_left = _MOST_TASKS
        self._is_closing = self._holds_ticket = self._is_cut_off = False

    @asynccontextmanager
    async def working(self) -> AsyncIterator["asyncio.Task[None]"]:
        """The task that it gives ends only with an error. On leaving, what is still running is cut off."""
        self._loop = asyncio.get_running_loop()
        await asyncio.to_thread(self._check_engine)
        # Starting and removing a container each block a thread.
        self._loop.set_default_executor(ThreadPoolExecutor(8 + 4 * self.jobs))
        await asyncio.to_thread(self._exchange, [], [])
        await self._roster.take_over_from_the_dead()
        if not self._only_for and not is_halted():
            self._pool.keep(Setup(load_settings(self._grants)), 1)
        await asyncio.to_thread(tickets.listen, self._queue, self._roster.id, self._on_ticket)
        in_touch = asyncio.create_task(self._keep_in_touch())
        try:
            yield in_touch
        finally:
            self.take_no_more()
            for attempt in self.attempts.values():
                attempt.cut_off("Its worker was stopped.")
            await asyncio.gather(self._pool.close(), until(lambda: not self._chores, _PARTING_SECONDS))
            in_touch.cancel()
            await asyncio.to_thread(self._roster.leave)

    def take_no_more(self) -> None:
        if not self._is_closing:
            self._is_closing = True
            self._spawn(asyncio.to_thread(tickets.stop_listening))
            self._change.set()

    def _check_engine(self) -> None:
        with closing(connect()) as engine:
            ensure_image(engine, self._tell)
            remove_ownerless(engine)
            machine = {} if self.jobs else engine.info()
        remove_unused_runs()
        if machine:
            fitting = machine["MemTotal"] // 2**20 // _MB_PER_TASK - 1
            self.jobs = max(1, min(fitting, machine["NCPU"] * _TASKS_PER_CORE, _MOST_TASKS))

    def _on_ticket(self, ticket: Ticket) -> None:
        # In an empty context, or DBOS would take all that follows for a part of the ticket's workflow.
        contextvars.Context().run(asyncio.run_coroutine_threadsafe, self._take(ticket), self._loop).result()

    async def _take(self, ticket: Ticket) -> None:
        self._holds_ticket = True
        await self._room()
        if self._is_closing:
            await patiently(claims.decline, ticket)
        elif ticket not in self.attempts and (claim := await patiently(claims.claim, ticket, self._roster.id)):
            attempt = self.attempts[ticket] = Attempt(claim, self._grants, self._desktop_for)
            self._rows_left -= 1
            if self._is_closing:
                attempt.cut_off("Its worker was stopped.")
            self._spawn(self._see_through(attempt))
        await self._room()
        self._holds_ticket = False
        self._spawn(self._ask_for_next())

    async def _room(self) -> None:
        while not self._is_closing and (len(self.attempts) >= self.jobs or is_halted()):
            self._change.clear()
            await self._change.wait()

    async def _ask_for_next(self) -> None:
        """DBOS has room only once it has recorded the last ticket's end, and does not say when that is."""

        def has_next() -> bool:
            if not (is_answered := self._holds_ticket or self._is_closing):
                tickets.ask_for_next(self._queue)
            return is_answered

        await until(has_next, 0.05, every=0.004)

    async def _see_through(self, attempt: Attempt) -> None:
        try:
            await attempt.make()
        finally:
            del self.attempts[attempt.ticket]
            self._change.set()
        self.on_settled(attempt.ticket)

    def _desktop_for(self, setup: Setup) -> WarmDesktop:
        desktop = self._pool.take(setup)
        self._pool.keep(setup, min((self.jobs + 1) // 2, self._rows_left if self._only_for else self.jobs))
        return desktop

    def _spawn(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)

    async def _keep_in_touch(self) -> None:
        roll_call, called = None, time.monotonic()
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            try:
                await self._beat()
            except Unreachable as error:
                self._roster.start_over()
                if not self._is_cut_off:
                    self._tell(f"{error} Waiting for it.")
                self._is_cut_off = True
                continue
            self._is_cut_off = False
            self._change.set()
            # Apart from the beat, which must not wait for an upload.
            if time.monotonic() - called > _ROLL_CALL_SECONDS and (not roll_call or roll_call.done()):
                if roll_call:
                    with suppress(Unreachable):
                        roll_call.result()
                roll_call, called = asyncio.create_task(self._roster.take_over_from_the_dead()), time.monotonic()

    async def _beat(self) -> None:
        attempts = list(self.attempts.values())
        running = {each.session.run.id: (each.ticket.batch, each.session) for each in attempts if each.session}
        reasons, requests = await asyncio.to_thread(self._exchange, [each.state() for each in attempts], list(running))
        for attempt, reason in zip(attempts, reasons, strict=True):
            if reason:
                attempt.cut_off(reason)
        for request in requests:
            self._spawn(relay.answer(request, *running[request.run]))

    def _exchange(self, states: list[claims.State], run_ids: list[str]) -> tuple[list[str | None], list[Record]]:
        with writing() as db:
            self._roster.beat(db)
            signals.heed_kill_switch(db)
            signals.share_rate_limits(db)
            if self._only_for:
                to_do = sa.select(rows.c.number).where(rows.c.batch == self._only_for, rows.c.status.in_(TO_DO))
                self._rows_left = len(db.execute(to_do.limit(2 * self.jobs + _MOST_TASKS)).all())
            return [claims.reason_to_stop(db, state) for state in states], relay.take_requests(db, run_ids)
