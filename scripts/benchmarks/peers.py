"""The baselines and the peer. This runs inside the desktop's container, and answers each line with seconds taken."""

import atexit
import base64
import http.client
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

PICTURE = "/shared/.peer.png"
CUA_PORT = 18000


def baseline(command: str) -> None:
    """The method of Anthropic's computer-use demo: xdotool through a shell, a 2 s sleep, scrot, then convert."""
    subprocess.run(command, shell=True, check=True)
    time.sleep(2)
    subprocess.run(f"scrot -o {PICTURE} && convert {PICTURE} -resize 1280x800! {PICTURE}", shell=True, check=True)
    base64.b64encode(Path(PICTURE).read_bytes())


def baseline_click(x: int, y: int) -> None:
    baseline(f"xdotool mousemove {x} {y} click 1")


def baseline_type(text: str) -> None:
    baseline(f"xdotool type --delay 12 -- {shlex.quote(text)}")


def cua(command: str, **params: object) -> dict[str, str]:
    connection = http.client.HTTPConnection("127.0.0.1", CUA_PORT)
    connection.request("POST", "/cmd", json.dumps({"command": command, "params": params}))
    reply = json.loads(connection.getresponse().read().removeprefix(b"data:"))
    assert reply["success"], reply
    return dict(reply)


def cua_start() -> None:
    quiet = {
        "PYTHONPATH": "/opt/cua",
        "CUA_TELEMETRY_ENABLED": "false",
        "CUA_TELEMETRY": "off",
        "XAUTHORITY": "/dev/null",
    }
    command = [sys.executable, "-m", "computer_server", "--host", "127.0.0.1", "--port", str(CUA_PORT)]
    with Path("/tmp/cua.log").open("w") as log:
        server = subprocess.Popen(command, env=os.environ | quiet, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    atexit.register(server.kill)
    while server.poll() is None:
        try:
            cua("get_screen_size")
        except ConnectionError:
            time.sleep(0.2)
        else:
            return
    sys.exit(Path("/tmp/cua.log").read_text()[-2000:])


def cua_look() -> None:
    """With the 0.5 s that Cua's agent sleeps before each screenshot."""
    time.sleep(0.5)
    Path(PICTURE).write_bytes(base64.b64decode(cua("screenshot")["image_data"]))


def cua_click(x: int, y: int) -> None:
    cua("left_click", x=x, y=y)
    cua_look()


def cua_type(text: str) -> None:
    cua("type_text", text=text)
    cua_look()


def import_atspi() -> None:
    import pyatspi  # noqa: F401


def naive_walk(title: str) -> None:
    """Role, name, state and box of each object of a window, a call at a time. It leaves out a sheet's cells."""
    import pyatspi

    def walk(node: "pyatspi.Accessible") -> None:
        node.clear_cache_single()
        _, _, state = node.getRoleName(), node.name, node.getState()
        node.get_extents(pyatspi.DESKTOP_COORDS)
        if not state.contains(pyatspi.STATE_MANAGES_DESCENDANTS):
            for child in filter(lambda each: each is not None, node):
                walk(child)

    walk(next(window for app in pyatspi.Registry.getDesktop(0) for window in app if title in window.name))


for line in sys.stdin:
    method, arguments = json.loads(line)
    began = time.perf_counter()
    globals()[method](*arguments)
    print(time.perf_counter() - began, flush=True)
