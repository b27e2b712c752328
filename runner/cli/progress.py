"""A run's events as they happen, on standard error."""

import time
from pathlib import Path

import click

from runner.cli.terminal import coloured, one_line, printable
from runner.policy.hosts import authority
from runner.runs import wording
from runner.runs.events import (
    Check,
    Connection,
    Decision,
    Event,
    Intent,
    Message,
    Notice,
    Outcome,
    Plan,
    Question,
    Steered,
    Turn,
)

_WIDTH = 200


def tell(text: str) -> None:
    click.echo(printable(text), err=True)


class Progress:
    def __init__(self) -> None:
        self.folder = Path()
        self._began = time.time()
        self._turns = 0
        self._cost: float | None = 0
        self._refused: set[str] = set()

    def __call__(self, event: Event) -> None:
        match event:
            case Turn():
                self._turns += 1
                self._cost = None if self._cost is None or event.cost_usd is None else self._cost + event.cost_usd
                totals = (
                    f"turn {self._turns} · {wording.cost(self._cost)} · {wording.duration(event.time - self._began)}"
                )
                self._line(f"[{totals}]", "running", event.text)
            case Intent():
                self._line("  →", "running", event.summary)
            case Outcome(ok=False) | Check(ok=False):
                self._line("  ✗", "failed", event.text)
            case Check():
                self._line("  ✓", "succeeded", event.text)
            case Connection(allowed=False) if event.host not in self._refused:
                self._refused.add(event.host)
                hint = f"; allow it with {event.flag}" if event.flag else ""
                self._line("  ✗", "stopped", f"refused {authority(event.host, event.port)}: {event.reason}{hint}")
            case Plan():
                self._line("  plan:", "running", event.text)
            case Notice() | Message(sender="agent"):
                self._paragraph("!", event.text)
            case Question():
                picture = f"\nPicture: {self.folder / event.screen}" if event.screen else ""
                self._paragraph(
                    f"? ({event.id})", event.text + ("" if event.topic == "question" else " [y/n]") + picture
                )
            case Decision(by="user" | "nobody"):
                self._paragraph(
                    "!", "Nobody answered." if event.by == "nobody" else "Yes." if event.approved else "No."
                )
            case Steered():
                self._paragraph("!", f"{event.what.replace('_', ' ').capitalize()}.")

    def _paragraph(self, mark: str, text: str) -> None:
        click.echo(f"{coloured(mark, 'stopped')} " + printable(text).replace("\n", "\n  "), err=True)

    def _line(self, mark: str, status: str, text: str) -> None:
        click.echo(f"{coloured(mark, status)} {one_line(text, _WIDTH)}".rstrip(), err=True)
