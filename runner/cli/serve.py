from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from runner.cli.options import desktop_options, given, model_options
from runner.errors import EnvironmentFault


@click.command()
@desktop_options
@model_options
@click.option(
    "--share",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    metavar="DIR",
    help="Let the caller hand in files from this folder.",
)
def mcp(share: Path | None, **flags: Any) -> None:
    """Serve a desktop, and the agent, to an MCP client on stdio."""
    if not find_spec("mcp"):
        raise EnvironmentFault("The MCP SDK is not installed; run `pip install 'hotdesk[mcp]'`.")
    from runner.mcp import build_server

    build_server(given(flags), share).run()
