"""noVNC's modules, read from the desktop image. A running desktop could have changed them, and is never asked."""

import io
import tarfile
import threading
from contextlib import closing

from docker.errors import DockerException

from runner.errors import BadInput, EnvironmentFault
from runner.home import home
from runner.sandbox.engine import connect
from runner.sandbox.image import REPOSITORY, image_tag

_IN_IMAGE = "/usr/share/novnc"
_MODULES = ("novnc/core/", "novnc/vendor/")


class NoVnc:
    def __init__(self) -> None:
        self._modules: dict[str, bytes] = {}
        self._loading = threading.Lock()

    def module(self, path: str) -> bytes:
        with self._loading:
            self._modules = self._modules or _modules_in(_archive())
        if path not in self._modules:
            raise BadInput("noVNC has no such module.")
        return self._modules[path]


def _archive() -> bytes:
    try:
        with closing(connect()) as engine:
            # After an upgrade, older runs may still be going on an image that this version has not built.
            images = engine.images(image_tag(), quiet=True) or engine.images(REPOSITORY, quiet=True)
            if not images:
                raise EnvironmentFault("The desktop image is not built yet; `hotdesk image build` builds it.")
            cached = home() / "novnc" / f"{images[0].rpartition(':')[2]}.tar"
            if not cached.exists():
                # Made only to be read from, and never started.
                container = engine.create_container(images[0], network_disabled=True)
                try:
                    archive = b"".join(engine.get_archive(container, _IN_IMAGE)[0])
                finally:
                    engine.remove_container(container, force=True)
                cached.parent.mkdir(exist_ok=True)
                for outdated in cached.parent.glob("*.tar"):
                    outdated.unlink(missing_ok=True)
                cached.with_suffix(".draft").write_bytes(archive)
                cached.with_suffix(".draft").replace(cached)
            return cached.read_bytes()
    except (DockerException, OSError) as error:
        raise EnvironmentFault(f"The viewer could not be read from the desktop image ({error}).") from error


def _modules_in(archive: bytes) -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return {
            member.name.removeprefix("novnc/"): file.read()
            for member in tar
            if member.isfile() and member.name.startswith(_MODULES) and (file := tar.extractfile(member))
        }
