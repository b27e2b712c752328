"""Waiting for a condition, with a deadline."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import Any, TypeVar, overload

T = TypeVar("T")


@overload
async def until(probe: Callable[[], Awaitable[T]], seconds: float, every: float = ...) -> T: ...
@overload
async def until(probe: Callable[[], T], seconds: float, every: float = ...) -> T: ...
async def until(probe: Callable[[], Any], seconds: float, every: float = 0.01) -> Any:
    """The first true answer of `probe`, or its last one when the time is up."""
    deadline = time.monotonic() + seconds
    while True:
        pending = probe()
        answer = await pending if isawaitable(pending) else pending
        if answer or time.monotonic() >= deadline:
            return answer
        await asyncio.sleep(every)
