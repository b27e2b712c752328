"""The command line. Each command's module is imported only when that command runs."""

import sys
from importlib import import_module

import click

from runner.cli.terminal import abridged, printable
from runner.errors import Halted, HotdeskError

STOPPED = Halted.exit_code

_COMMANDS = {
    "run": "run",
    **dict.fromkeys(("replay", "recipe"), "recipes"),
    **dict.fromkeys(("ls", "show", "files", "audit", "rm", "clean"), "history"),
    **dict.fromkeys(("say", "approve", "deny", "pause", "resume", "stop", "go"), "steer"),
    **dict.fromkeys(("batch", "submit", "worker"), "batch"),
    "queue": "queue",
    "eval": "evaluate",
    "ui": "ui",
    "desk": "desk",
    "mcp": "serve",
    **dict.fromkeys(("doctor", "image"), "setup"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        members = vars(import_module(f"runner.cli.{_COMMANDS[cmd_name]}")).values()
        return next(each for each in members if isinstance(each, click.Command) and each.name == cmd_name)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="hotdesk")
def hotdesk() -> None:
    """Give a task a throwaway Linux desktop, let a model work it, and get the answer and the files back."""


def main() -> None:
    try:
        sys.exit(hotdesk.main(prog_name="hotdesk", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except HotdeskError as error:
        _fail(str(error), error.exit_code)
    except click.Abort:
        sys.exit(STOPPED)
    except OSError as error:
        _fail(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.", HotdeskError.exit_code)


def _fail(message: str, exit_code: int) -> None:
    click.echo(f"hotdesk: {printable(abridged(message))}", err=True)
    sys.exit(exit_code)
