"""The connection to the running LibreOffice. UNO blocks, so all work with it is done in a thread."""

import asyncio
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from runner.wire.channel import Failure

T = TypeVar("T")


class NotRunning(Failure):
    pass


def properties(**values: Any) -> tuple[Any, ...]:
    import uno

    return tuple(uno.createUnoStruct("com.sun.star.beans.PropertyValue", Name=n, Value=v) for n, v in values.items())


def kind_of(document: Any) -> str | None:
    services = {
        "calc": "com.sun.star.sheet.SpreadsheetDocument",
        "writer": "com.sun.star.text.TextDocument",
        "impress": "com.sun.star.presentation.PresentationDocument",
    }
    return next((kind for kind, service in services.items() if document.supportsService(service)), None)


class Bridge:
    def __init__(self, pipe: str, hidden: Collection[str] = ()) -> None:
        self._hidden = hidden
        self._pipe = pipe
        self._desktop: Any = None

    async def on_desktop(self, work: Callable[[Any], T], seconds: float = 50) -> T:
        try:
            return await asyncio.wait_for(asyncio.to_thread(self._run, work), seconds)
        except TimeoutError:
            raise Failure("LibreOffice is busy and does not answer; wait, then try again.") from None

    async def on_document(self, work: Callable[..., T], *arguments: Any) -> T:
        """Runs `work` on the document that was last in front."""

        def with_document(desktop: Any) -> T:
            document = desktop.getCurrentComponent()
            if document is None or kind_of(document) in (None, *self._hidden):
                raise Failure("No LibreOffice document is open.")
            return work(document, *arguments)

        return await self.on_desktop(with_document)

    def _run(self, work: Callable[[Any], T]) -> T:
        # Imported here because it takes 30 MB, which a desktop without LibreOffice can do without.
        import uno

        try:
            self._desktop.getName()
        except Exception:
            local = uno.getComponentContext()
            resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
            try:
                remote = resolver.resolve(f"uno:pipe,name={self._pipe};urp;StarOffice.ComponentContext")
            except uno.getClass("com.sun.star.uno.Exception"):
                raise NotRunning("LibreOffice is not running.") from None
            self._desktop = remote.getByName("/singletons/com.sun.star.frame.theDesktop")
        try:
            return work(self._desktop)
        except uno.getClass("com.sun.star.uno.Exception") as error:
            raise Failure(f"LibreOffice refused: {error.Message or type(error).__name__}") from None
