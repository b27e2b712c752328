"""The only way out of a desktop: each connection that the guest asks for is decided, recorded and made here."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import ip_address
from weakref import WeakSet

from runner.errors import HotdeskError
from runner.policy import dial
from runner.policy.addresses import Address, is_intranet, is_own, is_public
from runner.policy.hosts import (
    WEB_PORTS,
    Allowed,
    allow_flag,
    as_address,
    authority,
    canonical,
    is_local,
    is_within,
    site_of,
    sites_in,
)
from runner.policy.secrets import bindings
from runner.policy.traffic import Traffic
from runner.runs.events import Connection, Event
from runner.runs.task import Task

MOST_QUESTIONS = 50
"""In one run. A page can invent host names without end, and a person should not be asked about each."""

_LOOPBACK = ("127.0.0.1", "::1")
"""Some development servers that say `localhost` listen only on the second."""


class Refused(HotdeskError):
    def __init__(self, reason: str, flag: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.flag = flag


class NetworkPolicy:
    def __init__(
        self,
        task: Task,
        emit: Callable[[Event], None],
        *,
        ask: Callable[[str], Awaitable[bool]] | None = None,
        resolve: Callable[[str], Awaitable[Sequence[str]]] = dial.resolve,
    ) -> None:
        self._settings = settings = task.settings
        self._allowed = [Allowed.parse(text) for text in settings.allow_host]
        self._allowed += [
            Allowed.parse(authority(host, port)) for _, (_, host, port) in bindings(settings) if not is_local(host)
        ]
        words = "\n".join([task.text, *task.open]) if task.is_users_words else task.users_words
        self._named = set(sites_in(words, {path.name for path in task.inputs}))
        self.mode = settings.network or (
            "ask" if task.inputs or task.holds_data or settings.holds_anything_private else "open"
        )
        self._ask = ask
        self._resolve = resolve
        self._traffic = Traffic(emit)
        self._answers: dict[str, asyncio.Future[bool]] = {}
        self._unvetted: WeakSet[asyncio.StreamWriter] = WeakSet()

    def tighten(self, keeping: str | None = None) -> None:
        """Call, on the event loop, when something private comes in. A mode that the user chose stays as it is.

        `keeping` is a host that stays open, such as the one that the user has just logged in to.
        """
        if keeping and self.mode == "open" and (host := canonical(keeping)):
            self._named.add(site_of(host))
        if self._settings.network is None:
            self.mode = "ask"
            # A page that is already connected could otherwise carry it off.
            for writer in list(self._unvetted):
                writer.transport.abort()

    def take_refusals(self) -> list[str]:
        """Sentences for the model about the destinations first refused since the last call."""
        return self._traffic.take_refusals()

    async def connect(self, host: str, port: int) -> dial.Streams:
        name = canonical(host) if host.isascii() and 0 < port < 65536 else None
        allowed, reason, flag = True, "", None
        try:
            if not name:
                raise Refused("that is not a valid host and port")
            return await (self._connect_local(port) if is_local(name) else self._connect_out(name, port))
        except Refused as refusal:
            allowed, reason, flag = False, refusal.reason, refusal.flag
            raise
        except OSError as error:
            reason = f"it could not be reached ({error.strerror or str(error) or 'timed out'})"
            raise
        except asyncio.CancelledError:
            allowed = bool(name and (is_local(name) or self._is_open(name, port)))
            reason = "the desktop stopped waiting for it"
            flag = allow_flag(name, port) if name and not allowed else None
            raise
        finally:
            shown, shown_port = (name, port) if name else ("(invalid)", 0)
            self._traffic.record(Connection(host=shown, port=shown_port, allowed=allowed, reason=reason, flag=flag))

    async def _connect_local(self, port: int) -> dial.Streams:
        if port not in self._settings.expose:
            raise Refused("that port of the user's machine is not exposed", f"--expose {port}")
        return await dial.dial(_LOOPBACK, port)

    async def _connect_out(self, host: str, port: int) -> dial.Streams:
        await self._admit(host, port)
        proxy = dial.proxy_for(host, port)
        by_name = proxy is not None and self._is_allowed(host, port)
        try:
            targets = await self._checked_addresses(host, port)
        except OSError as error:
            # Behind some proxies no outside name resolves. Only for a host that the user allowed is the proxy trusted.
            if not proxy:
                raise
            if not by_name:
                raise Refused("its address cannot be checked from behind the proxy", allow_flag(host, port)) from error
        reader, writer = await dial.dial([host] if by_name else targets, port, proxy)
        if not self._is_open(host, port):
            writer.close()
            raise _not_named(host, port)
        if self.mode == "open" and not self._is_vetted(host, port):
            self._unvetted.add(writer)
        return reader, writer

    async def _admit(self, host: str, port: int) -> None:
        """Decides by name alone, because even looking a name up tells its owner something."""
        if self.mode == "none":
            raise Refused("this task has no network", f"--network ask {allow_flag(host, port)}")
        if address := as_address(host):
            self._check(host, port, address)
        if port not in WEB_PORTS and not self._is_allowed(host, port):
            raise Refused("only ports 80 and 443 are open", allow_flag(host, port))
        if self._is_open(host, port):
            return
        answer = next((answer for site, answer in self._answers.items() if is_within(host, site)), None)
        if answer is None:
            if not self._ask or len(self._answers) >= MOST_QUESTIONS:
                raise _not_named(host, port)
            answer = self._answers[site_of(host)] = asyncio.ensure_future(self._ask(site_of(host)))
        # The question outlives a request that the browser gives up on.
        await asyncio.wait([answer])
        if not _is_yes(answer):
            raise Refused("the user did not approve this site", allow_flag(host, port))

    def _is_allowed(self, host: str, port: int) -> bool:
        return any(allowed.covers(host, port) for allowed in self._allowed)

    def _is_vetted(self, host: str, port: int) -> bool:
        approved = (site for site, answer in self._answers.items() if _is_yes(answer))
        return self._is_allowed(host, port) or any(is_within(host, site) for site in (*self._named, *approved))

    def _is_open(self, host: str, port: int) -> bool:
        return self.mode == "open" or self._is_vetted(host, port)

    async def _checked_addresses(self, host: str, port: int) -> list[str]:
        found = [host] if as_address(host) else await self._resolve(host)
        # IPv4 first: where IPv6 is broken, it fails only by timing out.
        addresses = sorted(dict.fromkeys(map(ip_address, found)), key=lambda address: address.version)
        usable, refusals = [], []
        for address in addresses:
            try:
                self._check(host, port, address)
                usable.append(str(address))
            except Refused as refusal:
                refusals.append(refusal)
        if refusals and not usable:
            raise refusals[0]
        return usable

    def _check(self, host: str, port: int, address: Address) -> None:
        if not (is_public(address) or is_intranet(address)):
            raise Refused("its address is not a public one")
        if is_own(address):
            raise Refused("it is the user's own machine")
        # Whoever runs a name's DNS picks its address, so the user must have allowed the address as well as the name.
        needed = dict.fromkeys((host, str(address)))
        missing = [allow_flag(each, port) for each in needed if not self._is_allowed(each, port)]
        if missing and is_intranet(address):
            raise Refused("its address is a private one", " ".join(missing))


def _is_yes(answer: asyncio.Future[bool]) -> bool:
    return answer.done() and not answer.cancelled() and not answer.exception() and answer.result()


def _not_named(host: str, port: int) -> Refused:
    return Refused("this task may reach only the sites that the user named", allow_flag(host, port))
