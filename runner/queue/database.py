"""The queue's own tables, which live beside those of DBOS, in SQLite or in Postgres."""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, ParamSpec, TypeVar

import sqlalchemy as sa

from runner.errors import BadInput, EnvironmentFault
from runner.home import home
from runner.queue.whereabouts import local_file, shared_url

FORMAT = "1"
_RETRY_SECONDS = 0.5
_SETUP_LOCK = 0x686F7464

P = ParamSpec("P")
T = TypeVar("T")
Record = sa.Row[Any]
RowStatus = Literal["held", "queued", "running", "succeeded", "failed", "error", "cancelled", "interrupted"]
"""A held row has no ticket: its batch is paused, or is learning its recipe."""
TO_DO = ("held", "queued")
UNFINISHED = (*TO_DO, "running")

_tables = sa.MetaData()
flags = sa.Table(
    "hotdesk_flags",
    _tables,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)
batches = sa.Table(
    "hotdesk_batches",
    _tables,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("plan", sa.JSON, nullable=False),
    sa.Column("queue", sa.Text, nullable=False),
    sa.Column("priority", sa.Integer, nullable=False),
    sa.Column("budget", sa.Double),
    sa.Column("paused", sa.Text),
    sa.Column("is_learning", sa.Boolean, nullable=False),
    sa.Column("learnt", sa.JSON),
    sa.Column("note", sa.Text),
)
rows = sa.Table(
    "hotdesk_rows",
    _tables,
    sa.Column("batch", sa.Text, primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("cells", sa.JSON, nullable=False),
    sa.Column("errand", sa.JSON, nullable=False),
    sa.Column("status", sa.Text, nullable=False, default="held"),
    sa.Column("ticket", sa.Integer, nullable=False, default=0),
    sa.Column("worker", sa.Text),
    sa.Column("run", sa.Text, index=True),
    sa.Column("has_acted", sa.Boolean, nullable=False, default=False),
    sa.Column("is_cancelled", sa.Boolean, nullable=False, default=False),
    sa.Column("is_stored", sa.Boolean, nullable=False, default=False),
    sa.Column("reason", sa.Text, nullable=False, default=""),
    sa.Column("answer", sa.JSON),
    sa.Column("done_by", sa.Text),
    sa.Column("cost", sa.Double),
    sa.Column("earlier_cost", sa.Double, nullable=False, default=0),
    sa.Column("seconds", sa.Double),
    sa.Index("hotdesk_rows_by_status", "status", "batch"),
)
workers = sa.Table(
    "hotdesk_workers",
    _tables,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("beat", sa.BigInteger, nullable=False),
)
requests = sa.Table(
    "hotdesk_requests",
    _tables,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("run", sa.Text, nullable=False),
    sa.Column("command", sa.Text, nullable=False),
    sa.Column("arguments", sa.JSON, nullable=False),
    sa.Column("reply", sa.JSON(none_as_null=True)),
)


class Unreachable(EnvironmentFault):
    """The database does not answer just now."""


def engine() -> sa.Engine:
    return _open(shared_url() or f"sqlite:///{local_file()}")


@contextmanager
def reading() -> Iterator[sa.Connection]:
    with _explained(), engine().connect() as db:
        yield db


@contextmanager
def writing() -> Iterator[sa.Connection]:
    """Writers take turns, on either database, so what one has read stays true until it commits."""
    with _explained(), engine().begin() as db:
        db.execute(flags.update().where(flags.c.name == "format").values(value=flags.c.value))
        yield db


async def patiently(call: Callable[P, T], *arguments: P.args, **named: P.kwargs) -> T:
    """Waits out a lost connection. The answer to a commit can be lost too, so `call` must be safe to repeat."""
    while True:
        try:
            return await asyncio.to_thread(call, *arguments, **named)
        except Unreachable:
            await asyncio.sleep(_RETRY_SECONDS)


def put(db: sa.Connection, table: sa.Table, key: str, **values: Any) -> None:
    (column,) = table.primary_key
    if not db.execute(table.update().where(column == key).values(values)).rowcount:
        db.execute(table.insert().values({column.name: key, **values}))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
        cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
        where = "HOTDESK_DATABASE_URL" if shared_url() else local_file()
        passes = not isinstance(error, sa.exc.DBAPIError) or error.connection_invalidated
        kind = Unreachable if passes or isinstance(error, sa.exc.OperationalError) else EnvironmentFault
        raise kind(f"The queue's database cannot be used ({cause}); check {where}.") from error


@cache
def _open(url: str) -> sa.Engine:
    opened = _postgres(url) if shared_url() else _sqlite()
    with opened.connect() as db:
        is_new = not sa.inspect(db).has_table(flags.name)
    if is_new:
        _set_up(opened)
    with opened.connect() as db:
        found = db.scalar(sa.select(flags.c.value).where(flags.c.name == "format"))
    if found != FORMAT:
        raise BadInput(f"The queue's database is of format {found}, and this Hotdesk reads format {FORMAT}; upgrade.")
    return opened


def _postgres(url: str) -> sa.Engine:
    try:
        address = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        address = None
    if not address or address.get_backend_name() not in ("postgres", "postgresql"):
        raise BadInput("HOTDESK_DATABASE_URL should look like postgresql://USER:PASSWORD@HOST/DATABASE.")
    # A machine that drops off the network must neither hang for long nor keep the writers' turn.
    limits = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "options": "-c idle_in_transaction_session_timeout=15s"}
    return sa.create_engine(address.set(drivername="postgresql+psycopg"), pool_pre_ping=True, connect_args=limits)


def _sqlite() -> sa.Engine:
    home().mkdir(0o700, parents=True, exist_ok=True)
    local_file().touch(0o600)
    address = sa.URL.create("sqlite", database=str(local_file()))
    opened = sa.create_engine(address, connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"})

    @sa.event.listens_for(opened, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys=ON")

    return opened


def _set_up(opened: sa.Engine) -> None:
    from dbos import DBOS

    from runner.runs.store import hold_lock

    home().mkdir(0o700, parents=True, exist_ok=True)
    with hold_lock(home()), opened.connect() as db:
        if not shared_url():
            db.exec_driver_sql("PRAGMA journal_mode=WAL")
        DBOS.migrate(opened.url.render_as_string(hide_password=False))
        if shared_url():
            db.execute(sa.select(sa.func.pg_advisory_xact_lock(_SETUP_LOCK)))
        else:
            db.exec_driver_sql("BEGIN IMMEDIATE")
        _tables.create_all(db)
        put(db, flags, "format", value=FORMAT)
        db.commit()
