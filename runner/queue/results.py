"""A batch's output folder: a folder for each row, `results.csv`, and a report over them all."""

import fcntl
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import sqlalchemy as sa

from runner.errors import BadInput, HotdeskError
from runner.queue import relay
from runner.queue.database import UNFINISHED, Record, batches, reading, rows
from runner.queue.lookup import batch_of, rows_of
from runner.queue.overview import Outcome, as_csv, as_report
from runner.queue.progress import summary_of
from runner.recipes.format import parse_recipe
from runner.recipes.writing import to_toml
from runner.runs.deliver import check_output, deliver
from runner.runs.reader import read_result
from runner.runs.store import REPORT, read_json, write_json

RESULTS = "results.csv"
_MARK = ".hotdesk-batch"
_RECEIPT = ".delivered.json"
_REPORTS = "reports"
_RECIPE = "recipe.toml"


class Output:
    """The folder names its batch, which is how running a command again goes on where it was."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files: dict[tuple[int, str], list[str]] = {}
        self._troubles: dict[int, str] = {}
        check_output(folder.absolute())
        taken = next((name for name in (RESULTS, REPORT, _RECIPE, _REPORTS) if (folder / name).exists()), None)
        if taken and not self._holds_a_known_batch():
            raise BadInput(f"{folder / taken} is not from a batch of this queue; name another folder with -o.")
        folder.mkdir(parents=True, exist_ok=True)
        self._mark = (folder / _MARK).open("a+")
        try:
            fcntl.flock(self._mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise BadInput(f"A batch is running into {folder} already.") from error
        if not self._marked_id():
            print(secrets.token_hex(4), file=self._mark, flush=True)
        self.batch_id = self._marked_id()

    def _marked_id(self) -> str:
        return (self.folder / _MARK).read_text().strip() if (self.folder / _MARK).exists() else ""

    def _holds_a_known_batch(self) -> bool:
        with reading() as db:
            return bool(db.scalar(sa.select(sa.exists().where(batches.c.id == self._marked_id()))))

    def collect(self) -> list[Record]:
        """Copies out the files of the rows that have ended since the last call, and returns those rows."""
        brief = sa.select(*rows.c["batch", "number", "run", "status", "reason", "is_stored"])
        with reading() as db:
            ended = db.execute(brief.where(rows.c.batch == self.batch_id, rows.c.status.not_in(UNFINISHED))).all()
        new = [row for row in ended if (row.number, row.run) not in self._files]
        for row in new:
            self._files[row.number, row.run] = []
            try:
                self._files[row.number, row.run] = self._deliver(row) if row.run else []
            except (HotdeskError, OSError) as error:
                if row.is_stored or row.status == "succeeded":
                    self._troubles[row.number] = f"Its files are not here: {error}"
        return new

    @property
    def troubles(self) -> list[str]:
        return [f"Row {number}: {trouble}" for number, trouble in self._troubles.items()]

    def _deliver(self, row: Record) -> list[str]:
        target = self.folder / _folder_name(row)
        with suppress(FileNotFoundError):
            if (receipt := read_json(target / _RECEIPT))["run"] == row.run:
                return list(receipt["files"])
        run = relay.folder_of(row)
        assert run
        target.mkdir(exist_ok=True)
        delivery = deliver(run / "files", read_result(run).files, target)
        if delivery.failure:
            raise HotdeskError(delivery.failure)
        (self.folder / _REPORTS).mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            shutil.copyfile(run / REPORT, self.folder / _REPORTS / f"{target.name}.html")
        files = [str(path.relative_to(self.folder)) for path in delivery.paths.values()]
        write_json(target / _RECEIPT, {"version": 1, "run": row.run, "files": files})
        return files

    def write(self) -> None:
        with reading() as db:
            batch = batch_of(db, self.batch_id)
        outcomes = list(map(self._outcome, rows_of(rows.c.batch == self.batch_id)))
        self._replace(RESULTS, as_csv(batch, outcomes))
        self._replace(REPORT, as_report(batch, outcomes, summary_of(self.batch_id)))
        if batch.learnt:
            self._replace(_RECIPE, to_toml(parse_recipe(batch.learnt, self.folder, _RECIPE)))

    def _outcome(self, row: Record) -> Outcome:
        report = f"{_REPORTS}/{_folder_name(row)}.html"
        has_report = row.run and row.status not in UNFINISHED and (self.folder / report).exists()
        files = self._files.get((row.number, row.run), [])
        return Outcome(row, files, report if has_report else None, self._troubles.get(row.number))

    def _replace(self, name: str, text: str) -> None:
        draft = self.folder / f".{name}.draft"
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        draft.replace(self.folder / name)


def _folder_name(row: Record) -> str:
    return f"{row.number:04}"
