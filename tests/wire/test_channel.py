import asyncio
import random
import socket
from contextlib import asynccontextmanager

import pytest

from runner.wire.channel import MAX_REQUESTS, Channel, Failure
from runner.wire.frames import MAX_BODY, ChannelClosed, Frame, Kind, read_frame
from runner.wire.stream import WINDOW


async def pipes():
    return [await asyncio.open_connection(sock=end) for end in socket.socketpair()]


@asynccontextmanager
async def joined(**guest_side):
    near, far = await pipes()
    host, guest = Channel(*near, is_host=True), Channel(*far, is_host=False, **guest_side)
    running = [asyncio.create_task(end.run()) for end in (host, guest)]
    yield host
    for task in running:
        task.cancel()
    await asyncio.wait(running)


async def echo(value):
    return value


async def test_calls_carry_json_bytes_and_failures():
    async def picture():
        return b"\x00\xff" * 500_000

    async def refuse():
        raise Failure("no")

    async with joined(handlers={"echo": echo, "picture": picture, "refuse": refuse}) as host:
        assert await host.call("echo", value={"a": ["é", 1, None]}) == {"a": ["é", 1, None]}
        assert await host.call("picture") == b"\x00\xff" * 500_000
        with pytest.raises(Failure, match=r"^no$"):
            await host.call("refuse")
        with pytest.raises(Failure, match="KeyError"):
            await host.call("absent")


async def test_giving_up_on_a_call_cancels_its_handler():
    began, ended = asyncio.Event(), asyncio.Event()

    async def endless():
        began.set()
        try:
            await asyncio.Future()
        finally:
            ended.set()

    async with joined(handlers={"endless": endless}) as host:
        call = asyncio.create_task(host.call("endless"))
        await began.wait()
        call.cancel()
        await asyncio.wait_for(ended.wait(), 5)


async def test_a_stalled_stream_holds_up_no_call_and_loses_no_byte():
    data = random.Random(1).randbytes(40 * WINDOW)
    server, dialled = await pipes()
    client, joining = await pipes()

    async def dial():
        return dialled

    async with joined(handlers={"echo": echo}, dial=dial) as host:
        carrying = asyncio.create_task((await host.open()).join(*joining))
        server[1].write(data)
        server[1].write_eof()
        for number in range(200):
            assert await host.call("echo", value=number) == number
        assert server[1].transport.get_write_buffer_size() > len(data) // 2
        assert await client[0].read() == data
        client[1].write(b"after the other side's end")
        client[1].close()
        assert await server[0].read() == b"after the other side's end"
        await asyncio.wait_for(carrying, 5)


async def test_frames_survive_any_chopping():
    rng = random.Random(2)
    frames = [Frame(rng.choice(list(Kind)), rng.getrandbits(32), rng.randbytes(rng.randrange(300))) for _ in range(300)]
    wire, reader = b"".join(frame.encode() for frame in frames), asyncio.StreamReader()

    async def trickle(at=0):
        while at < len(wire):
            reader.feed_data(wire[at : (at := at + rng.randint(1, 40))])
            await asyncio.sleep(0)

    feeding = asyncio.create_task(trickle())
    assert [await read_frame(reader) for _ in frames] == frames
    await feeding


@pytest.mark.parametrize("seed", range(40))
async def test_nonsense_ends_the_channel_and_fails_the_waiting_call(seed):
    rng = random.Random(seed)
    near, (_, far) = await pipes()
    host = Channel(*near, is_host=True)
    running, call = asyncio.create_task(host.run()), asyncio.create_task(host.call("x"))
    strays = (Frame(rng.choice(list(Kind)), rng.randrange(2, 9), rng.randbytes(rng.randrange(20))) for _ in range(30))
    far.write(b"".join(frame.encode() for frame in strays) + rng.randbytes(50))
    far.write_eof()
    assert await running
    with pytest.raises(ChannelClosed):
        await call


@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        (bytes([Kind.RESULT]) + bytes(4) + (MAX_BODY + 1).to_bytes(4), "announced"),
        (b"".join(Frame(Kind.OPEN, 2 * n, b"{}").encode() for n in range(MAX_REQUESTS + 2)), "too many"),
    ],
    ids=["a huge frame", "a flood of requests"],
)
async def test_a_peer_cannot_pass_the_bounds(sent, reason):
    near, (_, far) = await pipes()
    far.write(sent)
    assert reason in await Channel(*near, is_host=True, dial=asyncio.Event().wait).run()
