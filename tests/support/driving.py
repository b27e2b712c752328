"""Short ways to drive a real desktop."""

import subprocess
import time


def click(target, /, **fields):
    return {"action": "left_click", "coordinate" if isinstance(target, list) else "target": target, **fields}


def typed(text, **fields):
    return {"action": "type", "text": text, **fields}


def key(text, **fields):
    return {"action": "key", "text": text, **fields}


def opened(target, **fields):
    return {"action": "open", "target": target, **fields}


def action(name, **fields):
    return {"action": name, **fields}


class Driver:
    def __init__(self, desktop, site=None):
        self.desktop, self.site, self.files = desktop, site, desktop.files

    async def __call__(self, *actions):
        """What the actions reported; they must all work."""
        seen = await self.desktop.do(*actions)
        assert seen.ok, seen.text
        return seen.text

    async def refused(self, *actions):
        seen = await self.desktop.do(*actions)
        assert not seen.ok, seen.text
        return seen.text

    async def last(self, *actions):
        """The last step's own report."""
        return (await self.desktop.do(*actions, check=True)).steps[-1].text

    async def page(self, body, **options):
        address = self.site.page(body, **options)
        await self(opened(address))
        self.site.notes.clear()
        return address

    async def point(self, target):
        text = await self.last(action("locate", target=target))
        return [int(number) for number in text[1 : text.index("]")].split(",")]


def docker(*arguments):
    return subprocess.run(["docker", *arguments], capture_output=True, text=True, check=True).stdout.strip()


def containers_of(run_id):
    return docker("ps", "--all", "--quiet", "--filter", f"label=hotdesk.run={run_id}").split()


def eventually(probe, seconds=20):
    deadline = time.monotonic() + seconds
    while not (answer := probe()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return answer
