"""Who may speak to the page's server, and what a browser may do with its answers."""

import secrets
import time

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from runner.web.address import Address

_PAGE_POLICY = (
    # noVNC draws from data: addresses.
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_DATA_POLICY = "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"
_HEADERS = {
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
}


class Guard:
    """The token is never a cookie, which a browser would also send to every other port of 127.0.0.1."""

    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app = app
        self._token = address.token.encode()
        self._hosts = {f"{name}:{address.port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}
        self.last_used = time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_data = scope["path"].startswith("/api/")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS | {"content-security-policy": _DATA_POLICY if is_data else _PAGE_POLICY})
                headers.setdefault("cache-control", "no-store" if is_data else "no-cache")
            await send(message)

        if not (refusal := self._refusal(HTTPConnection(scope), is_data)):
            await self._app(scope, receive, send_guarded)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send_guarded)

    def _refusal(self, connection: HTTPConnection, is_data: bool) -> tuple[int, str] | None:
        host = connection.headers.get("host")
        if host not in self._hosts or connection.headers.get("origin") not in (None, f"http://{host}"):
            return 403, "This page answers only to itself, at the address that `hotdesk ui` printed."
        if is_data:
            if not secrets.compare_digest(connection.query_params.get("token", "").encode(), self._token):
                return 401, "Open the address that `hotdesk ui` printed."
            self.last_used = time.monotonic()
        return None
