"""The service of the second container, which has `/shared` and nothing else: shell commands, and reading files."""

import asyncio
import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from PIL import Image

from runner.guest.checker import check
from runner.guest.office.bridge import Bridge, NotRunning, kind_of, properties
from runner.guest.office.documents import FORMATS, document_text
from runner.guest.serve import open_channel
from runner.wire.channel import Failure
from runner.wire.shapes import MAX_TEXT
from runner.wire.waiting import until

MAX_OUTPUT = 16_000
_OFFICE_SUFFIXES = {suffix for formats in FORMATS.values() for suffix in formats} - {".csv", ".txt", ".html", ".pdf"}
_PLAIN_FILTERS = ("Text", "HTML", "generic_")


async def shell(command: str, seconds: float) -> tuple[int, str]:
    # A file and not a pipe, which a process left in the background would hold open.
    with tempfile.TemporaryFile() as output:
        process = await asyncio.create_subprocess_exec(
            "bash", "-c", command, cwd="/shared", stdout=output, stderr=output, start_new_session=True
        )
        try:
            await asyncio.wait_for(process.wait(), seconds)
        except TimeoutError:
            raise Failure(f"Stopped after {seconds:g} s.\n{_both_ends(output)}") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        return await process.wait(), _both_ends(output)


def _both_ends(output: IO[bytes]) -> str:
    size, half = os.fstat(output.fileno()).st_size, MAX_OUTPUT // 2
    if size <= MAX_OUTPUT:
        return os.pread(output.fileno(), size, 0).decode(errors="replace")
    start, end = (os.pread(output.fileno(), half, at).decode(errors="replace") for at in (0, size - half))
    return f"{start}\n[{size - MAX_OUTPUT:,} bytes left out]\n{end}"


class Reader:
    def __init__(self) -> None:
        self._bridge = Bridge("reader")
        self._office: subprocess.Popen[bytes] | None = None

    async def read(self, path: str, reference: str | None = None, most_rows: int | None = None) -> str:
        """What a file holds. Fails if it does not open as what its name says."""
        file = Path(path)
        if not file.is_file():
            raise Failure(f"{path} does not exist.")
        suffix = file.suffix.lower()
        if suffix in _OFFICE_SUFFIXES:
            await self.start_office()
            text = await self._bridge.on_desktop(lambda desktop: _office_text(desktop, file, reference, most_rows))
        elif reference:
            raise Failure("`range` needs a spreadsheet file, such as xlsx or ods.")
        else:
            text = await asyncio.to_thread(_other_text, file)
        return text[:MAX_TEXT]

    async def start_office(self) -> None:
        if self._office is None or self._office.poll() is not None:
            self._office = subprocess.Popen(["/opt/hotdesk/bin/office-reader"], stderr=subprocess.DEVNULL)

        async def answers() -> bool:
            with suppress(NotRunning):
                return await self._bridge.on_desktop(bool)
            return False

        if not await until(answers, 40, every=0.05):
            raise Failure("LibreOffice did not start.")


def _office_text(desktop: Any, file: Path, reference: str | None, most_rows: int | None) -> str:
    document = desktop.loadComponentFromURL(file.as_uri(), "_blank", 0, properties(Hidden=True, ReadOnly=True))
    if document is None:
        raise Failure(f"{file.name} does not open: it is damaged, or needs a password.")
    try:
        # LibreOffice opens anything, as plain text if it must.
        loaded_as = next(argument.Value for argument in document.getArgs() if argument.Name == "FilterName")
        is_right_kind = file.suffix.lower() in FORMATS.get(kind_of(document) or "", {})
        if loaded_as.startswith(_PLAIN_FILTERS) or not is_right_kind or not file.stat().st_size:
            raise Failure(f"{file.name} is not really a {file.suffix} file.")
        return document_text(document, reference, most_rows)
    finally:
        document.close(True)


def _other_text(file: Path) -> str:
    suffix = file.suffix.lower()
    if suffix == ".pdf":
        done = subprocess.run(["pdftotext", "-layout", file, "-"], capture_output=True, timeout=45)
        if done.returncode:
            raise Failure(f"{file.name} does not open as a PDF.")
        pages = done.stdout.decode(errors="replace").split("\f")[:-1]
        return "\n".join(f"## Page {n}\n{page.rstrip() or '(no text)'}" for n, page in enumerate(pages, 1))
    if suffix in (".png", ".jpg", ".jpeg", ".gif", ".webp"):
        try:
            with Image.open(file) as image:
                image.verify()
                return f"A {image.format} image of {image.width}x{image.height} pixels."
        except (OSError, SyntaxError):
            raise Failure(f"{file.name} does not open as an image.") from None
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(MAX_TEXT)
    return f"Binary data, {file.stat().st_size:,} bytes." if "\0" in text else text


async def main() -> None:
    reader = Reader()
    channel = await open_channel({"shell": shell, "read": reader.read, "prepare": reader.start_office, "check": check})
    await channel.run()
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(main())
