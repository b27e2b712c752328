"""A run, as any process but its owner sees it."""

import shutil
from pathlib import Path

from runner.errors import BadInput, EnvironmentFault
from runner.runs.control import discard
from runner.runs.events import Ended
from runner.runs.log import EVENTS, Totals, read_stored_result, read_task
from runner.runs.result import Result
from runner.runs.run import Run
from runner.runs.seal import seal
from runner.runs.shared import SharedFolder
from runner.runs.store import RESULT, hold_lock, is_alive


def read_result(folder: Path) -> Result:
    """The stored result, or the state so far of a live run. A run whose owner was killed is finished first."""
    try:
        if not is_alive(folder.name):
            discard(folder)
            if not (folder / RESULT).exists():
                _finish_for_owner(folder)
        elif not (folder / RESULT).exists():
            return _so_far(folder)
        return read_stored_result(folder)
    except (OSError, ValueError) as error:
        raise EnvironmentFault(f"Cannot read or finish the run in {folder} ({error}).") from error


def _so_far(folder: Path) -> Result:
    task = read_task(folder)
    changes = SharedFolder(folder, task.settings).changes()
    result = Totals.read(folder, task).result(folder)
    return result.model_copy(update={"files": changes.files, "incomplete_downloads": changes.downloads})


def _finish_for_owner(folder: Path) -> None:
    with hold_lock(folder) as lock:
        if (folder / RESULT).exists():
            return
        run = Run(folder, read_task(folder), lock)
        with (folder / EVENTS).open("rb+") as log:
            log.truncate(sum(len(line) for line in log if line.endswith(b"\n")))
        reason = f"Its process was killed; `hotdesk files {run.id} -o DIR` fetches what it had saved."
        # Looking at a run should not write to an output folder that was named days ago.
        run.conclude(run.totals.ended or Ended(time=run.totals.latest, status="error", reason=reason), output=None)


def refuse_if_alive(folder: Path) -> None:
    if is_alive(folder.name):
        raise BadInput(f"Run {folder.name} is still running; end it first with `hotdesk stop {folder.name}`.")


def remove_run(folder: Path) -> None:
    refuse_if_alive(folder)
    discard(folder)
    try:
        if not (folder / RESULT).exists() and (folder / "files").exists():
            # Locked or endlessly nested folders would defeat rmtree.
            seal(folder / "files")
        shutil.rmtree(folder)
    except OSError as error:
        raise EnvironmentFault(f"Cannot remove {folder} ({error.strerror}).") from error
