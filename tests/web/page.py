"""The real `hotdesk ui`, spoken to as the page's scripts and noVNC speak to it."""

import asyncio
import json
import os
import secrets
import struct
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from websockets.asyncio.client import connect

from runner.wire.waiting import until

HOTDESK = Path(sys.executable).with_name("hotdesk")
CONTROL, SHIFT, ENTER = 0xFFE3, 0xFFE1, 0xFF0D
_TIGHT, _LAST_RECTANGLE, _QUALITY, _COMPRESSION = 7, -224, -32 + 8, -256 + 1
_TRUE_COLOUR = struct.pack(">B3xBB??HHHBBB3x", 0, 32, 24, False, True, 255, 255, 255, 0, 8, 16)


async def soon(probe):
    answer = await until(probe, 90, every=0.05)
    assert answer, "it did not happen in time"
    return answer


@asynccontextmanager
async def served(command=(HOTDESK, "ui", "--no-open"), **environment):
    with subprocess.Popen(command, env=os.environ | environment, stdout=-1, stderr=-1, text=True) as process:
        try:
            page = Page(process.stdout.readline().strip())
            page.process = process
            async with page.http:
                yield page
        finally:
            process.terminate()
        assert "Traceback" not in (errors := await asyncio.to_thread(process.stderr.read)), errors


class Page:
    def __init__(self, link):
        self.link = link
        self.url, _, self.token = link.partition("&")[0].partition("/#token=")
        self.port = int(self.url.rpartition(":")[2])
        self.http = httpx2.AsyncClient(base_url=self.url, trust_env=False, timeout=200)

    async def get(self, path, **query):
        return await self.http.get(f"/api/{path}", params=query | {"token": self.token})

    async def post(self, path, files=(), **fields):
        head = {"fields": fields, "files": [{"name": name, "size": len(data)} for name, data in files]}
        return await self.send(path, json.dumps(head).encode() + b"\n" + b"".join(data for _, data in files))

    async def send(self, path, body):
        return await self.http.post(f"/api/{path}", params={"token": self.token}, content=body)

    async def do(self, path, files=(), **fields):
        response = await self.post(path, files, **fields)
        assert response.is_success, response.text
        return response.json()

    async def run_once(self, run_id, holds):
        """What the page is told of a run, once `holds` is true of its row."""

        async def probe():
            told = (await self.get(f"runs/{run_id}")).json()
            return holds(told["row"]) and told

        return await soon(probe)

    @asynccontextmanager
    async def viewer(self, run_id, **options):
        name = secrets.token_hex(4)
        address = f"ws://127.0.0.1:{self.port}/api/runs/{run_id}/view/{name}?token={self.token}"
        async with connect(address, proxy=None, max_size=None, close_timeout=1, **options) as socket:
            viewer = Viewer(socket, lambda command: self.post(f"runs/{run_id}/{command}", viewer=name))
            await viewer.greet()
            yield viewer


class Viewer:
    def __init__(self, socket, command):
        self.socket, self.command = socket, command
        self._unread = bytearray()
        self._has_picture = False

    async def greet(self):
        await self.socket.send(await self._read(12))
        await self._read((await self._read(1))[0])
        await self.socket.send(b"\x01")
        await self._read(4)
        await self.socket.send(b"\x01")
        *self.size, name_length = struct.unpack(">HH16xI", await self._read(24))
        await self._read(name_length)
        await self.socket.send(
            _TRUE_COLOUR + struct.pack(">BxH4i", 2, 4, _TIGHT, _LAST_RECTANGLE, _QUALITY, _COMPRESSION)
        )

    async def frame(self, whole=False):
        """Waits for the next update, and returns how many pixels it covers."""
        await self.socket.send(struct.pack(">B?4H", 3, self._has_picture and not whole, 0, 0, *self.size))
        kind, count = struct.unpack(">BxH", await self._read(4))
        assert kind == 0, "the server sent something that is not a picture"
        self._has_picture, pixels = True, 0
        for _ in range(count):
            width, height, encoding = struct.unpack(">4xHHi", await self._read(12))
            if encoding == _LAST_RECTANGLE:
                break
            await self._skip_tight(width, height)
            pixels += width * height
        return pixels

    async def take(self):
        assert (await self.command("take_control")).json() == {"result": True}

    async def give(self):
        await self.flush()
        assert (await self.command("hand_back")).is_success

    async def flush(self):
        """Input is handled in order, so it has all been played once a later request is answered."""
        await self.frame(whole=True)

    async def key(self, keysym, down=True):
        await self.socket.send(struct.pack(">B?xxI", 4, down, keysym))

    async def type(self, *keys):
        for each in keys:
            for keysym in [each] if isinstance(each, int) else [c if c < 256 else 2**24 + c for c in map(ord, each)]:
                await self.key(keysym)
                await self.key(keysym, False)

    async def point(self, x, y, *button_states):
        for buttons in button_states:
            await self.socket.send(struct.pack(">BBHH", 5, buttons, x, y))

    async def _skip_tight(self, width, height):
        fill, jpeg, has_filter, palette = 8, 9, 4, 1
        method = (await self._read(1))[0] >> 4
        size = 3 if method == fill else 3 * width * height
        if method < fill and method & has_filter and (await self._read(1))[0] == palette:
            colours = (await self._read(1))[0] + 1
            await self._read(3 * colours)
            size = height * ((width + 7) // 8 if colours == 2 else width)
        if method == jpeg or size >= 12:
            size = 0
            for shift in (0, 7, 14):
                byte = (await self._read(1))[0]
                size |= (byte if shift == 14 else byte & 127) << shift
                if byte < 128:
                    break
        await self._read(size)

    async def _read(self, count):
        while len(self._unread) < count:
            self._unread += await self.socket.recv()
        data = bytes(self._unread[:count])
        del self._unread[:count]
        return data
