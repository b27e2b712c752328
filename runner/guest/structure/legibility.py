"""Text on a page that is too small to read, or has its background's colour."""

import re
from collections import defaultdict
from collections.abc import Mapping

from runner.guest.structure import protocol as spi
from runner.guest.structure.link import Link
from runner.guest.structure.nodes import MAX_NODE_TEXT, own_words, path_of
from runner.wire.shapes import CONTROLS, Node

_MOST_RUNS = 40


async def unseen_spans(link: Link, texts: Mapping[str, str]) -> dict[str, list[tuple[int, int]]]:
    """By path. Each text is asked about one run of like style at a time."""
    spans = defaultdict(list)
    stretches = [
        (path, found.start(), found.end())
        for path, text in texts.items()
        for found in re.finditer(rf"[^\s{spi.EMBEDDED}][^{spi.EMBEDDED}]*", text)
    ]
    for _ in range(_MOST_RUNS):
        runs = await link.ask([(path, spi.method("Text.GetAttributeRun", "ib", at, True)) for path, at, _ in stretches])
        remaining = []
        for (path, start, stop), run in zip(stretches, runs, strict=True):
            style, _, end = run or ({}, 0, 0)
            if _is_illegible(style):
                spans[path].append((start, min(end, stop)))
            if start < end < stop:
                remaining.append((path, end, stop))
        stretches = remaining
    return spans


async def drop_unseen_text(link: Link, nodes: list[Node]) -> None:
    worded = {path_of(node): node for node in nodes if node.text and node.role not in CONTROLS}
    texts = {path: text or "" for path, text in zip(worded, await link.each(list(worded), spi.TEXT), strict=True)}
    for path, spans in (await unseen_spans(link, texts)).items():
        text, node = texts[path], worded[path]
        for start, end in sorted(spans, reverse=True):
            text = text[:start] + text[end:]
        node.text = own_words(text)[:MAX_NODE_TEXT]
        # A heading or a cell is named after its text.
        node.name = node.name and node.text


def _is_illegible(style: dict[str, str]) -> bool:
    size = re.match(r"[\d.]+", style.get("size", ""))
    ink, paper = (re.findall(r"\d+", style.get(key, "")) for key in ("fg-color", "bg-color"))
    contrast = [abs(int(one) - int(other)) for one, other in zip(ink, paper, strict=False)]
    return bool(size and float(size[0]) <= 3) or bool(contrast and max(contrast) < 16)
