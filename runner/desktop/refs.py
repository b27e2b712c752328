"""The numbers by which a caller points at what a snapshot showed."""

import itertools
from dataclasses import dataclass

from runner.errors import ActionFailed
from runner.wire.shapes import Node

_MOST_KEPT = 20_000


@dataclass(frozen=True)
class Ref:
    """Pages reuse an element for other content, so what it said is part of what it is."""

    node_id: str
    role: str
    name: str
    row: str = ""
    members: tuple[str, ...] = ()
    """For a stretch of a long list, which has no node of its own."""


class Refs:
    def __init__(self) -> None:
        self._numbers: dict[Ref, int] = {}
        self._refs: dict[int, Ref] = {}
        self._counter = itertools.count(1)

    def number(self, node: Node, row: str = "", members: tuple[str, ...] = ()) -> int:
        ref = Ref(node.id, node.role, node.name, row, members)
        if ref not in self._numbers:
            self._numbers[ref] = next(self._counter)
            self._refs[self._numbers[ref]] = ref
            if len(self._refs) > _MOST_KEPT:
                del self._numbers[self._refs.pop(next(iter(self._refs)))]
        return self._numbers[ref]

    def find(self, number: int) -> Ref:
        if number not in self._refs:
            raise ActionFailed(f"There is no ref {number}; take a snapshot for the current ones.")
        return self._refs[number]


def stale(number: int, why: str) -> ActionFailed:
    return ActionFailed(f"Ref {number} is stale: {why}. Take a new snapshot, or name the control as a target.")
