"""Turns for the fake model, and running the real command against it."""

import json

from tests.support.vendor import Vendor


def desktop(*actions):
    return ["desktop", {"actions": list(actions)}]


def shell(command, **fields):
    return ["shell", {"command": command, **fields}]


def finish(answer="Done.", outcome="done", **fields):
    return ["finish", {"outcome": outcome, "answer": answer, **fields}]


def play(hotdesk, script, *arguments, task="Do it", wire="anthropic", env=None, **vendor_options):
    """Returns the result, with the process's exit code and standard error added, and the fake vendor."""
    with Vendor(script, wire, **vendor_options) as vendor:
        flags = ["--network", "none", "--json", *vendor.args, *arguments]
        done = hotdesk("run", task, *flags, env=vendor.env | (env or {}))
    assert done.stdout, done.stderr
    return json.loads(done.stdout) | {"exit": done.returncode, "stderr": done.stderr}, vendor
