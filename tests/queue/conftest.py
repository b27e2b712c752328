import pytest

from tests.queue.support import Machine


@pytest.fixture
def machine(hotdesk, tmp_path):
    """Makes a home of its own, and at the end checks that none has left a container."""
    made = []

    def make(name="home", **env):
        made.append(Machine(hotdesk, tmp_path / name, env))
        return made[-1]

    yield make
    for each in made:
        each.end_processes()
    for each in made:
        each.assert_no_container_is_left()
