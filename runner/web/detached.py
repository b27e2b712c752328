"""Starting a `hotdesk` command that outlives this process."""

import os
import subprocess
import sys
import threading
from typing import IO


def start_detached(*arguments: str, errors: IO[bytes] | int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        # -P, or a folder named `runner` in the working directory would be run in Hotdesk's place.
        [sys.executable, "-P", "-m", "runner.cli", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=errors,
        env=os.environ | {"HOTDESK_WATCH": "false"},
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process
