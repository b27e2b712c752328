"""The DBOS queue. A ticket is a workflow that hands one row to one worker, in order of priority.

DBOS keeps one `worker_concurrency` for all of a queue's workers, and machines differ. So it is 1, and a ticket's
workflow lasts until its worker has room for another row. What became of the row is in the queue's own tables, which
is why DBOS may safely deliver a ticket twice.
"""

from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import NamedTuple, NoReturn

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from dbos._serialization import DefaultSerializer

from runner.queue import MOST_PRIORITY
from runner.queue.database import FORMAT, Record, engine, reading

COMMON_QUEUE = "hotdesk"
_APPLICATION = "hotdesk"
_WORKFLOW = "take_row"
_POLL_SECONDS = 0.1


class Ticket(NamedTuple):
    batch: str
    number: int
    serial: int
    """Only a row's latest ticket is good."""


def issue(db: sa.Connection, batch: Record, tickets: Iterable[Ticket]) -> None:
    """Part of the caller's transaction, so that no row is ever queued without a ticket."""
    for ticket in tickets:
        options = EnqueueOptions(
            workflow_name=_WORKFLOW,
            queue_name=batch.queue,
            workflow_id=f"{ticket.batch}.{ticket.number}.{ticket.serial}",
            app_version=FORMAT,
            # DBOS takes the lowest first.
            priority=MOST_PRIORITY + 1 - batch.priority,
        )
        _client().enqueue_in_transaction(db, options, *ticket)


def listen(queue: str, worker: str, on_ticket: Callable[[Ticket], None]) -> None:
    """`on_ticket` is called in another thread, and not again until it has returned."""

    @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=None)
    def take_row(batch: str, number: int, serial: int) -> None:
        on_ticket(Ticket(batch, number, serial))

    with reading():
        _client().register_queue(
            queue, worker_concurrency=1, polling_interval_sec=_POLL_SECONDS, on_conflict="always_update"
        )
        DBOS(
            config={
                "name": _APPLICATION,
                "system_database_url": engine().url.render_as_string(),
                "system_database_engine": engine(),
                "executor_id": worker,
                "application_version": FORMAT,
                "serializer": DBOSPortableJSONSerializer(),
                "use_listen_notify": False,
                "notification_listener_polling_interval_sec": _POLL_SECONDS,
                # The worker says in its own words when the database is away.
                "log_level": "CRITICAL",
            }
        )
        DBOS.listen_queues([queue])
        DBOS.launch()


def ask_for_next(queue: str) -> None:
    DBOS.wake_queue(queue)


def stop_listening() -> None:
    DBOS.destroy(destroy_registry=True)


def reclaim(living: Callable[[], Collection[str]]) -> None:
    """Puts back the tickets that dead workers held. DBOS would keep them for a worker of the same id."""
    with reading():
        held = _client().list_workflows(status="PENDING", load_input=False, load_output=False)
        alive = living()
        for ticket in held:
            if ticket.executor_id not in alive:
                _client().resume_workflows([ticket.workflow_id], queue_name=ticket.queue_name)


def discard(batch_id: str) -> None:
    with reading():
        found = _client().list_workflows(workflow_id_prefix=f"{batch_id}.", load_input=False, load_output=False)
        for start in range(0, len(found), 1000):
            _client().delete_workflows([ticket.workflow_id for ticket in found[start : start + 1000]])


def _client() -> DBOSClient:
    return _client_of(engine())


@cache
def _client_of(database: sa.Engine) -> DBOSClient:
    return DBOSClient(
        system_database_engine=database,
        serializer=DBOSPortableJSONSerializer(),
        application_name=_APPLICATION,
        retry_connection_errors=False,
        lazy=True,
    )


def _refuse_pickle(*_: object) -> NoReturn:
    raise ValueError("The queue holds only JSON.")


# Whatever serializer it is given, DBOS unpickles a row that says it is a pickle, which would run the row's code.
DefaultSerializer.deserialize = _refuse_pickle  # type: ignore[assignment,method-assign]
