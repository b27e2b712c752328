"""Start-up times and memory."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from runner.sandbox.image import image_tag
from scripts.benchmarks.report import figure
from tests.support.agent import finish
from tests.support.driving import containers_of, docker
from tests.support.vendor import Vendor

HOTDESK = str(Path(sys.executable).with_name("hotdesk"))
RUNS = 9


def seconds_of(*command: str) -> float:
    def once() -> float:
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - began

    return median(once() for _ in range(RUNS))


def at_most(name: str, ours: float, bare: float, times: float) -> None:
    figure(
        name,
        f"{ours * 1000:,.0f} ms against {bare * 1000:,.0f} ms: {ours / bare:.1f}x",
        f"{times:g}x",
        ours / bare <= times,
    )


def first_request() -> tuple[float, float]:
    """Seconds to the first model request, and the host process's peak megabytes."""
    with Vendor([[["screenshot", {}]], [finish()]], validate=False) as vendor:
        began = time.time()
        process = subprocess.Popen(
            [HOTDESK, "run", "Look", "--network", "none"], env=os.environ | vendor.env, stdout=-3, stderr=-3
        )
        peak = 0
        while process.poll() is None:
            found = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.05)
    return vendor.times[0] - began, peak / 1024


def starting() -> None:
    runs = [first_request() for _ in range(RUNS)]
    bare = seconds_of("docker", "run", "--rm", image_tag(), "true")
    at_most("Command to first request, against a bare container", median(seconds for seconds, _ in runs), bare, 4)
    peak = max(megabytes for _, megabytes in runs)
    figure("Host process, peak memory", f"{peak:.0f} MB", "120 MB", peak < 120)

    python = seconds_of(sys.executable, "-c", "import click")
    for command in ("--help", "ls"):
        at_most(f"`hotdesk {command}`, against Python with click", seconds_of(HOTDESK, command), python, 3)

    desk = subprocess.check_output([HOTDESK, "desk", "start", "--network", "none"], text=True).strip()
    used = docker("stats", "--no-stream", "--format", "{{.MemUsage}}", *containers_of(desk))
    megabytes = float(used.partition("MiB")[0]) * 1.048576
    figure("Idle desktop, memory", f"{megabytes:.0f} MB", "100 MB", megabytes < 100)
    look = seconds_of(HOTDESK, "desk", "do", desk, json.dumps({"action": "screenshot"}))
    figure("`hotdesk desk do` of a screenshot", f"{look * 1000:.0f} ms")
    subprocess.run([HOTDESK, "desk", "stop", desk], check=True, capture_output=True)
    gigabytes = int(docker("image", "inspect", "--format", "{{.Size}}", image_tag())) / 1e9
    figure("Image", f"{gigabytes:.2f} GB", "1.3 GB", gigabytes < 1.3)
