"""The kill switch: a flag that every owner watches, and that keeps new work from starting."""

from pathlib import Path

from runner.errors import Halted
from runner.home import home


def _flag() -> Path:
    return home() / "stopped"


def is_halted() -> bool:
    return _flag().exists()


def set_halted(halted: bool) -> None:
    if halted:
        home().mkdir(0o700, parents=True, exist_ok=True)
        _flag().touch()
    else:
        _flag().unlink(missing_ok=True)


def refuse_if_halted() -> None:
    if is_halted():
        raise Halted("Everything was stopped with `hotdesk stop`; `hotdesk go` allows new work.")
