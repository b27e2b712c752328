"""Serving the page on the loopback."""

import asyncio
import secrets
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from runner.errors import BadInput
from runner.runs.store import is_alive, run_ids
from runner.web.address import Address, advertised
from runner.web.guard import Guard
from runner.web.routes import application

IDLE_SECONDS = 300
"""A tab in the background may ask only once a minute."""


def serve(port: int, announce: Callable[[Address], None], *, until_idle: bool = False) -> None:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise BadInput(f"Port {port} is taken or not allowed; choose another, or leave --port out.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address = Address(listener.getsockname()[1], secrets.token_urlsafe(24))
    guard = Guard(application(address), address)
    config = uvicorn.Config(
        guard,
        ws="websockets-sansio",
        ws_max_size=2**20,
        ws_per_message_deflate=False,
        lifespan="off",
        proxy_headers=False,
        # Anything chattier would log addresses, which hold the token.
        log_level="warning",
        timeout_graceful_shutdown=2,
    )
    server = uvicorn.Server(config)

    async def end_when_idle() -> None:
        while (left := guard.last_used + IDLE_SECONDS - time.monotonic()) > 0 or _has_live_run():
            await asyncio.sleep(left if left > 0 else IDLE_SECONDS)
        server.should_exit = True

    async def run() -> None:
        idling = asyncio.create_task(end_when_idle()) if until_idle else None
        await server.serve([listener])
        if idling:
            idling.cancel()

    with listener, advertised(address), suppress(KeyboardInterrupt):
        announce(address)
        asyncio.run(run())


def _has_live_run() -> bool:
    """Its `--watch` may have printed this page's address, to be opened once the run asks for something."""
    return any(map(is_alive, run_ids()))
