from pathlib import Path
from typing import Any

import click

from runner.cli.options import desktop_options, given, json_option, model_options


@click.command()
@click.argument("task", required=False)
@click.option("--file", "task_file", type=click.Path(path_type=Path), help="Read the task and its options from TOML.")
@desktop_options
@model_options
@click.option("--keep", is_flag=True, default=None, help="Stay for follow-ups on the same desktop.")
@json_option
def run(task_file: Path | None, as_json: bool, **flags: Any) -> int:
    """Do one task on one fresh desktop."""
    from runner.agent.start import run_agent
    from runner.cli.attend import attend
    from runner.runs.options import build_task, merged, read_task_file

    task = build_task("run", merged(read_task_file(task_file) if task_file else {}, given(flags)))
    return attend(lambda observer: run_agent(task, observer), as_json)
