"""Starting a task from the page. It is `hotdesk run --file`, so a form can ask for no more than a task file can."""

import os
import re
import tempfile

import tomli_w

from runner.errors import BadInput, EnvironmentFault
from runner.runs.options import Request
from runner.web.detached import start_detached
from runner.web.uploads import Form
from runner.wire.waiting import until

_FIELDS = {"task", "model", "open", "expect", "max_cost", "network", "pace"}


async def submit(form: Form) -> str:
    """Returns the run's id once it has its own copy of the files, which takes minutes if the image must be built."""
    if others := form.fields.keys() - _FIELDS:
        raise BadInput(f"The page may not set `{min(others):.40}`.")
    if not Request.parse(form.fields, "the form").task.strip():
        raise BadInput("There is no task; say what to do.")
    options = {name: value for name, value in form.fields.items() if value is not None}
    options["input"] = [str(path.relative_to(form.folder)) for path in form.files]
    task_file = form.folder / "task.toml"
    task_file.write_bytes(tomli_w.dumps(options).encode(errors="replace"))

    # Not a pipe, which would break under the owner when the page ends.
    with tempfile.TemporaryFile() as progress:
        owner = start_detached("run", "--attended", "--file", str(task_file), errors=progress)

        def said() -> str:
            return os.pread(progress.fileno(), 2**16, 0).decode(errors="replace")

        def started() -> re.Match[str] | None:
            return re.search(r"^Run (\w+)\n", said(), re.MULTILINE)

        await until(lambda: owner.returncode is not None or started(), float("inf"), every=0.02)
        if run := started():
            return run[1]
        sentence = said().rpartition("hotdesk: ")[2].strip()[-1000:] or "The task's process ended before it began."
        raise (BadInput if owner.returncode == BadInput.exit_code else EnvironmentFault)(sentence)
