"""A chosen model, before any request is made."""

from collections.abc import Callable
from dataclasses import dataclass

from runner.models.conversation import Conversation
from runner.models.endpoint import Endpoint
from runner.models.prices import has_price
from runner.models.turn import Tool, View
from runner.models.wires.base import Wire


@dataclass(frozen=True)
class Model:
    endpoint: Endpoint
    wire: type[Wire]

    @property
    def label(self) -> str:
        return self.endpoint.label

    def view(self, screen: tuple[int, int]) -> View:
        return self.wire(self.endpoint, screen).view

    def has_price(self) -> bool:
        """May load the price list, which takes half a second."""
        return has_price(self.endpoint)

    def converse(
        self,
        system: str,
        tools: list[Tool],
        screen: tuple[int, int],
        *,
        recap: Callable[[], str],
        notify: Callable[[str], None],
    ) -> Conversation:
        """`recap` restates the task when old history is dropped; `notify` tells the user of waits and retries."""
        return Conversation(self.wire(self.endpoint, screen), system, tools, recap, notify)
