"""The files that an image is built from, read once so that its tag and its contents cannot disagree."""

import hashlib
import io
import tarfile
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from runner.errors import BadInput, EnvironmentFault
from runner.home import home, shipped

_PACKAGE = Path(__file__).parent.parent


class File(NamedTuple):
    data: bytes
    executable: bool = False


Context = Mapping[str, File]


def desktop_context(package: Path = _PACKAGE) -> Context:
    """`Dockerfile.desktop`, `images/`, and under `guest/` what the image holds in /opt/hotdesk."""
    source = shipped(package)
    mss = _installed("mss")
    paths = {
        "Dockerfile": source / "Dockerfile.desktop",
        **_named("images", source / "images", "*"),
        **_named("guest/runner/guest", package / "guest", "*.py", "*.js"),
        **_named("guest/runner/wire", package / "wire", "*.py"),
        **_named("guest/mss", mss, "*.py"),
    }
    # The host's `runner/__init__.py` would import the host's side.
    return {name: _text_file(path) for name, path in paths.items()} | {"guest/runner/__init__.py": File(b"")}


def extension_folder() -> Path:
    return home() / "image"


def extension_context() -> Context:
    """The user's own layer, byte for byte; empty if there is none."""
    folder = extension_folder()
    if not (folder / "Dockerfile").is_file():
        return {}
    try:
        return {
            path.relative_to(folder).as_posix(): File(path.read_bytes(), bool(path.stat().st_mode & 0o100))
            for path in _files(folder, "*")
        }
    except OSError as error:
        raise BadInput(f"Cannot read {error.filename}: {error.strerror}.") from error


def digest(*contexts: Context) -> str:
    total = hashlib.sha256()
    for context in contexts:
        for name, file in sorted(context.items()):
            total.update(f"{name!a} {file.executable} {len(file.data)}\n".encode())
            total.update(file.data)
    return total.hexdigest()


def archive(context: Context) -> io.BytesIO:
    """A tar file without owners or times, so that the engine's layer cache hits from any checkout."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, file in sorted(context.items()):
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(file.data), 0o755 if file.executable else 0o644
            tar.addfile(member, io.BytesIO(file.data))
    buffer.seek(0)
    return buffer


def _installed(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise EnvironmentFault(f"The `{name}` package is missing; install Hotdesk again with its dependencies.")
    return Path(spec.origin).parent


def _files(folder: Path, *patterns: str) -> Iterable[Path]:
    return (path for pattern in patterns for path in folder.rglob(pattern) if path.is_file())


def _named(prefix: str, folder: Path, *patterns: str) -> dict[str, Path]:
    return {f"{prefix}/{path.relative_to(folder).as_posix()}": path for path in _files(folder, *patterns)}


def _text_file(path: Path) -> File:
    # A checkout on Windows keeps neither line endings nor execute bits.
    data = path.read_bytes().replace(b"\r\n", b"\n")
    return File(data, executable=data.startswith(b"#!"))
