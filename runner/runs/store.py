"""Where runs are kept, and whether their owners live. `ls` starts from here, so it imports nothing slow."""

import fcntl
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from runner.errors import BadInput
from runner.home import home

TASK = "task.json"
RESULT = "result.json"
REPORT = "report.html"
LOCK = "lock"
PLAYED = "recipe.toml"
MENDED = "mended.toml"


def runs_folder() -> Path:
    return home() / "runs"


def hold_lock(folder: Path) -> BinaryIO:
    """Marks the run as owned until the returned file is closed or the process ends."""
    lock = (folder / LOCK).open("ab")
    fcntl.flock(lock, fcntl.LOCK_EX)
    return lock


def is_alive(run_id: str) -> bool:
    return is_held(runs_folder() / run_id)


def is_held(folder: Path) -> bool:
    try:
        with (folder / LOCK).open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except (FileNotFoundError, NotADirectoryError):
        pass
    return False


def run_ids() -> list[str]:
    """Newest first. A folder becomes a run when its task is written, which is once its inputs are in."""
    started = {}
    with suppress(FileNotFoundError), os.scandir(runs_folder()) as folders:
        for folder in folders:
            with suppress(FileNotFoundError, NotADirectoryError):
                started[folder.name] = os.stat(f"{folder.path}/{TASK}").st_mtime_ns  # noqa: PTH116 (Path doubles the time)
    return sorted(started, key=started.__getitem__, reverse=True)


class UnknownRun(BadInput):
    """No run of this home has that name."""


def find_run(name: str) -> Path:
    """The folder of the run that an id, a unique prefix or `last` names."""
    ids = run_ids()
    if not ids:
        raise UnknownRun("There are no runs yet; start one with `hotdesk run`.")
    matches = ids[:1] if name == "last" else [each for each in ids if name and each.startswith(name.lower())]
    if not matches:
        raise UnknownRun(f"There is no run {name!r}; `hotdesk ls` lists them.")
    if len(matches) > 1:
        raise BadInput(
            f"{name!r} fits {len(matches)} runs, such as {matches[0]} and {matches[1]}; give more of the id."
        )
    return runs_folder() / matches[0]


def ended_before(timestamp: float) -> list[Path]:
    """Folders with no owner and no change since then, including any whose owner was killed while making it."""
    folders = runs_folder().glob("*/")
    return sorted(each for each in folders if each.stat().st_mtime < timestamp and not is_alive(each.name))


def read_json(path: str | Path) -> dict[str, Any]:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (as above)
        value: dict[str, Any] = json.loads(file.read())
    return value


def encode(value: Any, indent: int | None = None) -> bytes:
    """JSON that any reader takes, whatever a model sent: half a surrogate pair becomes `?`, and NaN becomes null."""
    finite = json.loads(json.dumps(value, default=str), parse_constant=lambda _: None)
    return json.dumps(finite, ensure_ascii=False, indent=indent).encode(errors="replace") + b"\n"


def write_json(path: Path, value: Any) -> None:
    """Readers see all of it or none of it."""
    draft = path.with_suffix(".draft")
    draft.write_bytes(encode(value, indent=2))
    draft.replace(path)
