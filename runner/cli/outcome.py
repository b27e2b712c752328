"""A finished run, as the output and exit code of the command that ended it."""

from runner.cli import STOPPED
from runner.cli.terminal import echo, echo_json, printable
from runner.cli.views import describe
from runner.runs import wording
from runner.runs.result import Result

EXIT_CODES = {"succeeded": 0, "failed": 1, "error": 3, "stopped": STOPPED}


def present(result: Result, as_json: bool) -> int:
    if as_json:
        echo_json(result.model_dump(mode="json"))
    else:
        # The answer alone is the output, so that it can be piped.
        echo("\n".join(["", *describe(result.model_copy(update={"task": "", "answer": None}))]), err=True)
        if answer := wording.answer(result.answer):
            echo(printable(answer))
    return EXIT_CODES[result.status]
