"""Times by job, interface, size and load, and the table of them."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from statistics import median

from scripts.benchmarks.report import figure, timed

SCALES = (1, 10)
LOADS = ("idle", "loaded")
INTERFACES = ("Python", "CLI", "MCP", "page")
_MOST_ROUNDS = 5
_SECONDS_A_CELL = 0.5
_LINEAR = 12
"""Ten, and room for noise."""

Work = Callable[[], Awaitable[object]]


class Table:
    def __init__(self) -> None:
        self.scale, self._load = SCALES[0], LOADS[0]
        self._seconds: dict[tuple[str, str, str, int], float] = {}
        self._cpu_of_cli: dict[tuple[str, str, int], float] = {}

    @contextmanager
    def under(self, load: str) -> Iterator[None]:
        """`loaded` is a busy process for each core."""
        self._load, count = load, (os.cpu_count() or 1) * (load == "loaded")
        spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10**5))"
        spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(count)]
        try:
            yield
        finally:
            for spinner in spinners:
                spinner.kill()
                spinner.wait()

    async def time(
        self, job: str, interface: str, work: Work, *, before: Work | None = None, once: bool = False
    ) -> None:
        """The median of as many rounds as fit. `before` is not timed."""
        seconds, cpu, deadline = list[float](), list[float](), time.monotonic() + _SECONDS_A_CELL
        while not seconds or (not once and len(seconds) < _MOST_ROUNDS and time.monotonic() < deadline):
            if before:
                await before()
            used = _cpu_of_children()
            seconds.append(await timed(work()))
            cpu.append(_cpu_of_children() - used)
        self._seconds[self._load, job, interface, self.scale] = median(seconds)
        if interface == "CLI":
            self._cpu_of_cli[self._load, job, self.scale] = median(cpu)

    def show(self) -> None:
        print("ms at the usual size; 10x: time at ten times the size, over that; /Py: time over Python's")
        for load in LOADS:
            heads = "".join(f"{name:>9}{'10x':>5}{'/Py':>5} |" for name in INTERFACES)
            print(f"\n{load:15}{heads}{'CLI CPU':>9}{'10x':>5}")
            for job in dict.fromkeys(job for _, job, *_ in self._seconds):
                cells = "".join(f"{self._cell(load, job, interface):19} |" for interface in INTERFACES)
                print(f"{job:15}{cells}{_with_growth(self._cpu_of_cli, (load, job))}".rstrip())
        steep = [
            f"{job} ({interface}, {load})"
            for (load, job, interface, scale), seconds in self._seconds.items()
            if seconds > _LINEAR * self._seconds[load, job, interface, SCALES[0]]
        ]
        figure("\nJobs that grow faster than their size", ", ".join(steep) or "none", "none", not steep)

    def _cell(self, load: str, job: str, interface: str) -> str:
        own, python = (self._seconds.get((load, job, each, SCALES[0])) for each in (interface, "Python"))
        against = f"{own / python:5.1f}" if own and python and interface != "Python" else ""
        return _with_growth(self._seconds, (load, job, interface)) + against


def _with_growth(seconds: dict, key: tuple[str, ...]) -> str:
    usual, large = (seconds.get((*key, scale)) for scale in SCALES)
    return f"{usual * 1000:9,.0f}{large / usual:5.1f}" if usual and large else ""


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
