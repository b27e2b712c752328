import asyncio
import json

import pytest

from runner.errors import BadInput
from runner.runs.control import MAX_REQUEST, request
from runner.runs.control_server import serve_control


async def say(text):
    return text


@pytest.mark.parametrize(
    ("command", "arguments", "words"),
    [
        ("shout", {}, "does not take"),
        ("say", {"txet": "a"}, "txet"),
        ("say", {"text": json.loads("[" * 99 + "]" * 99)}, "64 levels"),
        ("say", {"text": "a" * MAX_REQUEST}, "16 MB"),
    ],
)
async def test_a_bad_request_gets_a_sentence_and_the_owner_goes_on(tmp_path, command, arguments, words):
    async with serve_control(tmp_path, {"say": say}):
        with pytest.raises(BadInput, match=words):
            await asyncio.to_thread(request, tmp_path, command, **arguments)
        assert await asyncio.to_thread(request, tmp_path, "say", text="still here") == "still here"
