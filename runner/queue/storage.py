"""The folder or bucket through which inputs and finished runs cross machines, each as one zip file."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from runner.errors import BadInput, EnvironmentFault, HotdeskError
from runner.runs.inputs import survey
from runner.runs.result import Result
from runner.runs.store import LOCK, RESULT, read_json, runs_folder, write_json
from runner.settings import Settings, load_settings


def check_storage() -> None:
    """That it can be written to."""
    with _storage() as (files, root):
        files.makedirs(root, exist_ok=True)
        files.pipe_file(f"{root}/format", b"1\n")


def put_input(batch: str, path: Path, settings: Settings) -> str:
    """Returns its key."""
    key = hashlib.sha256(bytes(path)).hexdigest()[:32]
    _put(batch, key, ((item.source, "/".join(item.parts)) for item in survey([path], settings).items))
    return key


def get_inputs(batch: str, keys: Iterable[str], folder: Path) -> list[Path]:
    return [path for key in keys for path in _get(batch, key, folder).iterdir()]


def put_run(batch: str, result: Result) -> None:
    """The run has been sealed, so its folder holds no links. Inputs that did not change stay behind."""
    record = [path for path in (*result.dir.glob("*"), *result.dir.glob("screens/*")) if path.is_file()]
    paths = [path for path in record if path.name != LOCK] + [result.dir / "files" / it.path for it in result.files]
    _put(batch, result.id, ((path, str(path.relative_to(result.dir))) for path in paths))


def get_run(batch: str, run_id: str) -> Path:
    """Makes it a run of this home."""
    runs_folder().mkdir(0o700, parents=True, exist_ok=True)
    folder = runs_folder() / _checked(run_id)
    with tempfile.TemporaryDirectory(dir=runs_folder()) as scratch:
        draft = _get(batch, run_id, Path(scratch))
        (draft / "files").mkdir(exist_ok=True)
        result = read_json(draft / RESULT)
        if any(file["path"].startswith("/") or ".." in file["path"].split("/") for file in result["files"]):
            raise EnvironmentFault(f"The stored run {run_id} is damaged: it lists a file outside its folder.")
        screen = result["screenshot"] and folder / "screens" / Path(result["screenshot"]).name
        write_json(draft / RESULT, result | {"id": run_id, "dir": folder, "screenshot": screen})
        if not folder.exists():
            draft.rename(folder)
    return folder


def discard(batch: str) -> None:
    with _storage() as (files, root), suppress(FileNotFoundError):
        files.rm(f"{root}/{_checked(batch)}", recursive=True)


def _put(batch: str, key: str, members: Iterable[tuple[Path, str]]) -> None:
    with tempfile.NamedTemporaryFile() as packed:
        with ZipFile(packed, "w", strict_timestamps=False) as archive:
            for path, name in members:
                archive.write(path, name)
        packed.flush()
        with _storage() as (files, root):
            files.makedirs(f"{root}/{_checked(batch)}", exist_ok=True)
            files.put_file(packed.name, f"{root}/{batch}/{key}.zip")


def _get(batch: str, key: str, parent: Path) -> Path:
    folder = parent / _checked(key)
    with tempfile.NamedTemporaryFile() as packed, _storage() as (files, root):
        files.get_file(f"{root}/{_checked(batch)}/{key}.zip", packed.name)
        shutil.unpack_archive(packed.name, folder, "zip")
    return folder


def _checked(key: str) -> str:
    """Keys come from the database, and become parts of paths."""
    if not re.fullmatch(r"[0-9a-f]{8,32}", key):
        raise BadInput(f"The queue names {key!r:.80}, which is nothing that it stores.")
    return key


@contextmanager
def _storage() -> Iterator[tuple[Any, str]]:
    from fsspec.core import url_to_fs

    url = load_settings().storage_url
    if not url:
        raise BadInput("A shared queue needs HOTDESK_STORAGE_URL: a folder that all machines share, or s3://BUCKET.")
    try:
        yield url_to_fs(url)
    except ImportError as error:
        raise EnvironmentFault(f"The storage needs a further package ({error}); for S3, `hotdesk[s3]`.") from error
    except HotdeskError:
        raise
    except Exception as error:
        # Each of fsspec's back ends has errors of its own.
        cause = f"{type(error).__name__}: {error}"
        raise EnvironmentFault(f"The storage cannot be used ({cause:.300}); check HOTDESK_STORAGE_URL.") from error
