"""Calls to a guest, whose every answer is checked against the type that it should have."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from runner.errors import ActionFailed, DesktopDied
from runner.policy.secrets import Secrets
from runner.sandbox.container import Container
from runner.wire.shapes import Box, Node, Point

T = TypeVar("T")
_JPEG_START = b"\xff\xd8\xff"
_MAX_PICTURE = 6 * 2**20


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class Guest:
    def __init__(self, container: Container, secrets: Secrets) -> None:
        self._container = container
        self._secrets = secrets

    async def do(self, method: str, /, **arguments: Any) -> None:
        await self._call(method, arguments)

    async def get(self, kind: type[T], method: str, /, **arguments: Any) -> T:
        return _checked(kind, method, await self._call(method, arguments))

    async def maybe(self, kind: type[T], method: str, /, **arguments: Any) -> T | None:
        answer = await self._call(method, arguments)
        return None if answer is None else _checked(kind, method, answer)

    async def _call(self, method: str, arguments: dict[str, Any]) -> Any:
        """Secrets are taken out here, so that nothing further on can search for one, store one or pass one on."""
        try:
            return self._secrets.redact(await self._container.call(method, **arguments))
        except ActionFailed as failure:
            raise ActionFailed(self._secrets.redact(str(failure))) from None

    async def settle(self, **bounds: float) -> bool:
        return await self.get(bool, "desktop.settle", extra_seconds=bounds.get("limit", 0), **bounds)

    async def pointer(self) -> Point:
        return await self.get(tuple[int, int], "pointer.position")

    async def aim(self, node: Node, words: str | None) -> Point:
        return await self.get(tuple[int, int], "structure.aim", node_id=node.id, words=words)

    async def at(self, point: Point) -> list[Node]:
        return await self.get(list[Node], "structure.at", point=point)

    async def node(self, node_id: str) -> Node | None:
        return await self.maybe(Node, "structure.node", node_id=node_id)

    async def picture(self, size: Point | None = None, region: Box | None = None) -> bytes:
        jpeg = await self._container.call("screen.picture", size=size, region=region)
        if not isinstance(jpeg, bytes) or not jpeg.startswith(_JPEG_START) or len(jpeg) > _MAX_PICTURE:
            raise DesktopDied("The desktop sent a screenshot that is not one.")
        return jpeg


def _checked(kind: type[T], method: str, answer: Any) -> T:
    try:
        return cast(T, _adapter(cast(Any, kind)).validate_python(answer))
    except ValidationError as error:
        raise DesktopDied(f"The container's answer to {method} makes no sense.") from error
