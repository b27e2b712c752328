"""The shipped example against the same steps by the 2 s-sleep baseline."""

import asyncio
import shlex
import time
from contextlib import ExitStack
from statistics import median
from typing import Any
from unittest.mock import patch

from runner.agent.replay import Replay
from runner.desktop.session import Observer, Session, conduct
from runner.recipes.format import load_recipe
from runner.recipes.job import prepare
from runner.sandbox.container import Container
from scripts.benchmarks.bench_desktop import peers_on
from scripts.benchmarks.replay import EXAMPLE, fault_in, measure, orders_of
from scripts.benchmarks.report import faster, figure

_NO_PLAIN_INPUT = ("apps.launch", "apps.browse", "office.write_cells", "office.save_as")
"""The baseline would need many inputs for each of these. Hotdesk does them for it, and it pays for one look."""


async def replay_seconds(by_baseline: bool) -> float:
    """Under the baseline Hotdesk still finds the targets, but xdotool makes each input, with its sleep and picture."""
    job = prepare(load_recipe(EXAMPLE / "recipe.toml"), {}, {}, files_in=None)
    sessions: list[Session] = []
    call, peers = Container.call, []

    async def through_baseline(self: Container, method: str, /, **arguments: Any) -> Any:
        if method == "desktop.settle":
            return True
        command = _as_xdotool(method, arguments)
        answer = None if command else await call(self, method, **arguments)
        if command or method in _NO_PLAIN_INPUT:
            if not peers:
                peers.append(stack.enter_context(peers_on(sessions[0].run.id, sessions[0].run.files)))
            await asyncio.to_thread(peers[0], "baseline", command or "true")
        return answer

    with ExitStack() as stack:
        if by_baseline:
            stack.enter_context(patch.object(Container, "call", through_baseline))
        began = time.perf_counter()
        result = await conduct(job.task, Replay(job), Observer(on_start=sessions.append))
        seconds = time.perf_counter() - began
    fault = fault_in(result.model_dump(mode="json"), orders_of(EXAMPLE / "shop", "March"))
    assert not fault, fault
    return seconds


def _as_xdotool(method: str, arguments: dict[str, Any]) -> str | None:
    if method == "pointer.click":
        return f"xdotool click --repeat {arguments['count']} {arguments['button']}"
    if method == "keyboard.type":
        return f"xdotool type --delay 12 -- {shlex.quote(arguments['text'].replace(chr(10), chr(13)))}"
    if method == "keyboard.press" and (repeat := arguments.get("repeat", 1)):
        return f"xdotool key --repeat {repeat} {'+'.join(arguments['keys'])}"
    return None


def against_baseline() -> None:
    ours = median(asyncio.run(replay_seconds(by_baseline=False)) for _ in range(3))
    faster("Shipped example, against the 2 s-sleep baseline", ours, asyncio.run(replay_seconds(by_baseline=True)), 8)


def fifty_times() -> None:
    trials = measure()
    passes, changed = sum(not trial.fault for trial in trials), sum(trial.is_changed for trial in trials)
    figure(
        f"Shipped example, {changed} runs with the layout changed",
        f"{passes} of {len(trials)}",
        "all",
        passes == len(trials),
    )
