"""The command reference, as the commands describe themselves."""

import click

from runner.cli import hotdesk


def pages(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=116)
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            yield from pages(command.get_command(context, each), each, context)
    else:
        yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"


def reference():
    heading = "# Commands\n\nMade by `scripts/reference`. RUN is an id, a unique start of one, or `last`.\n"
    return "\n".join([heading, *pages(hotdesk, "hotdesk")])
