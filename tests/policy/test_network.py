"""The policy at work. Whatever it dials, the `world` fixture lets it reach only the test's own loopback servers."""

import asyncio
import base64
import os
import socket

import pytest

from runner.errors import BadInput
from runner.policy import traffic
from runner.policy.network import MOST_QUESTIONS, NetworkPolicy, Refused
from runner.runs.task import Task
from runner.settings import Settings

PUBLIC = "93.184.216.34"
PRIVATE = "10.254.253.252"


class World:
    def __init__(self):
        self.names, self.resolved, self.dialled, self.events, self.servers = {}, [], [], [], {}
        self._open_connection = asyncio.open_connection

    async def serve(self, handle=None):
        async def serve_one(reader, writer):
            if handle:
                await handle(reader, writer)
            writer.write(await reader.readline())
            writer.close()

        server = await asyncio.start_server(serve_one, "127.0.0.1", 0)
        self.servers[port := server.sockets[0].getsockname()[1]] = server
        return port

    async def open_connection(self, host, port, **options):
        self.dialled.append((host, port))
        own = host == "127.0.0.1" and port in self.servers
        return await self._open_connection("127.0.0.1", port if own else next(iter(self.servers)), **options)

    async def resolve(self, host):
        self.resolved.append(host)
        if (addresses := self.names.get(host, [PUBLIC])) is None:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return addresses

    def policy(self, ask=None, text="", inputs=(), open=(), **settings):
        task = Task(text=text, inputs=inputs, open=open, settings=Settings(**settings))
        return NetworkPolicy(task, self.events.append, ask=ask, resolve=self.resolve)


@pytest.fixture(autouse=True)
async def world(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    world = World()
    await world.serve()
    monkeypatch.setattr(asyncio, "open_connection", world.open_connection)
    yield world
    for server in world.servers.values():
        server.close()


async def reaches(policy, host, port=443):
    try:
        reader, writer = await policy.connect(host, port)
    except Refused:
        return False
    writer.write(b"hello\n")
    assert await reader.read() == b"hello\n"
    writer.close()
    return True


async def test_it_dials_the_very_address_it_checked(world):
    world.names["mixed.test"] = ["127.0.0.1", PRIVATE, PUBLIC]
    assert await reaches(world.policy(), "Mixed.Test.")
    assert (world.resolved, world.dialled) == (["mixed.test"], [(PUBLIC, 443)])
    assert [(event.host, event.port, event.allowed) for event in world.events] == [("mixed.test", 443, True)]


@pytest.mark.parametrize(
    ("host", "port", "flag"),
    [
        ("site.test", 22, "--allow-host site.test:22"),
        ("127.0.0.1", 3000, "--expose 3000"),
        ("app.localhost", 80, "--expose 80"),
        (PRIVATE, 80, f"--allow-host {PRIVATE}"),
        ("wiki.test", 80, f"--allow-host wiki.test --allow-host {PRIVATE}"),
        ("loop.test", 80, None),
        ("64:ff9b::7f00:1", 80, None),
        ("2130706433", 80, None),
        ("a\x1b.test", 80, None),
        ("site.test", 1 << 70, None),
    ],
)
async def test_what_an_open_network_refuses(world, host, port, flag):
    world.names |= {"wiki.test": [PRIVATE], "loop.test": ["127.0.0.1"]}
    assert not await reaches(world.policy(text=f"Look at http://{host}"), host, port)
    assert (world.events[0].allowed, world.events[0].flag, world.dialled) == (False, flag, [])


async def test_the_hosts_own_address_is_refused_even_if_allowed(world, monkeypatch):
    monkeypatch.setattr("runner.policy.network.is_own", lambda address: str(address) == PUBLIC)
    assert not await reaches(world.policy(allow_host=["me.test", PUBLIC]), "me.test")


async def test_only_the_exposed_port_is_open_even_with_no_network(world):
    exposed, other = await world.serve(), await world.serve()
    policy = world.policy(network="none", expose=[exposed], allow_host=["site.test"])
    assert await reaches(policy, "127.0.0.1", exposed)
    assert not await reaches(policy, "127.0.0.1", other)
    assert not await reaches(policy, "site.test")
    assert (world.resolved, world.dialled) == ([], [("127.0.0.1", exposed)])


async def test_a_name_that_resolves_to_loopback_does_not_reach_an_exposed_port(world):
    world.names["site.test"] = ["127.0.0.1"]
    assert not await reaches(world.policy(expose=[80], allow_host=["site.test"]), "site.test", 80)


async def test_an_intranet_host_needs_both_its_name_and_its_address(world):
    world.names |= {"wiki.test": [PRIVATE], "rebound.test": [PRIVATE]}
    assert not await reaches(world.policy(allow_host=["wiki.test"]), "wiki.test")
    policy = world.policy(network="open", allow_host=["wiki.test:8080", f"{PRIVATE}:8080", f"{PRIVATE}:443"])
    assert await reaches(policy, "wiki.test", 8080)
    assert await reaches(policy, PRIVATE, 8080)
    assert not await reaches(policy, PRIVATE, 80)
    assert not await reaches(policy, "rebound.test")


@pytest.mark.parametrize("private", [{"inputs": ["a.csv"]}, {"expose": [3000]}, {"allow_host": ["other.test"]}])
async def test_a_task_with_something_private_reaches_only_what_it_names(world, private):
    policy = world.policy(text="Use https://named.test and notes.md", open=["calc", "http://opened.test"], **private)
    assert await reaches(policy, "cdn.named.test")
    assert await reaches(policy, "opened.test")
    for host in ("notes.md", "leak.test", "leak.test"):
        assert not await reaches(policy, host)
    assert world.resolved == ["cdn.named.test", "opened.test"]
    assert ["leak.test" in sentence for sentence in policy.take_refusals()] == [False, True]
    assert policy.take_refusals() == []


async def test_the_user_is_asked_once_a_site(world):
    asked = []

    async def ask(site):
        asked.append(site)
        await asyncio.sleep(0)
        return site == "yes.test"

    policy = world.policy(ask, network="ask")
    hosts = ["www.yes.test", "yes.test", "cdn.yes.test", "no.test", "a.no.test"]
    for _ in range(2):
        assert await asyncio.gather(*(reaches(policy, host) for host in hosts)) == [True] * 3 + [False] * 2
    assert asked == ["yes.test", "no.test"]
    assert "no.test" not in world.resolved
    assert not any([await reaches(policy, f"{number}.flood.test") for number in range(100)])
    assert len(asked) == MOST_QUESTIONS


async def test_a_question_outlives_the_request_that_raised_it(world):
    answer = asyncio.Future()
    policy = world.policy(lambda _: answer, network="ask")
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(policy.connect("slow.test", 443), 0.01)
    answer.set_result(True)
    assert await reaches(policy, "slow.test")
    assert [event.allowed for event in world.events] == [False, True]


async def test_tightening_cuts_open_connections_but_keeps_a_chosen_mode(world):
    default, chosen = world.policy(), world.policy(network="open")
    reader, _writer = await default.connect("site.test", 443)
    default.tighten()
    chosen.tighten()
    assert await reader.read() == b""
    assert not await reaches(default, "site.test")
    assert await reaches(chosen, "site.test")


async def test_a_flood_is_bounded_and_hides_no_connection(world, monkeypatch):
    monkeypatch.setattr(traffic, "MOST_DESTINATIONS", 20)
    policy = world.policy(allow_host=["site.test"])
    for host in ["same.test"] * 100 + [f"{number}.flood.test" for number in range(100)] + ["site.test"]:
        await reaches(policy, host)
    assert len(world.events) == traffic.MOST_REPEATS + 19 + 2
    assert (world.events[-2].kind, world.events[-1].host) == ("notice", "site.test")
    assert len(policy.take_refusals()) == traffic.MOST_TOLD + 1


async def test_a_failure_is_recorded_but_is_not_a_refusal(world):
    world.names["gone.test"] = None
    policy = world.policy()
    with pytest.raises(socket.gaierror):
        await policy.connect("gone.test", 443)
    assert "not known" in world.events[0].reason
    assert policy.take_refusals() == []


def test_allowing_localhost_points_to_expose(world):
    with pytest.raises(BadInput, match="--expose 3000"):
        world.policy(allow_host=["localhost:3000"])


@pytest.fixture
async def upstream(world, monkeypatch):
    requests = []

    async def tunnel(reader, writer):
        requests.append((await reader.readuntil(b"\r\n\r\n")).decode())
        writer.write(b"HTTP/1.1 %d Said\r\n\r\n" % (403 if "barred" in requests[-1] else 200))

    monkeypatch.setenv("HTTPS_PROXY", f"http://me:p%40ss@127.0.0.1:{await world.serve(tunnel)}")
    monkeypatch.setenv("NO_PROXY", ".direct.test")
    return requests


async def test_an_upstream_proxy_is_given_the_checked_address(world, upstream):
    world.names["wiki.test"] = [PRIVATE]
    policy = world.policy()
    assert await reaches(policy, "site.test")
    assert await reaches(policy, "a.direct.test")
    assert await reaches(policy, "site.test", 80)
    assert not await reaches(policy, "wiki.test")
    [request] = upstream
    assert request.startswith(f"CONNECT {PUBLIC}:443 HTTP/1.1\r\n")
    assert base64.b64encode(b"me:p@ss").decode() in request


async def test_an_upstream_proxy_resolves_only_allowed_names(world, upstream):
    world.names |= {"site.test": None, "other.test": None}
    policy = world.policy(network="open", allow_host=["site.test", "barred.test"])
    assert await reaches(policy, "site.test")
    assert not await reaches(policy, "other.test")
    with pytest.raises(OSError, match="answered 403"):
        await policy.connect("barred.test", 443)
    assert [request.split()[1] for request in upstream] == ["site.test:443", "barred.test:443"]
