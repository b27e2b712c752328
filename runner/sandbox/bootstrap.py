"""The Debian image under the desktop: pulled if a registry answers, and otherwise made from Debian's packages."""

import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

import docker
from docker.errors import APIError

from runner.errors import EnvironmentFault

OFFICIAL = "debian:13-slim"
BOOTSTRAPPED = "hotdesk-debian:13"

_SUITE = "trixie"
_MIRROR = "http://deb.debian.org/debian"
_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_SOURCES = f"""\
deb {_MIRROR} {_SUITE} main
deb {_MIRROR} {_SUITE}-updates main
deb {_MIRROR}-security {_SUITE}-security main
"""
# What the official slim image leaves out too: half of the whole.
_LEFT_OUT = ("dev/", "var/cache/apt/", "var/lib/apt/lists/", "usr/share/locale/", "usr/share/man/", "usr/share/info/")


def ensure_base(client: docker.APIClient, progress: Callable[[str], None]) -> str:
    """The name of a Debian 13 image that the engine holds."""
    for name in (OFFICIAL, BOOTSTRAPPED):
        if client.images(name, quiet=True):
            return name
    progress(f"Pulling {OFFICIAL}")
    if _pull(client):
        return OFFICIAL
    if sys.platform != "linux" or os.geteuid() != 0:
        raise EnvironmentFault(
            f"Docker cannot pull {OFFICIAL}; make `docker pull {OFFICIAL}` work, load that image with `docker load`, "
            "or run `hotdesk image build` once as root on Linux to make it from Debian's packages."
        )
    progress(f"{OFFICIAL} cannot be pulled; making it from Debian's packages")
    _install_debootstrap()
    _bootstrap(client)
    return BOOTSTRAPPED


def _pull(client: docker.APIClient) -> bool:
    try:
        return not any("error" in message for message in client.pull(OFFICIAL, stream=True, decode=True))
    except APIError:
        return False


def _install_debootstrap() -> None:
    if shutil.which("debootstrap") and _KEYRING.exists():
        return
    if not shutil.which("apt-get"):
        raise EnvironmentFault(
            f"Docker cannot pull {OFFICIAL}; install debootstrap and Debian's archive keyring ({_KEYRING}) "
            "so that it can be made from Debian's packages."
        )
    # One unreachable source of the host's fails the update, though the others are enough.
    subprocess.run(["apt-get", "update"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    _run("apt-get", "install", "--yes", "--no-install-recommends", "debootstrap", "debian-archive-keyring")


def _bootstrap(client: docker.APIClient) -> None:
    # Not /tmp, which is often mounted nodev or noexec.
    with tempfile.TemporaryDirectory(prefix="hotdesk-", dir="/var/tmp") as folder:
        root, archive = Path(folder, "root"), Path(folder, "root.tar")
        # With a keyring named, a missing or bad signature is an error and not a warning.
        _run("debootstrap", "--variant=minbase", f"--keyring={_KEYRING}", _SUITE, str(root), _MIRROR)
        (root / "etc/apt/sources.list").write_text(_SOURCES)
        with tarfile.open(archive, "w") as tar:
            tar.add(root, ".", filter=_slim)
        repository, tag = BOOTSTRAPPED.split(":")
        client.import_image_from_file(str(archive), repository, tag)


def _slim(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if not member.isdir() and member.name.removeprefix("./").startswith(_LEFT_OUT) else member


def _run(*command: str) -> None:
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
        check=False,
    )
    if done.returncode:
        last_line = done.stdout.strip().rpartition("\n")[2]
        raise EnvironmentFault(
            f"Docker cannot pull {OFFICIAL} and {command[0]} failed too ({last_line}); "
            f"check that this host reaches Docker Hub or {_MIRROR}."
        )
