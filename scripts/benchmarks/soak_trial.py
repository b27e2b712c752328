"""One task of a soak: the real command, in a home and a temporary folder of its own, and the fault that strikes it."""

import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from scripts.benchmarks.queue_speed import HOTDESK
from scripts.benchmarks.soak_plan import EARLY, FINISHING, KILLS, LIMITS, SIGNALS, STARTING, Plan
from tests.support.driving import docker
from tests.support.vendor import Vendor

PATIENCE = 120
_PROCESSES = {"application": r"mousepad|soffice\.bin|firefox-esr", "display": "Xvfb", "guest": "python3"}
_KILL_INSIDE = 'ids=$(grep -lxE "$0" /proc/[0-9]*/comm | cut -d/ -f3); [ -n "$ids" ] && echo $ids && kill -9 $ids'


class Trial:
    def __init__(self, plan: Plan, folder: Path) -> None:
        self.plan, self.folder = plan, folder
        self.temporary = folder / "tmp"
        self.temporary.mkdir(parents=True)
        own = {name: value for name, value in os.environ.items() if not name.startswith("HOTDESK_")}
        self._environment = own | LIMITS | {"HOTDESK_HOME": str(folder / "home"), "TMPDIR": str(self.temporary)}
        self.saved: list[str] = []
        """The files that were seen whole in the shared folder before the fault."""
        self.has_struck = self.has_hung = False
        self._turns, self._spoilt = plan.turns(), list(plan.spoilt)
        self._turn = 0
        self._due, self._over = threading.Event(), threading.Event()

    def run(self) -> None:
        plan = self.plan
        line = [HOTDESK, "run", f"Save it as {plan.result}", "-o", "out", "--network", "none", "--json"]
        line += ["--expect", plan.result] * plan.has_expect
        with Vendor(self._reply, plan.wire) as vendor, ThreadPoolExecutor(1) as beside:
            self._process = self.start(*line[1:], *vendor.args, env=vendor.env)
            striking = beside.submit(self._strike)
            try:
                self.stdout, self.stderr = self._process.communicate(timeout=PATIENCE)
            except subprocess.TimeoutExpired:
                self.has_hung = True
                self._process.kill()
                self.stdout, self.stderr = self._process.communicate()
            self.exit_code = self._process.returncode
            self._due.set()
            striking.result()
            self.violations, vendor.violations = vendor.violations, []
        (self.folder / "stderr.txt").write_text(self.stderr)

    def start(self, *arguments: str, env: dict[str, str] | None = None) -> subprocess.Popen[str]:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([HOTDESK, *arguments], cwd=self.folder, env=self._environment | (env or {}), **pipes)

    def run_folders(self) -> list[Path]:
        return list(self.folder.glob("home/runs/*"))

    def containers(self) -> list[list[str]]:
        """The id, state and command of each."""
        listing = ["ps", "--all", "--no-trunc", "--format", "{{.ID}} {{.State}} {{.Command}}", "--filter"]
        found = (docker(*listing, f"label=hotdesk.run={folder.name}") for folder in self.run_folders())
        return [line.split(maxsplit=2) for lines in found for line in lines.splitlines()]

    def holds_token(self, path: Path) -> bool:
        return path.is_file() and path.read_text(encoding="utf-8-sig").strip() == self.plan.token

    def _reply(self, _told: str) -> Any:
        if self._turn == self.plan.turn:
            self._due.set()
            if self._spoilt:
                self._note_saved()
                self.has_struck = True
                return self._spoilt.pop(0)
        if self._turn == FINISHING > self.plan.turn:
            # Or a quick run would outpace its fault.
            self._over.wait(PATIENCE)
        self._turn += 1
        return self._turns[min(self._turn - 1, FINISHING)]

    def _note_saved(self) -> None:
        shared = [folder / "files" for folder in self.run_folders()]
        self.saved = [name for name in (EARLY, self.plan.result) for each in shared if self.holds_token(each / name)]

    def _strike(self) -> None:
        try:
            if self.plan.fault in SIGNALS + KILLS:
                if self.plan.turn != STARTING:
                    self._due.wait()
                time.sleep(self.plan.delay)
                while not self.has_struck and self._process.poll() is None:
                    self._note_saved()
                    self.has_struck = self._kill()
                    time.sleep(0.05)
        finally:
            self._over.set()

    def _kill(self) -> bool:
        """False if the victim is not there yet. Only this run's own process and containers are ever touched."""
        fault = self.plan.fault
        if fault in SIGNALS:
            self._process.send_signal(signal.Signals[fault])
            return True
        for container, state, command in self.containers():
            if state == "running" and ("toolbox" in command) == (fault == "shell container"):
                if fault in _PROCESSES:
                    # Killing the guest ends the container, and this command with it, so its output is the evidence.
                    line = ["docker", "exec", container, "sh", "-c", _KILL_INSIDE, _PROCESSES[fault]]
                    return subprocess.run(line, capture_output=True).stdout[:1].isdigit()
                with suppress(subprocess.CalledProcessError):
                    return bool(docker("kill", container))
        return False
