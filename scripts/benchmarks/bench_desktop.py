"""Hotdesk's desktop with the peers installed beside it, so that all are measured on the same one."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runner.sandbox.engine import connect
from runner.sandbox.image import ensure_image
from tests.support.driving import containers_of

CUA = ("cua-computer-server==0.3.46", "fastapi==0.128.0")
"""The newest FastAPI refuses an argument that Cua gives it."""
_DOCKERFILE = """ARG BASE
FROM $BASE
RUN apt-get update && apt-get install --yes --no-install-recommends scrot imagemagick python3-pyatspi python3-evdev \\
    x11-xserver-utils
ADD cua.tar.gz /opt/
"""
_PYTHON_OF_THE_IMAGE = "3.13"


def build(home: Path) -> None:
    """Makes `home` one whose image has the baseline's tools and Cua's server."""
    (home / "image").mkdir(parents=True, exist_ok=True)
    (home / "image/Dockerfile").write_text(_DOCKERFILE)
    shutil.copy(_packed_cua(), home / "image")
    os.environ["HOTDESK_HOME"] = str(home)
    ensure_image(connect(), lambda text: print(text, file=sys.stderr))


def _packed_cua() -> Path:
    """Kept between runs. evdev has no wheel, so Debian's stands in for it; Playwright's browser driver is left out."""
    packed = Path(sys.prefix, "cua.tar.gz")
    if not packed.exists():
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "overrides").write_text('evdev; sys_platform == "none"\n')
            subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "uv"], check=True)
            install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--target", "cua", *CUA]
            options = ["--python-version", _PYTHON_OF_THE_IMAGE, "--overrides", "overrides"]
            subprocess.run([*install, *options], cwd=scratch, check=True)
            subprocess.run(["tar", "-czf", packed, "--exclude=driver/node", "cua"], cwd=scratch, check=True)
    return packed


class Peers:
    """`peers.py`, running inside the desktop's container."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def __call__(self, method: str, *arguments: object) -> float:
        """Seconds, timed inside the container, so that no peer pays for a transport."""
        assert self._process.stdin
        assert self._process.stdout
        print(json.dumps([method, arguments]), file=self._process.stdin, flush=True)
        return float(self._process.stdout.readline())


@contextmanager
def peers_on(run_id: str, shared: Path) -> Iterator[Peers]:
    container = containers_of(run_id)[-1]
    shutil.copy(Path(__file__).with_name("peers.py"), shared / ".peers.py")
    account = ["LD_PRELOAD=libnss_wrapper.so", "NSS_WRAPPER_PASSWD=/tmp/.passwd", "NSS_WRAPPER_GROUP=/tmp/.group"]
    command = ["docker", "exec", "-i", container, "env", *account, "python3", "/shared/.peers.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Peers(process)
