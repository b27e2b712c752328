"""The kill switch, on this machine and on all that share its queue. What is slow is imported once the flag is set."""

from contextlib import suppress

from runner.errors import EnvironmentFault
from runner.runs.halt import set_halted


def stop_everything() -> None:
    set_halted(True)
    from runner.sandbox.sweep import kill_all

    # With no engine there is nothing to kill, and the flag still holds.
    with suppress(EnvironmentFault):
        kill_all()
    try:
        _tell_other_machines(True)
    except EnvironmentFault as error:
        raise EnvironmentFault(f"This machine is stopped, but the others were not told. {error}") from error


def allow_work() -> None:
    _tell_other_machines(False)
    set_halted(False)


def _tell_other_machines(halted: bool) -> None:
    from runner.queue.whereabouts import shared_url

    if shared_url():
        from runner.queue.signals import halt_everywhere

        halt_everywhere(halted)
