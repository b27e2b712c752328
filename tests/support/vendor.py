"""A fake model provider on loopback, which plays a script and holds every request to the vendor's rules.

    with Vendor([["Clicking.", ["left_click", {"coordinate": [5, 9]}]], [["finish", {...}]]]) as vendor:
        run(env=vendor.env, args=vendor.args)
    assert "the task" in vendor.told(0)

A turn is a list of texts and `[name, arguments]` calls, a `CutShort` of them, a `Fault`, or a function from the text
just told to one of those. The script is a list of turns, or one such function for all. A call is of the vendor's
computer tool unless the request declares a tool of that name. Anthropic's names work on every wire, and coordinates
are sent as written. On the openai and gemini wires, a `safety` argument makes the vendor ask for a person's consent.
"""

import json
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.vendor_anthropic import Anthropic
from tests.support.vendor_chat import Compatible, OpenRouter
from tests.support.vendor_dialect import KEY, CutShort, Seen
from tests.support.vendor_gemini import Gemini
from tests.support.vendor_openai import OpenAI

__all__ = ["KEY", "WIRES", "CutShort", "Fault", "Vendor"]

WIRES = {"anthropic": Anthropic, "openai": OpenAI, "gemini": Gemini, "compatible": Compatible, "openrouter": OpenRouter}


@dataclass
class Fault:
    """An HTTP error, a dropped connection, or with `body` any reply at all."""

    status: int = 500
    message: str = "Something broke"
    headers: dict = field(default_factory=dict)
    body: dict | str | None = None
    drop: bool = False


class Vendor:
    def __init__(self, script, wire="anthropic", *, model=None, delay=0, validate=True, vision=True):
        """`delay` is seconds, or a list of them by turn. `vision` may be "refuses" or "drops"."""
        self.dialect = WIRES[wire]()
        self.model = f"{wire}/{model or self.dialect.model}"
        self.requests, self.times, self.headers, self.usage, self.violations = [], [], [], [], []
        self.probes = []
        """One-token requests, which are answered outside the script."""
        self._script = script if callable(script) else list(script)
        self._delay, self._validate, self._vision = delay, validate, vision
        self._cached, self._checked = set(), set()
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.vendor = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{self.dialect.prefix}"
        variables = self.dialect.variables
        self.env = dict(zip(variables, (KEY, self.url), strict=False))
        self.args = ["--model", self.model, *([] if variables else ["--base-url", self.url])]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.violations, "\n".join(self.violations)

    def told(self, index):
        """All the text in a request that follows the model's last turn."""
        return "\n".join(part for part in self.dialect.news(self.requests[index]) if isinstance(part, str))

    def images(self, index):
        return [part for part in self.dialect.news(self.requests[index]) if isinstance(part, bytes)]

    def system(self, index=0):
        return self.dialect.system(self.requests[index])

    def tools(self, index=0):
        """The names of the declared tools, without the vendor's own."""
        return self.dialect.declared(self.requests[index])

    def answer(self, path, headers, content, arrived):
        body = json.loads(content, object_hook=_share_strings)
        seen = Seen(self.dialect, path, headers, body, len(content), counts_pictures=self._vision != "drops")
        is_probe = body.get("max_tokens") == 1
        with self._lock:
            index = len(self.requests)
            if is_probe:
                self.probes.append(body)
            else:
                self.requests.append(body)
                self.times.append(arrived)
                self.headers.append(headers)
        try:
            if self._validate:
                self.dialect.check(seen, self._checked)
            if self._vision == "refuses" and seen.pictures:
                return Fault(500, "image input is not supported")
            turn = ["Hi"] if is_probe else self._next_turn(index)
            if isinstance(turn, Fault):
                return turn
            usage = seen.usage(self._cached)
            self.usage.append(usage)
            return Fault(200, body=self.dialect.reply(seen, turn, usage))
        except Exception as error:
            self.violations.append(f"Request {index}: {type(error).__name__}: {str(error)[:3000]}")
            return Fault(400, "The fake vendor found a fault; see the test's failure")

    def _next_turn(self, index):
        with self._lock:
            assert self._script, f"the script has no turn left for: {self.told(index)[:1000]}"
            turn = self._script if callable(self._script) else self._script.pop(0)
        self._closed.wait(sum(self._delay[index : index + 1]) if isinstance(self._delay, list) else self._delay)
        return turn(self.told(index)) if callable(turn) else turn


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        # A client that was stopped in mid-request is no fault.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        arrived, length = time.time(), int(self.headers["content-length"])
        content = self.rfile.read(length)
        headers = {name.lower(): value for name, value in self.headers.items()}
        whole = len(content) == length
        reply = self.server.vendor.answer(self.path, headers, content, arrived) if whole else Fault(drop=True)
        if reply.drop:
            self.close_connection = True
            return
        body = {"error": {"message": reply.message}} if reply.body is None else reply.body
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(reply.status)
        for name, value in {
            "content-type": "application/json",
            "content-length": len(content),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)


def _share_strings(entry):
    """Each request repeats the pictures of the one before; this keeps one copy of each."""
    return {key: sys.intern(value) if isinstance(value, str) else value for key, value in entry.items()}
