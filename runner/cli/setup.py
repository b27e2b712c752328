"""What this host needs before a first run."""

import click


@click.command()
def doctor() -> int:
    """Check this host, and print the fix for whatever it lacks."""
    from runner.cli.diagnosis import findings
    from runner.cli.terminal import coloured, printable
    from runner.errors import EnvironmentFault

    is_healthy = True
    for subject, is_fine, text in findings():
        mark = coloured("ok  ", "succeeded") if is_fine else coloured("FIX ", "failed")
        click.echo(f"{mark}{subject:8}{printable(text)}")
        is_healthy &= is_fine
    return 0 if is_healthy else EnvironmentFault.exit_code


@click.group()
def image() -> None:
    """Build or extend the desktop's image."""


@image.command()
def build() -> None:
    """Build the image unless it is up to date, and print its tag."""
    from runner.cli.progress import tell
    from runner.sandbox.engine import connect
    from runner.sandbox.image import ensure_image

    click.echo(ensure_image(connect(), tell))
