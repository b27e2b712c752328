"""The checks of `hotdesk doctor`."""

import asyncio
import os
from collections.abc import Callable, Iterator

from docker import APIClient

from runner.desktop.road import Road
from runner.desktop.session import Ending, Observer, Session, conduct
from runner.errors import EnvironmentFault, HotdeskError
from runner.models import choose_model
from runner.runs.reader import remove_run
from runner.runs.task import Task
from runner.sandbox.engine import connect
from runner.sandbox.image import image_tag
from runner.settings import Settings, load_settings

Finding = tuple[str, bool, str]


def findings() -> Iterator[Finding]:
    settings = load_settings()
    engine = _finding("engine", lambda: f"Docker {connect().version()['Version']}")
    yield engine
    if engine[1]:
        image = _finding("image", lambda: _image(connect()))
        yield image
        yield (
            _finding("mount", lambda: _mount(settings)) if image[1] else ("mount", False, "This needs the image first.")
        )
        yield _finding("memory", lambda: _memory(connect(), settings))
    yield _finding("key", lambda: choose_model(settings.model, settings.base_url, settings.presets, os.environ).label)


def _finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return subject, True, check()
    except HotdeskError as error:
        return subject, False, str(error)


def _image(engine: APIClient) -> str:
    tag = image_tag()
    if not engine.images(tag, quiet=True):
        raise EnvironmentFault("It is not built yet; run `hotdesk image build`, or let the first run do it.")
    return tag


def _mount(settings: Settings) -> str:
    async def nothing(_: Session, __: Road) -> Ending:
        return Ending("succeeded", "")

    result = asyncio.run(conduct(Task(kind="desk", settings=settings), nothing, Observer()))
    remove_run(result.dir)
    if result.status != "succeeded":
        raise EnvironmentFault(result.reason)
    return f"A desktop starts, and shares a folder in {result.dir.parent}"


def _memory(engine: APIClient, settings: Settings) -> str:
    megabytes = engine.info()["MemTotal"] // 2**20
    if megabytes < settings.memory_mb:
        raise EnvironmentFault(
            f"Docker has {megabytes} MB and a desktop may take {settings.memory_mb}; give it more, or lower memory_mb."
        )
    return f"Docker has {megabytes} MB, and a desktop may take {settings.memory_mb}"
