"""Naming, building and removing the image, and what a user is told when that cannot be done."""

import os
import shutil
import tarfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from runner.errors import BadInput, EnvironmentFault
from runner.sandbox import bootstrap, image
from runner.sandbox.build_context import archive, desktop_context, digest
from runner.sandbox.engine import connect
from runner.sandbox.image import ensure_image, image_tag, remove_outdated_images

REPO = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def extension(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTDESK_HOME", str(tmp_path / "home"))
    folder = tmp_path / "home" / "image"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def package(tmp_path):
    """The `runner` folder of a copy of the checkout."""
    root = tmp_path / "checkout"
    for name in ("images", "runner"):
        shutil.copytree(REPO / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(REPO / "Dockerfile.desktop", root)
    return root / "runner"


@pytest.fixture
def client():
    with connect() as engine:
        yield engine


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("../Dockerfile.desktop", True),
        ("../images/root/etc/new.conf", True),
        ("guest/new.py", True),
        ("guest/firefox.js", True),
        ("wire/__init__.py", True),
        ("guest/new.pyc", False),
        ("settings.py", False),
        ("__init__.py", False),
    ],
)
def test_the_tag_follows_only_what_the_image_holds(package, name, counts):
    before = digest(desktop_context(package))
    (package / name).write_text("# changed\n")
    assert (digest(desktop_context(package)) != before) == counts


def test_a_checkout_from_windows_gives_the_same_image(package):
    before = archive(desktop_context(package)).getvalue()
    for path in package.parent.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
            path.chmod(0o600)
    assert archive(desktop_context(package)).getvalue() == before
    with tarfile.open(fileobj=archive(desktop_context(package))) as tar:
        assert tar.getmember("images/root/opt/hotdesk/bin/session").mode == 0o755


def test_a_wheel_gives_the_same_image(package):
    before = desktop_context(package)
    (package / "bundled").mkdir()
    for name in ("Dockerfile.desktop", "images"):
        (package.parent / name).rename(package / "bundled" / name)
    assert desktop_context(package) == before


def test_an_extension_counts_in_the_tag_once_it_has_a_dockerfile(extension):
    stock = image_tag()
    (extension / "font.ttf").write_bytes(b"\r\n")
    assert image_tag() == stock
    (extension / "Dockerfile").write_text("ARG BASE\nFROM $BASE\n")
    extended = image_tag()
    (extension / "font.ttf").write_bytes(b"\n")
    assert len({stock, extended, image_tag()}) == 3


def test_callers_at_once_build_an_extension_once(client, extension):
    mark = uuid.uuid4().hex
    (extension / "Dockerfile").write_text(f"ARG BASE\nFROM $BASE\nLABEL mark={mark}\n")
    said = []
    with ThreadPoolExecutor() as pool:
        tags = set(pool.map(lambda _: ensure_image(connect(), said.append), range(3)))
    try:
        assert tags == {image_tag()}
        assert said.count(f"Building {extension / 'Dockerfile'}") == 1
        assert client.inspect_image(image_tag())["Config"]["Labels"]["mark"] == mark
        ensure_image(client, pytest.fail)
    finally:
        client.remove_image(image_tag())


@pytest.mark.parametrize(
    ("dockerfile", "message"),
    [
        ("FROM scratch\n", "ARG BASE"),
        ("ARG BASE\nFROM $BASE\nRUN echo no such font >&2; false\n", "step 3 of 3: no such font"),
        ("ARG BASE\nFROM $BASE\nRNU true\n", "RNU"),
        ("ARG BASE\nFROM $BASE\nCOPY absent.crt /\n", "absent.crt"),
    ],
)
def test_a_broken_extension_is_the_users_to_fix(client, extension, dockerfile, message):
    (extension / "Dockerfile").write_text(dockerfile)
    with pytest.raises(BadInput, match=message) as raised:
        ensure_image(client, print)
    assert str(extension) in str(raised.value)
    assert "\n" not in str(raised.value)


def test_only_outdated_images_are_removed(client, monkeypatch):
    built = ensure_image(client, print)
    # A repository of the test's own, so that the images of whoever runs it are safe.
    repository = f"hotdesk-test-{uuid.uuid4().hex}"
    monkeypatch.setattr(image, "REPOSITORY", repository)
    for tag in (f"{repository}:old", image_tag()):
        client.tag(built, *tag.split(":"))
    try:
        assert remove_outdated_images(client) == [f"{repository}:old"]
        assert client.images(built)
    finally:
        client.remove_image(image_tag())


def test_an_absent_engine_is_one_sentence_with_the_fix(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/absent.sock")
    with pytest.raises(EnvironmentFault, match=r"^Docker is not answering; start it"):
        connect()


def test_a_malformed_engine_address_is_named(monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", "gopher://")
    with pytest.raises(EnvironmentFault, match=r"gopher.*DOCKER_HOST"):
        connect()


class EngineWithoutRegistry:
    def images(self, name, quiet):
        return []

    def pull(self, name, stream, decode):
        return [{"error": "no route to host"}]


@pytest.mark.parametrize(("uid", "fix"), [(1000, "docker load"), (0, "install debootstrap")])
def test_a_host_that_cannot_get_debian_is_told_what_to_do(tmp_path, monkeypatch, uid, fix):
    monkeypatch.setattr(os, "geteuid", lambda: uid)
    monkeypatch.setattr(bootstrap.sys, "platform", "linux")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EnvironmentFault, match=fix):
        bootstrap.ensure_base(EngineWithoutRegistry(), print)
