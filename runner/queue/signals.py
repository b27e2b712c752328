"""What all the workers of a queue heed together: the kill switch, and providers' rate limits."""

import sqlalchemy as sa

from runner.home import home
from runner.queue.database import flags, put, reading, writing
from runner.runs.halt import refuse_if_halted, set_halted

_HALTED = "halted"
_LIMIT = "limit:"


def halt_everywhere(halted: bool) -> None:
    with writing() as db:
        put(db, flags, _HALTED, value="yes" * halted)
        heed_kill_switch(db)


def catch_up() -> None:
    with reading() as db:
        heed_kill_switch(db)


def refuse_if_halted_anywhere() -> None:
    catch_up()
    refuse_if_halted()


def heed_kill_switch(db: sa.Connection) -> None:
    """Lifts only a stop that came from the queue, and not one that was given on this machine alone."""
    mark = home() / "stopped-by-queue"
    if db.scalar(sa.select(flags.c.value).where(flags.c.name == _HALTED)):
        set_halted(True)
        mark.touch()
    elif mark.exists():
        set_halted(False)
        mark.unlink(missing_ok=True)


def share_rate_limits(db: sa.Connection) -> None:
    from runner.models.transport import limited_until, note_limit

    found = db.execute(flags.select().where(flags.c.name.startswith(_LIMIT)))
    shared = {name.removeprefix(_LIMIT): float(until) for name, until in found}
    for host, until in shared.items():
        note_limit(host, until)
    for host, until in list(limited_until.items()):
        if until > shared.get(host, 0):
            put(db, flags, _LIMIT + host, value=repr(until))
