"""A form with files: one line of JSON that names them and gives their sizes, and then their bytes in that order."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from runner.errors import BadInput
from runner.runs.inputs import MB
from runner.runs.names import free_name, safe_name
from runner.runs.tree import new_file, open_folder
from runner.settings import Strict, load_settings, validate
from runner.wire.nesting import parse_shallow

_MOST_FILES = 1000
_LONGEST_HEAD = MB
_LONGEST_NAME = 255


class _Announced(Strict):
    name: str
    size: int = Field(ge=0)


class _Head(Strict):
    fields: dict[str, Any] = Field(default_factory=dict)
    files: list[_Announced] = Field(default_factory=list, max_length=_MOST_FILES)


@dataclass(frozen=True)
class Form:
    fields: dict[str, Any]
    files: list[Path]
    folder: Path
    """Private and short-lived. The files are in a folder inside it."""


class _Body:
    def __init__(self, chunks: AsyncIterator[bytes]) -> None:
        self._chunks = chunks
        self._unread = b""

    async def line(self) -> bytes:
        while b"\n" not in self._unread[:_LONGEST_HEAD]:
            if len(self._unread) >= _LONGEST_HEAD:
                raise BadInput("The text is too long; hand it in as a file.")
            self._unread += await self._more()
        line, _, self._unread = self._unread.partition(b"\n")
        return line

    async def read(self, most: int) -> bytes:
        data = self._unread or await self._more()
        self._unread = data[most:]
        return data[:most]

    async def _more(self) -> bytes:
        if not (data := await anext(self._chunks, b"")):
            raise BadInput("The upload was cut short; try again.")
        return data


@asynccontextmanager
async def received(chunks: AsyncIterator[bytes]) -> AsyncIterator[Form]:
    body = _Body(chunks)
    try:
        head = validate(_Head, parse_shallow(await body.line()), "the form")
    except ValueError as error:
        raise BadInput("The form is not JSON.") from error
    most = load_settings().max_shared_mb
    if sum(file.size for file in head.files) > most * MB:
        raise BadInput(f"The files come to over {most} MB; hand in less, or raise `max_shared_mb`.")
    with tempfile.TemporaryDirectory(prefix="hotdesk-upload-") as temporary:
        inputs = Path(temporary, "inputs")
        inputs.mkdir()
        yield Form(head.fields, [await _store(body, file, inputs) for file in head.files], inputs.parent)


async def _store(body: _Body, announced: _Announced, inputs: Path) -> Path:
    wanted = safe_name(announced.name).replace("\\", "/").rpartition("/")[2]
    if wanted in ("", ".", "..") or len(wanted.encode()) > _LONGEST_NAME:
        raise BadInput(f"A file cannot be called {announced.name!r:.80}; rename it.")
    with open_folder(inputs) as folder, new_file(folder, name := free_name(wanted, folder)) as file:
        left = announced.size
        while left:
            left -= file.write(await body.read(left))
    return inputs / name
