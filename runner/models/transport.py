"""One request to a provider, tried again for as long as that can help."""

import asyncio
import json
import random
import re
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import httpx2

from runner.errors import ModelFault
from runner.models.endpoint import Endpoint
from runner.models.faults import AccountFault, RateLimited, Transient, diagnose
from runner.models.turn import Json
from runner.wire.nesting import parse_shallow

ATTEMPTS = 9
FIRST_CONTACT_ATTEMPTS = 3
"""A server that was never reached is more likely misnamed than busy."""
FIRST_WAIT, LONGEST_WAIT = 0.5, 8.0
LONGEST_ASKED_WAIT = 600
MAX_REPLY_MB = 4
TIMEOUT = httpx2.Timeout(600, connect=10)
_SPREAD = 0.2
"""Of a shared wait: those who kept it should not all come back in the same instant."""

limited_until: dict[str, float] = {}
"""When each provider's host takes requests again. All tasks of a process share it, and workers pass it on."""


def note_limit(host: str, until: float) -> None:
    limited_until[host] = max(limited_until.get(host, 0), min(until, time.time() + LONGEST_ASKED_WAIT))


class Transport:
    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None], on_sent: Callable[[], None]) -> None:
        """`on_sent` is called whenever a request has left and there is nothing to do but wait."""
        self._endpoint, self._notify, self._on_sent = endpoint, notify, on_sent
        self._reached = False
        is_local = urlsplit(endpoint.base_url).hostname in ("localhost", "127.0.0.1", "::1")
        self._client = httpx2.AsyncClient(timeout=TIMEOUT, trust_env=not is_local)

    async def close(self) -> None:
        await self._client.aclose()

    async def post(self, path: str, headers: dict[str, str], body: Json) -> Json:
        content = json.dumps(body).encode()
        attempt = 0
        while True:
            attempt, asked = attempt + 1, None
            await self._keep_shared_limit()
            try:
                response = await self._send(path, headers, content)
                asked = _asked_wait(response)
                return self._read(response)
            except Transient as fault:
                if attempt >= (ATTEMPTS if self._reached else FIRST_CONTACT_ATTEMPTS):
                    fix = "try again later" if self._reached else "check the address and that the server is up"
                    raise ModelFault(f"{fault}, {attempt} times over; {fix}.") from None
                if asked is not None and asked > LONGEST_ASKED_WAIT:
                    raise ModelFault(f"{fault}; try again in {asked / 60:.0f} minutes, as it asks.") from None
                backoff = min(FIRST_WAIT * 2 ** (attempt - 1), LONGEST_WAIT) * random.uniform(0.75, 1)
                wait = backoff if asked is None else asked
                if isinstance(fault, RateLimited):
                    note_limit(self._endpoint.host, time.time() + wait)
                self._notify(f"{fault}; trying again in {wait:.1f} s.")
            await asyncio.sleep(wait)

    async def _keep_shared_limit(self) -> None:
        while (wait := limited_until.get(self._endpoint.host, 0) - time.time()) > 0:
            if wait >= 1:
                self._notify(f"{self._endpoint.host} is limiting another task's requests; waiting {wait:.1f} s.")
            await asyncio.sleep(wait * random.uniform(1, 1 + _SPREAD))

    async def _send(self, path: str, headers: dict[str, str], content: bytes) -> httpx2.Response:
        try:
            return await self._client.post(
                self._endpoint.base_url + path,
                content=content,
                headers={"content-type": "application/json", **headers},
                extensions={"trace": self._trace},
            )
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            trouble = "dropped the request" if self._reached else "cannot be reached"
            cause = self._endpoint.fit_to_show(str(error) or type(error).__name__)
            raise Transient(f"{self._endpoint.host} {trouble} ({cause})") from None

    async def _trace(self, event: str, _: Json) -> None:
        if event.endswith("send_request_body.complete"):
            self._reached = True
            self._on_sent()

    def _read(self, response: httpx2.Response) -> Json:
        if len(response.content) > MAX_REPLY_MB * 10**6:
            raise ModelFault(f"{self._endpoint.host} sent a reply of over {MAX_REPLY_MB} MB; check the base URL.")
        status = response.status_code
        if response.is_success:
            try:
                body = parse_shallow(response.content)
            except ValueError:
                body = None
            if not isinstance(body, dict):
                raise ModelFault(f"{self._endpoint.host} did not answer as a model's API does; check the base URL.")
            if not body.get("error"):
                return body
            code = body["error"].get("code") if isinstance(body["error"], dict) else None
            status = code if isinstance(code, int) else 400 if str(code).startswith("invalid") else 500
        fault = diagnose(self._endpoint, status, response.text)
        advice = response.headers.get("x-should-retry")
        if advice == "false" and isinstance(fault, Transient):
            raise ModelFault(f"{fault}, and says that trying again will not help.")
        if advice == "true" and not isinstance(fault, AccountFault | Transient):
            raise Transient(str(fault).rstrip("."))
        raise fault


def _asked_wait(response: httpx2.Response) -> float | None:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", response.headers.get(header, "")):
            return float(response.headers[header]) * unit
    with suppress(ValueError):
        return max(parsedate_to_datetime(response.headers.get("retry-after", "")).timestamp() - time.time(), 0)
    in_body = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', response.text) if response.is_error else None
    return float(in_body[1]) if in_body else None
