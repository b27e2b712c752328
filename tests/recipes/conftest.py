import json

import pytest
import tomli_w


@pytest.fixture
def write(tmp_path):
    def write(*steps, **keys):
        path = tmp_path / "recipe.toml"
        path.write_text(tomli_w.dumps({"version": 1, **keys, "step": list(steps)}))
        return path

    return write


@pytest.fixture
def replay(hotdesk):
    """The result of the real command, with its exit code added."""

    def replay(*arguments, env=None):
        done = hotdesk("replay", *arguments, "--network", "none", "--json", env=env)
        assert done.stdout, done.stderr
        return json.loads(done.stdout) | {"exit": done.returncode}

    return replay
