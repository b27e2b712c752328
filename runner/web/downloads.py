"""What a run left, as bytes that a browser saves and never runs."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from runner.errors import BadInput
from runner.runs.names import safe_name
from runner.runs.screens import SCREENS
from runner.runs.tree import open_file, open_folder

_CHUNK = 2**18


def attachment(root: Path, path: str, name: str | None = None) -> Response:
    """No link is followed on the way, since a live container may put one anywhere."""
    *parents, last = parts = path.split("/")
    opened = ExitStack()
    try:
        if {"", ".", ".."} & set(parts):
            raise FileNotFoundError
        with open_folder(root, parents) as folder:
            file = opened.enter_context(open_file(folder, last))
    except (OSError, ValueError) as error:
        raise BadInput("This run has no such file.") from error

    def chunks(left: int) -> Iterator[bytes]:
        with opened:
            while chunk := file.read(min(left, _CHUNK)):
                left -= len(chunk)
                yield chunk

    size = os.fstat(file.fileno()).st_size
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(safe_name(name or last), safe='')}",
        "content-length": str(size),
    }
    return StreamingResponse(chunks(size), headers=headers, media_type="application/octet-stream")


def picture(folder: Path, name: str) -> Response:
    path = folder / SCREENS / name
    if not re.fullmatch(r"\d{1,9}-\d{1,9}\.jpg", name) or not path.is_file():
        raise BadInput("This run has no such picture.")
    return Response(path.read_bytes(), media_type="image/jpeg", headers={"cache-control": "private, max-age=3600"})
