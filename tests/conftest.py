import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.site import Site

_VENDOR_VARIABLES = ("ANTHROPIC_", "OPENAI_", "GEMINI_", "GOOGLE_GEMINI_", "OPENROUTER_", "OLLAMA_", "COMPATIBLE_")


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_user(tmp_path_factory):
    """No test may see the user's runs, settings or keys, or reach a real vendor."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("HOTDESK_", *_VENDOR_VARIABLES)):
                patch.delenv(name)
        patch.setenv("HOTDESK_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="module")
def site():
    with Site() as server:
        yield server


@pytest.fixture
def hotdesk(tmp_path):
    """The installed command, in a folder and a home of its own. With `wait=False` it returns the process."""

    def command(*arguments, env=None, wait=True, **options):
        environment = os.environ | {"HOTDESK_HOME": str(tmp_path / "home")} | (env or {})
        line = [Path(sys.executable).with_name("hotdesk"), *map(str, arguments)]
        options = {"cwd": tmp_path, "env": environment, "text": True, "stdout": -1, "stderr": -1} | options
        if not wait:
            return subprocess.Popen(line, stdin=subprocess.DEVNULL, **options)
        done = subprocess.run(line, **{"input": ""} | options)
        assert "Traceback" not in done.stderr
        return done

    return command
