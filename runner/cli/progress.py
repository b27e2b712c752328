"""A run's events as they happen, on standard error."""

import time
from pathlib import Path

from runner.cli.terminal import coloured, echo, one_line, printable
from runner.cli.views import destination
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
    Started,
    Steered,
    Turn,
)

_WIDTH = 200


def tell(text: str) -> None:
    echo(printable(text), err=True)


class Progress:
    def __init__(self) -> None:
        self.folder = Path()
        self._began = time.time()
        self._turns = 0
        self._cost: float | None = 0
        self._refused: set[str] = set()
        self._asked_in_words: set[int | None] = set()

    def __call__(self, event: Event) -> None:
        match event:
            case Started():
                self._began = event.time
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
                self._line("  ✗", "stopped", f"refused {destination(event)}")
            case Plan():
                self._line("  plan:", "running", event.text)
            case Notice() | Message(sender="agent"):
                self._paragraph("!", event.text)
            case Message():
                self._paragraph("!", "Passed on.")
            case Question(topic="question"):
                self._asked_in_words.add(event.id)
                self._paragraph(f"? ({event.id})", f"{event.text} [answer in words]")
            case Decision(by="user") if event.question in self._asked_in_words:
                pass
            case Question():
                picture = f"\nPicture: {self.folder / event.screen}" if event.screen else ""
                self._paragraph(f"? ({event.id})", f"{event.text} [y/n]{picture}")
            case Decision(by="user" | "nobody"):
                self._paragraph(
                    "!", "Nobody answered." if event.by == "nobody" else "Yes." if event.approved else "No."
                )
            case Steered():
                self._paragraph("!", f"{event.what.replace('_', ' ').capitalize()}.")

    def _paragraph(self, mark: str, text: str) -> None:
        echo(f"{coloured(mark, 'stopped')} " + printable(text).replace("\n", "\n  "), err=True)

    def _line(self, mark: str, status: str, text: str) -> None:
        echo(f"{coloured(mark, status)} {one_line(text, _WIDTH)}".rstrip(), err=True)
