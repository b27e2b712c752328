"""Making a connection that the policy has allowed, directly or through the user's own proxy."""

import asyncio
import base64
import re
import socket
from collections.abc import Sequence
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

from runner.policy.hosts import SCHEME_PORTS, authority

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_SECONDS_EACH = 10
_MOST_ATTEMPTS = 4


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(address[0]) for *_, address in found]


def proxy_for(host: str, port: int) -> SplitResult | None:
    proxies = getproxies_environment()
    url = proxies.get("http" if port == 80 else "https") or proxies.get("all")
    if not url or proxy_bypass_environment(authority(host, port), proxies):
        return None
    try:
        proxy = urlsplit(url if "://" in url else f"http://{url}")
        if proxy.scheme in SCHEME_PORTS and proxy.hostname and proxy.port != 0:
            return proxy
    except ValueError:
        pass
    raise OSError("the proxy in the environment is not an http:// or https:// address")


async def dial(targets: Sequence[str], port: int, proxy: SplitResult | None = None) -> Streams:
    """Connects to the first of `targets` that answers."""
    failure = OSError("the name has no address")
    for target in targets[:_MOST_ATTEMPTS]:
        try:
            async with asyncio.timeout(_SECONDS_EACH):
                return await (_tunnel(proxy, target, port) if proxy else asyncio.open_connection(target, port))
        except OSError as error:
            failure = error
    raise failure


async def _tunnel(proxy: SplitResult, target: str, port: int) -> Streams:
    destination = authority(target, port)
    lines = [f"CONNECT {destination} HTTP/1.1", f"Host: {destination}"]
    if proxy.username:
        login = f"{unquote(proxy.username)}:{unquote(proxy.password or '')}"
        lines.append(f"Proxy-Authorization: Basic {base64.b64encode(login.encode()).decode()}")
    reader, writer = await asyncio.open_connection(
        proxy.hostname, proxy.port or SCHEME_PORTS[proxy.scheme], ssl=proxy.scheme == "https"
    )
    try:
        writer.write("\r\n".join([*lines, "", ""]).encode())
        await _accepted(reader)
    except BaseException:
        writer.close()
        raise
    return reader, writer


async def _accepted(reader: asyncio.StreamReader) -> None:
    try:
        status = re.match(rb"HTTP/1\.[01] (\d{3})", await reader.readuntil(b"\r\n\r\n"))
    except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
        status = None
    if not status:
        raise OSError("the upstream proxy gave no HTTP answer")
    if not status[1].startswith(b"2"):
        raise OSError(f"the upstream proxy answered {status[1].decode()}")
