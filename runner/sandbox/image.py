"""The desktop image: named by its content, and built when the engine lacks it."""

import fcntl
import os
import re
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

import docker
from docker.errors import APIError, DockerException

from runner.errors import BadInput, EnvironmentFault
from runner.sandbox.bootstrap import ensure_base
from runner.sandbox.build_context import (
    Context,
    archive,
    desktop_context,
    digest,
    extension_context,
    extension_folder,
)

REPOSITORY = "hotdesk-desktop"


class _BuildFailed(Exception):
    """Holds the step that failed and its last words."""


def image_tag() -> str:
    """The image that a desktop runs, whether or not it has been built."""
    return _tag(desktop_context(), extension_context())


def ensure_image(client: docker.APIClient, progress: Callable[[str], None]) -> str:
    """Builds the image if it is missing, and returns its tag. Blocks for minutes the first time."""
    desktop, extension = desktop_context(), extension_context()
    stock, tag = _tag(desktop), _tag(desktop, extension)
    try:
        if not _exists(client, tag):
            with _build_lock(progress):
                if not _exists(client, stock):
                    _build_desktop(client, desktop, stock, progress)
                if not _exists(client, tag):
                    _build_extension(client, extension, stock, tag, progress)
    except (DockerException, OSError) as error:
        raise EnvironmentFault(
            f"The desktop image could not be built ({error}); check that Docker works and has 3 GB of disk free."
        ) from error
    return tag


def remove_outdated_images(client: docker.APIClient) -> list[str]:
    """Removes the desktop images of other versions, except those that a container uses, and returns their tags."""
    desktop = desktop_context()
    current = {_tag(desktop), _tag(desktop, extension_context())}
    tags = {tag for image in client.images(REPOSITORY) for tag in image["RepoTags"] if tag.startswith(f"{REPOSITORY}:")}
    removed = []
    for tag in sorted(tags - current):
        try:
            client.remove_image(tag)
        except APIError as error:
            if error.status_code not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
                raise EnvironmentFault(f"Docker could not remove {tag}: {error.explanation}.") from error
        else:
            removed.append(tag)
    return removed


def _tag(*contexts: Context) -> str:
    return f"{REPOSITORY}:{digest(*contexts)[:16]}"


def _exists(client: docker.APIClient, tag: str) -> bool:
    return bool(client.images(tag, quiet=True))


@contextmanager
def _build_lock(progress: Callable[[str], None]) -> Iterator[None]:
    # Not under HOTDESK_HOME, because every home shares the engine's images.
    with Path(tempfile.gettempdir(), f"hotdesk-image-{os.getuid()}.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress("Waiting for another process that is building the desktop image")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _build_desktop(client: docker.APIClient, context: Context, tag: str, progress: Callable[[str], None]) -> None:
    base = ensure_base(client, progress)
    progress("Building the desktop image; the first time takes a few minutes")
    try:
        _build(client, context, base, tag, progress)
    except _BuildFailed as failure:
        raise EnvironmentFault(
            f"The desktop image failed to build ({failure}); check that Docker reaches deb.debian.org "
            "and has 3 GB of disk free, then run `hotdesk image build`."
        ) from failure


def _build_extension(
    client: docker.APIClient, context: Context, base: str, tag: str, progress: Callable[[str], None]
) -> None:
    dockerfile = extension_folder() / "Dockerfile"
    if not re.search(rb"(?im)^\s*FROM\s+\$\{?BASE\b", context["Dockerfile"].data):
        raise BadInput(f"{dockerfile} must build on the desktop; start it with the lines `ARG BASE` and `FROM $BASE`.")
    progress(f"Building {dockerfile}")
    try:
        _build(client, context, base, tag, progress)
    except _BuildFailed as failure:
        raise BadInput(f"{dockerfile} failed to build ({failure}); correct it or move it away.") from failure


def _build(client: docker.APIClient, context: Context, base: str, tag: str, progress: Callable[[str], None]) -> None:
    try:
        messages = client.build(
            fileobj=archive(context),
            custom_context=True,
            tag=tag,
            buildargs={"BASE": base},
            # The host's own route to Debian's mirrors; behind a VPN or a firewall Docker's bridge often has none.
            network_mode="host",
            rm=True,
            forcerm=True,
            decode=True,
        )
        _follow(messages, progress)
    except APIError as error:
        raise _BuildFailed(error.explanation) from error


def _follow(messages: Iterable[dict[str, str]], progress: Callable[[str], None]) -> None:
    """Reports each step that is not cached, and raises if one fails."""
    step = "the start"
    output: deque[str] = deque(maxlen=2)
    for message in messages:
        if "error" in message:
            raise _BuildFailed(f"at {step}: {' '.join(output) or message['error'].strip()}"[:400])
        for line in re.sub(r"\x1b\[[\d;]*m", "", message.get("stream", "")).splitlines():
            if started := re.match(r"Step (\d+)/(\d+) : ", line):
                step = f"step {started[1]} of {started[2]}"
                output.clear()
            elif line.startswith(" ---> Running in"):
                progress(f"Building the image: {step}")
            elif line.strip() and "Removing intermediate container" not in line and not line.startswith(" --->"):
                output.append(line.strip())
