import pytest

from runner.runs.run import Run
from runner.runs.task import Task
from runner.settings import Settings


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("HOTDESK_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "state"


@pytest.fixture
def start():
    def start(settings=None, **task):
        return Run.create(Task(settings=Settings(**settings or {}), **task))

    return start


@pytest.fixture
def write(tmp_path):
    def write(path, text="text"):
        path = tmp_path / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write
