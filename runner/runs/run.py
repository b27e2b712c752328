"""A run, as the one process that owns it sees it."""

import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, BinaryIO

from runner.errors import EnvironmentFault
from runner.runs.deliver import Delivery, check_output, deliver
from runner.runs.events import Ended, Event, Notice, Started
from runner.runs.expect import parse_glob, unmatched
from runner.runs.inputs import Inputs, survey
from runner.runs.log import EVENTS, Totals, read_stored_result
from runner.runs.result import Claimed, FileInfo, Result, Status
from runner.runs.screens import SCREENS, screen_path
from runner.runs.seal import seal
from runner.runs.shared import SharedFolder
from runner.runs.store import RESULT, TASK, encode, hold_lock, runs_folder, write_json
from runner.runs.task import Task


class Run:
    def __init__(self, folder: Path, task: Task, lock: BinaryIO) -> None:
        self.id = folder.name
        self.dir = folder
        self.task = task
        self.listeners: list[Callable[[Event], None]] = []
        self.totals = Totals.read(folder, task)
        self._shared = SharedFolder(folder, task.settings)
        self.files = self._shared.path
        self.probe = self.files / f".probe-{self.id}"
        """A container removes this to show that it has the shared folder."""
        self._lock = lock
        self._writing = threading.Lock()
        self._finishing = threading.Lock()
        self._result: Result | None = None
        self._screens = 0
        self._last_screen: tuple[bytes, str] | None = None

    @staticmethod
    def check(task: Task) -> Inputs:
        """Refuses a task whose files or globs cannot work."""
        for glob in task.expect:
            parse_glob(glob)
        if task.output:
            check_output(task.output.absolute())
        return survey([path.absolute() for path in task.inputs], task.settings)

    @classmethod
    def create(cls, task: Task, inputs: Inputs | None = None, *, is_blank: bool = False) -> "Run":
        """Makes the run's folder and copies the inputs in, or fails and leaves nothing. `inputs` is from `check`.

        A blank run has only the settings of `task`, and is not listed until `assign` has given it its own.
        """
        inputs = inputs or cls.check(task)
        try:
            with ExitStack() as undo:
                folder = _new_folder()
                undo.callback(shutil.rmtree, folder, ignore_errors=True)
                run = cls(folder, task, undo.enter_context(hold_lock(folder)))
                (folder / SCREENS).mkdir()
                run._shared.create()
                if is_blank:
                    run.emit(Started())
                else:
                    run.assign(task, inputs)
                undo.pop_all()
        except OSError as error:
            raise EnvironmentFault(
                f"Cannot store a run in {runs_folder()} ({error.strerror}); make room, or set HOTDESK_HOME elsewhere."
            ) from error
        return run

    def assign(self, task: Task, inputs: Inputs) -> None:
        """The run's time counts from here."""
        output = task.output and task.output.absolute()
        paths = tuple(path.absolute() for path in task.inputs)
        with self._writing:
            self.task = task.model_copy(update={"inputs": paths, "output": output})
            self.totals = Totals.read(self.dir, self.task)
        self.emit(Started())
        self._copy_in(inputs)
        write_json(self.dir / TASK, _without_credentials(self.task))

    @property
    def turns(self) -> int:
        return self.totals.turns

    @property
    def actions(self) -> int:
        return self.totals.actions

    @property
    def cost_usd(self) -> float | None:
        return self.totals.cost_usd

    def emit(self, event: Event) -> None:
        if self._append(event):
            self._tell(event)

    def _append(self, event: Event) -> bool:
        with self._writing:
            # A straggler, such as a connection that was still being made, must not follow the last line.
            if self.totals.ended:
                return False
            with (self.dir / EVENTS).open("ab") as log:
                log.write(encode(event.model_dump()))
            self.totals.add(event)
            return True

    def _tell(self, event: Event) -> None:
        for listener in tuple(self.listeners):
            listener(event)

    def save_screen(self, jpeg: bytes) -> str:
        """Returns the picture's path within the run's folder."""
        with self._writing:
            if not self._last_screen or self._last_screen[0] != jpeg:
                self._screens += 1
                path = screen_path(self.actions, self._screens)
                (self.dir / path).write_bytes(jpeg)
                self._last_screen = jpeg, path
            return self._last_screen[1]

    def changes(self) -> list[FileInfo]:
        return self._shared.changes().files

    def unfinished_downloads(self) -> list[str]:
        return self._shared.changes().downloads

    def measure(self) -> tuple[int, int]:
        return self._shared.measure()

    def excess(self) -> str | None:
        return self._shared.excess()

    def add_input(self, path: Path) -> str:
        """Returns the name it got in the shared folder: its own, unless that is taken."""
        inputs = survey([path], self.task.settings, used=self.measure())
        try:
            return self._copy_in(inputs)[0]
        except OSError as error:
            raise EnvironmentFault(f"Cannot copy {path} to the shared folder ({error.strerror}); try again.") from error

    def _copy_in(self, inputs: Inputs) -> list[str]:
        names = self._shared.copy_in(inputs)
        if inputs.left_out:
            first, *others = inputs.left_out
            what = f"{first} and {len(others)} more" if others else first
            self.emit(Notice(text=f"Left out of the inputs, as a link, special file or Hotdesk's own state: {what}"))
        return names

    def finish(self, status: Status, reason: str, answer: Any = None, claim: Claimed | None = None) -> Result:
        """Call once the container has ended. A second call returns the first one's result."""
        with self._finishing:
            if self._result:
                return self._result
            ended = Ended(status=status, reason=reason, answer=answer, claim=claim)
            try:
                with self._lock:
                    self._result = self.conclude(ended, self.task.output)
            except OSError as error:
                raise EnvironmentFault(
                    f"Cannot write the run's result ({error.strerror}); its files are in {self.files}."
                ) from error
        self._tell(self.totals.ended or ended)
        return self._result

    def conclude(self, ended: Ended, output: Path | None) -> Result:
        """The work of `finish`, which a reader also does for an owner that was killed."""
        from runner.runs.report import write_report  # Jinja2 would slow the start of every run.

        notes = seal(self.files)
        with suppress(OSError):
            self.probe.unlink()
        changes = self._shared.changes()
        if not changes.complete:
            notes.append(f"The shared folder is far past its limits, so only part of {self.files} is listed.")
        delivery = deliver(self.files, changes.files, output) if output else Delivery()
        notes += delivery.notes + ([delivery.failure] if delivery.failure else [])
        missing = unmatched(self.task.expect, [file.path for file in changes.files])
        # The watchdog looks only now and then, and a status should not depend on when.
        if ended.status == "succeeded" and (excess := self.excess()):
            ended = ended.model_copy(update={"status": "failed", "reason": excess})
        elif ended.status == "succeeded" and missing:
            reason = f"No new or changed file matches --expect {', '.join(missing)}."
            ended = ended.model_copy(update={"status": "failed", "reason": reason})
        elif ended.status == "succeeded" and delivery.failure:
            ended = ended.model_copy(update={"status": "error", "reason": delivery.failure})
        self._append(ended)
        about_files = {"files": changes.files, "delivered": delivery.paths, "incomplete_downloads": changes.downloads}
        result = self.totals.result(self.dir).model_copy(update=about_files | {"notes": notes})
        try:
            write_report(self.task, result)
        except OSError as error:
            result.notes.append(f"The report could not be written ({error.strerror}).")
        write_json(self.dir / RESULT, result.model_dump())
        return read_stored_result(self.dir)


def _new_folder() -> Path:
    runs_folder().mkdir(0o700, parents=True, exist_ok=True)
    while True:
        folder = runs_folder() / secrets.token_hex(4)
        with suppress(FileExistsError):
            folder.mkdir(0o700)
            return folder


def _without_credentials(task: Task) -> dict[str, Any]:
    stored = task.model_dump()
    for endpoint in (stored["settings"], *stored["settings"]["presets"].values()):
        if url := endpoint["base_url"]:
            endpoint["base_url"] = bare_address(url)
    return stored


def bare_address(url: str) -> str:
    """Without the parts that may hold a credential."""
    scheme, slashes, rest = url.partition("://") if "://" in url else ("", "", url)
    return scheme + slashes + rest.rpartition("@")[2].partition("?")[0].partition("#")[0]
