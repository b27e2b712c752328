"""The web page. Every run imports this, so what is slow is imported where it is needed."""

import click

from runner.errors import HotdeskError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="On 127.0.0.1 (default: any free).")
@click.option("--no-open", is_flag=True, help="Only print the address.")
@click.option("--until-idle", is_flag=True, hidden=True)
def ui(port: int, no_open: bool, until_idle: bool) -> None:
    """Serve the page on which you watch, steer, take over and submit tasks."""
    from runner.web.address import Address
    from runner.web.server import serve

    def announce(address: Address) -> None:
        click.echo(address.link())
        click.echo("Anyone with that address can act as you. Ctrl+C ends the page; runs go on.", err=True)
        if not no_open:
            address.open_in_browser()

    serve(port, announce, until_idle=until_idle)


def watch(run_id: str) -> None:
    """Opens the page on a run. If no page is being served, one is started that ends once it is left unused."""
    from runner.web.address import find_or_start

    try:
        address = find_or_start()
    except HotdeskError as error:
        click.echo(str(error), err=True)
        return
    click.echo(f"Watch it at {address.link(run_id)}", err=True)
    address.open_in_browser(run_id)
