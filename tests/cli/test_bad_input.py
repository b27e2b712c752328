"""Refused before any model call, in one sentence, with the right exit code."""

import pytest

from tests.support.vendor import Vendor

FILES = {
    "plain.txt": "x",
    "broken.toml": "task = ",
    "typo.toml": 'task = "x"\nmax_step = 3',
    "ports.toml": 'task = "x"\nexpose = [22]',
    "endpoint.toml": 'task = "x"\nbase-url = "http://127.0.0.1:9/v1"',
    "approves.toml": 'task = "x"\napprove = ["all"]',
    "loose.toml": 'task = "x"\nnetwork = "open"',
    "job/outside.toml": 'task = "x"\ninput = "../plain.txt"',
    "bad.json": '{"type": "objekt"}',
    "remote.json": '{"$ref": "http://127.0.0.1:9/a.json"}',
}


@pytest.mark.parametrize(
    ("arguments", "env", "code", "words"),
    [
        ([], {}, 2, "no task"),
        (["x", "-i", "absent.csv"], {}, 2, "absent.csv"),
        (["x", "-o", "plain.txt/out"], {}, 2, "plain.txt"),
        (["x", "--model", "acme/big"], {}, 2, "acme"),
        (["x", "--network", "some"], {}, 2, "'some' is not one of"),
        (["x", "--max-steps", "0"], {}, 2, "max_steps"),
        (["x", "--max-cost", "nan"], {}, 2, "max_cost"),
        (["x", "--screen", "huge"], {}, 2, "WIDTHxHEIGHT"),
        (["x", "--expose", "70000"], {}, 2, "65535"),
        (["x", "--expect", "../up.txt"], {}, 2, "--expect"),
        (["x", "--approve", "anything"], {}, 2, "'buy'"),
        (["x", "--runtime", "absent"], {}, 2, "runtime"),
        (["x", "--open", "absent.xlsx"], {}, 2, "absent.xlsx"),
        (["x", "--secret", "UNSET@shop.example"], {}, 2, "UNSET"),
        (["x", "--secret", "PW@http://shop.example"], {"PW": "hunter22"}, 2, "HTTPS"),
        (["x", "--schema", "bad.json"], {}, 2, "objekt"),
        (["x", "--schema", "remote.json"], {}, 2, "refers to"),
        (["x", "--schema", "plain.txt"], {}, 2, "not valid JSON"),
        (["--file", "broken.toml"], {}, 2, "not valid TOML"),
        (["--file", "typo.toml"], {}, 2, "Did you mean `max_steps`"),
        (["--file", "ports.toml"], {}, 2, "`expose`"),
        (["--file", "endpoint.toml"], {}, 2, "`base_url`"),
        (["--file", "approves.toml"], {}, 2, "`approve`"),
        (["--file", "loose.toml"], {}, 2, "`network`"),
        (["--file", "job/outside.toml"], {}, 2, "outside"),
        (["x"], {"HOTDESK_MAX_STEP": "3"}, 2, "Did you mean `max_steps`"),
        (["x"], {"ANTHROPIC_API_KEY": ""}, 3, "ANTHROPIC_API_KEY"),
        (["x"], {"DOCKER_HOST": "unix://absent.sock"}, 3, "Docker"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_is_refused_at_once(hotdesk, tmp_path, arguments, env, code, words):
    (tmp_path / "job").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    with Vendor([]) as vendor:
        done = hotdesk("run", *arguments, env=vendor.env | env)
    assert (done.returncode, done.stdout, vendor.requests) == (code, "", [])
    assert words in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not list(tmp_path.glob("home/runs/*"))


def test_settings_layer_as_file_then_variables_then_flags(tmp_path, monkeypatch):
    from runner.settings import load_settings

    monkeypatch.setenv("HOTDESK_HOME", str(tmp_path))
    (tmp_path / "hotdesk.toml").write_text("max_steps = 1\nmax_cost = 1\ntimeout = 1")
    monkeypatch.setenv("HOTDESK_MAX_COST", "2")
    monkeypatch.setenv("HOTDESK_TIMEOUT", "2")
    monkeypatch.setenv("HOTDESK_EXPOSE", "80, 81")
    settings = load_settings({"timeout": 3})
    assert (settings.max_steps, settings.max_cost, settings.timeout, settings.expose) == (1, 2, 3, (80, 81))


def test_doctor_names_what_is_lacking_and_passes_when_nothing_is(hotdesk):
    lacking = hotdesk("doctor")
    assert lacking.returncode == 3
    assert [line.split()[:2] for line in lacking.stdout.splitlines()] == [
        *(["ok", subject] for subject in ("engine", "image", "mount", "memory")),
        ["FIX", "key"],
    ]
    assert hotdesk("doctor", env={"ANTHROPIC_API_KEY": "x"}).returncode == 0
    assert "FIX engine" in hotdesk("doctor", env={"DOCKER_HOST": "unix://absent.sock"}).stdout
    assert hotdesk("ls").stdout == ""
