"""The live view of a desktop, and taking it over."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from runner.desktop.controls import Session
from runner.desktop.road import Road


@asynccontextmanager
async def serve_live_view(session: Session, road: Road) -> AsyncIterator[None]:
    yield
