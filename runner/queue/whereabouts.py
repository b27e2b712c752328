"""Which queue this home uses. It imports nothing slow, so any command may ask."""

from pathlib import Path

from runner.home import home
from runner.settings import load_settings

_urls: dict[Path, str | None] = {}


def shared_url() -> str | None:
    """Read once, so that a worker does not change queues under its tasks."""
    if home() not in _urls:
        _urls[home()] = load_settings().database_url
    return _urls[home()]


def local_file() -> Path:
    return home() / "queue.sqlite"


def has_queue() -> bool:
    return bool(shared_url()) or local_file().exists()
