"""Running an eval case's checker over the files that a run left."""

import asyncio
import json
import sys
import tempfile
from base64 import b64decode
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

_CALL = "import check, json, sys, types; check.check(types.SimpleNamespace(**json.load(sys.stdin)))"


async def check(files: dict[str, str], facts: dict[str, Any]) -> str | None:
    """What is wrong, if anything."""
    folder = Path(tempfile.mkdtemp())
    for name, content in files.items():
        (folder / name).write_bytes(b64decode(content))
    # -I, or a module that the agent left in /shared would be imported in place of a library.
    program = f"import sys; sys.path.insert(0, {str(folder)!r}); {_CALL}"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-I", "-X", "utf8", "-c", program, cwd="/shared", stdin=PIPE, stdout=DEVNULL, stderr=PIPE
    )
    _, errors = await process.communicate(json.dumps(facts).encode())
    if not process.returncode:
        return None
    lines = errors.decode(errors="replace").strip().splitlines() or [f"exit status {process.returncode}"]
    return lines[-1].removeprefix("AssertionError: ")[:500]
