"""One locked-down container, and the channel on its standard input and output."""

import asyncio
import socket
import threading
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docker import APIClient
from docker.errors import APIError, DockerException
from docker.types import LogConfig, Mount, Ulimit
from docker.utils.socket import STDOUT, SocketError, frames_iter

from runner.errors import ActionFailed, BadInput, DesktopDied, EnvironmentFault
from runner.runs.shared import container_user
from runner.sandbox.labels import labels_for
from runner.settings import Settings
from runner.wire.channel import Channel, Dialer, Failure
from runner.wire.frames import ChannelClosed

ANSWER_SECONDS = 60.0
"""Every guest call is bounded well below this, so a guest that takes longer has hung."""


@dataclass(frozen=True)
class Blueprint:
    """What the containers of one run have in common."""

    engine: APIClient
    image: str
    run_id: str
    shared: Path
    settings: Settings
    is_read_only: bool = False


class Container:
    def __init__(self, name: str, channel: Channel, last_words: bytearray) -> None:
        self.channel = channel
        self.ended = asyncio.create_task(channel.run())
        self._name = name
        self._last_words = last_words

    async def call(self, method: str, /, *, extra_seconds: float = 0, **arguments: Any) -> Any:
        """The answer is the guest's word, and so is untrusted."""
        try:
            async with asyncio.timeout(ANSWER_SECONDS + extra_seconds):
                return await self.channel.call(method, **arguments)
        except Failure as failure:
            raise ActionFailed(str(failure)) from failure
        except ChannelClosed as closed:
            raise self.death(str(closed)) from closed
        except TimeoutError as error:
            raise DesktopDied(f"The {self._name} stopped answering.") from error

    def death(self, reason: str) -> DesktopDied:
        lines = self._last_words.decode(errors="replace").strip().splitlines()
        detail = f" Its last message was: {lines[-1][:300]}" if lines else ""
        return DesktopDied(f"The {self._name} was lost: {reason}.{detail}")


@asynccontextmanager
async def start_container(
    blueprint: Blueprint, name: str, command: Sequence[str], environment: Mapping[str, str], dial: Dialer | None = None
) -> AsyncIterator[Container]:
    near, far = socket.socketpair()
    last_words = bytearray()
    # Shielded, because a container that was being made when the task was cancelled still has to be removed.
    starting = asyncio.create_task(asyncio.to_thread(_start, blueprint, command, environment, far, last_words))
    container = None
    try:
        await asyncio.shield(starting)
        reader, writer = await asyncio.open_connection(sock=near, limit=2**20)
        container = Container(name, Channel(reader, writer, is_host=True, dial=dial), last_words)
        yield container
    finally:
        if container:
            container.ended.cancel()
        else:
            near.close()
        with suppress(EnvironmentFault):
            await asyncio.to_thread(_remove, blueprint.engine, await starting)


def _start(
    blueprint: Blueprint,
    command: Sequence[str],
    environment: Mapping[str, str],
    pipe: socket.socket,
    last_words: bytearray,
) -> str:
    engine, container_id = blueprint.engine, None
    try:
        container_id = str(engine.create_container_from_config(_config(blueprint, command, environment))["Id"])
        # Attached before the start, or the first output is lost. Detach keys are looked for only with a terminal.
        attached = engine.attach_socket(container_id, {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1})
        engine.start(container_id)
    except (DockerException, OSError) as error:
        pipe.close()
        if container_id:
            _remove(engine, container_id)
        raise _explained(error, blueprint) from error
    _pump(getattr(attached, "_sock", attached), pipe, last_words, attached.close)
    return container_id


def _config(blueprint: Blueprint, command: Sequence[str], environment: Mapping[str, str]) -> dict[str, Any]:
    settings, engine = blueprint.settings, blueprint.engine
    uid, gid = container_user()
    file_bytes = settings.max_file_mb * 2**20
    host_config = engine.create_host_config(
        auto_remove=True,
        init=True,
        network_mode="none",
        cap_drop=["ALL"],
        security_opt=["no-new-privileges"],
        read_only=True,
        runtime=settings.runtime,
        mem_limit=f"{settings.memory_mb}m",
        memswap_limit=f"{settings.memory_mb}m",
        cpu_period=100_000,
        cpu_quota=int(settings.cpus * 100_000),
        pids_limit=settings.max_processes,
        shm_size="512m",
        ulimits=[
            Ulimit(name="fsize", soft=file_bytes, hard=file_bytes),
            Ulimit(name="nofile", soft=8192, hard=8192),
            Ulimit(name="core", soft=0, hard=0),
        ],
        # Any other driver would write the whole channel, typed secrets included, to the engine's disk.
        log_config=LogConfig(type="none"),
        tmpfs={"/tmp": "mode=1777,size=1g", "/home/desk": f"uid={uid},gid={gid},mode=700,size=1g"},
        mounts=[Mount("/shared", str(blueprint.shared), type="bind", read_only=blueprint.is_read_only)],
    )
    # Not `create_container`, which would copy the user's proxy settings, credentials and all, into the container.
    return dict(
        engine.create_container_config(
            blueprint.image,
            list(command),
            user=f"{uid}:{gid}",
            hostname="localhost",
            working_dir="/",
            environment=dict(environment),
            labels=labels_for(blueprint.run_id),
            # With this the engine closes the guest's input when the host process goes, and the guest ends itself.
            stdin_open=True,
            host_config=host_config,
        )
    )


def _explained(error: Exception, blueprint: Blueprint) -> Exception:
    detail = str(error.explanation if isinstance(error, APIError) else error).rstrip(".")
    if "bind source path" in detail or "mounts denied" in detail.lower():
        return unshared(blueprint.shared)
    return EnvironmentFault(f"Docker could not start the container: {detail}.")


def check_runtime(engine: APIClient, settings: Settings) -> None:
    if settings.runtime and settings.runtime not in (known := engine.info()["Runtimes"]):
        raise BadInput(f"Docker has no runtime {settings.runtime!r}; it has {', '.join(known)}.")


def unshared(folder: Path) -> EnvironmentFault:
    return EnvironmentFault(
        f"The container cannot use {folder}; use a local engine that is not rootless, and set HOTDESK_HOME "
        "to a folder that it shares."
    )


def _pump(engine_side: socket.socket, pipe: socket.socket, last_words: bytearray, close: Callable[[], None]) -> None:
    """Threads, because the engine's socket may be TLS or SSH, which asyncio cannot adopt."""

    def to_guest() -> None:
        with suppress(OSError):
            while data := pipe.recv(2**18):
                engine_side.sendall(data)
        with suppress(OSError):
            engine_side.shutdown(socket.SHUT_RDWR)

    def from_guest() -> None:
        with suppress(OSError, SocketError):
            for source, data in frames_iter(engine_side, tty=False):
                if source == STDOUT:
                    pipe.sendall(data)
                else:
                    last_words[:] = (last_words + data)[-2000:]
        with suppress(OSError):
            pipe.shutdown(socket.SHUT_RDWR)
        sender.join()
        pipe.close()
        close()

    engine_side.settimeout(None)
    sender = threading.Thread(target=to_guest, daemon=True)
    sender.start()
    threading.Thread(target=from_guest, daemon=True).start()


def _remove(engine: APIClient, container_id: str) -> None:
    """Returns once nothing in the container can write to the shared folder any more."""
    with suppress(DockerException, OSError):
        try:
            engine.remove_container(container_id, force=True)
        except APIError:
            # The engine is already removing it, or has done so.
            engine.wait(container_id, timeout=10, condition="removed")
