"""All that the page shows of the run that is open."""

from itertools import islice
from typing import Any

from runner.runs import wording
from runner.runs.log import events_after, read_stored_result, read_task
from runner.runs.result import FileInfo
from runner.runs.store import REPORT
from runner.web.catalogue import Catalogue

_MOST_EVENTS = 1000
_MOST_FILES = 500


def detail(catalogue: Catalogue, run_id: str, offset: int) -> dict[str, Any]:
    """`offset` is 0, or the one in the last answer. What has not changed since is left out."""
    folder = catalogue.folder_of(run_id)
    # Before the events, so that a run that is said to have ended has no more to come.
    row = catalogue.row(run_id)
    read = list(islice(events_after(folder, offset), _MOST_EVENTS))
    found = {
        "row": row,
        "events": [event.model_dump(mode="json", exclude={"action", "usage", "answer"}) for event, _ in read],
        "offset": read[-1][1] if read else offset,
        "has_more": len(read) == _MOST_EVENTS,
    }
    if not offset:
        task = read_task(folder)
        found["task"] = {"text": task.text, "kind": task.kind, "screen": task.settings.screen_size}
    if row["status"] != "running":
        result = read_stored_result(folder)
        ending = {"reason": result.reason, "answer": wording.answer(result.answer), "notes": result.notes}
        return found | _listed(result.files) | {"ending": ending | {"has_report": (folder / REPORT).exists()}}
    live = catalogue.live(run_id)
    return found | (_listed(live.shared().changes().files) if live and read else {})


def _listed(files: list[FileInfo]) -> dict[str, Any]:
    shown = [{"path": file.path, "size": wording.size(file.bytes)} for file in files[:_MOST_FILES]]
    return {"files": shown, "more_files": len(files) - len(shown)}
