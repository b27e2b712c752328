"""A benchmark's figures, one line each."""

import time
from collections.abc import Awaitable

missed: list[str] = []


def figure(name: str, measured: str, target: str = "", is_met: bool = True) -> None:
    verdict = f"{'met' if is_met else 'MISSED'}: {target}" if target else ""
    print(f"{name:52} {measured:46} {verdict}".rstrip(), flush=True)
    if not is_met:
        missed.append(name)


def faster(name: str, ours: float, theirs: float, times: float | None = None) -> None:
    measured = f"{ours * 1000:,.0f} ms against {theirs * 1000:,.0f} ms: {theirs / ours:.1f}x"
    figure(name, measured, f"{times:g}x" if times else "", theirs / ours >= (times or 0))


async def timed(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began
