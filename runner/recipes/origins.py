"""Where a run's typed text and its answer came from: the given values, the task's words, the screen, or none."""

import re
from contextlib import suppress
from typing import Any

from runner.desktop.targets import cell_in, range_in
from runner.desktop.tree import quoted
from runner.errors import ActionFailed
from runner.recipes.extract import number_in, tables_in, value_in
from runner.recipes.lifting import Lifter, whole
from runner.recipes.picks import picks_for_table, picks_for_value
from runner.recipes.template import PLACEHOLDER, Kind, map_texts, placeholder, sole_name
from runner.recipes.trail import Reading, Trail, words_in
from runner.runs.openable import is_app

_SECRET = re.compile(r"\$[A-Z_][A-Z0-9_]*")
_PUNCTUATION = " .,;:!\"'()*"
_ASKS = re.compile(r"(?i)\?(\s|$)|\b(tell|say|answer|reply|whether|which|what|how|report (the|back|if)|find out)\b")
_SAYS_ONLY_DONE = re.compile(
    "a|an|the|i|it|its|is|are|was|were|has|have|been|and|as|at|by|for|from|in|into|of|on|to|with|that|this|now|all|"
    "ok|done|task|form|page|file|details|new|out|requested|sent|made|wrote|written|"
    "(success|complet|finish|submi|fill|sav|enter|add|creat|regist|updat|confirm|record|export|download|upload)[a-z]*"
)


class Origins:
    """Turns what came from the screen into `read` steps, and notes what it cannot account for."""

    def __init__(self, trail: Trail, task: str, lifter: Lifter, taken: set[str]) -> None:
        self.doubts: list[str] = []
        self.is_answer_whole = True
        self._trail, self._task, self._lifter, self._taken = trail, task, lifter, set(taken)
        self._reads: list[tuple[int, dict[str, Any]]] = []
        self._steps = [self._traced(lifter.step(step), place) for place, step in enumerate(trail.steps)]

    def steps(self) -> list[dict[str, Any]]:
        placed = [*self._reads, *enumerate(self._steps)]
        return [step for _, step in sorted(placed, key=lambda entry: entry[0])]

    def answer(self, recorded: Any) -> Any:
        """A template of nothing but values that a replay will have been given or have read; None if there is none."""
        if isinstance(recorded, str):
            return self._prose(recorded)
        count, template = len(self._reads), self._data(recorded)
        if self.is_answer_whole:
            return template
        del self._reads[count:]
        return None

    def _traced(self, step: dict[str, Any], place: int) -> dict[str, Any]:
        def trace(text: str, kind: Kind) -> str:
            if kind in ("typed", "field", "cell"):
                return "".join(self._entered(piece, place) for piece in re.split(r"([\t\n])", text))
            is_chosen = kind in ("shell", "file") or (kind == "address" and text == step.get("target"))
            # A number in a target is most likely one record's, picked by the model for these values alone.
            numbers = (
                re.findall(r"\d+", PLACEHOLDER.sub("", text))
                if kind == "target" and not (cell_in(text) or range_in(text))
                else []
            )
            if (is_chosen and not is_app(text) and not self._is_given(text)) or not all(map(self._is_given, numbers)):
                self._doubt(f"{quoted(text)} in `{step['action']}`")
            return text

        if "rows" in step:
            step = step | {"rows": self._rows(step["rows"], place)}
        return map_texts(step, trace)

    def _entered(self, text: str, place: int) -> str:
        if self._is_given(text) or (sole_name(text) or "") in self._taken:
            return text
        if read := self._read(text, place):
            return read
        self._doubt(f"The text {quoted(text)}")
        return text

    def _is_given(self, text: str) -> bool:
        pieces = PLACEHOLDER.sub("\n", _SECRET.sub("\n", text.removeprefix("/shared/"))).split("\n")
        bare = (re.sub(r"^\W+|\W+$", "", piece) for piece in pieces)
        return all(re.search(whole(piece), self._task, re.IGNORECASE) for piece in bare if piece)

    def _rows(self, rows: list[list[Any]], place: int) -> list[Any]:
        for reading in self._readings_before(place):
            for header, *body in tables_in(reading.text):
                for start in range(len(rows) - len(body) + 1 if len(body) > 1 else 0):
                    if picks := picks_for_table(reading.text, header, rows[start : start + len(body)]):
                        table = self._add_read(reading, "table", picks)
                        # Its headings are as steady as the task's own words.
                        self._task += "\n" + "\n".join(header)
                        return [*rows[:start], table, *self._rows(rows[start + len(body) :], place)]
        return [[self._cell(cell, place) for cell in row] for row in rows]

    def _cell(self, cell: Any, place: int) -> Any:
        if isinstance(cell, bool) or not isinstance(cell, int | float) or self._is_given(text := f"{cell:.15g}"):
            return cell
        if not (read := self._read_number(cell, place)):
            self._doubt(f"The number {text}")
        return read or cell

    def _prose(self, answer: str) -> str | None:
        end = len(self._trail.steps)
        if answer.strip() and (read := self._read(answer.strip(), end) or self._read(answer.strip(" ."), end)):
            return read
        # The sentence around a value is the model's view of that one run, so only the values are kept.
        known, runs = set(words_in(self._task)), [""]
        for token in PLACEHOLDER.sub(" the ", self._lifter.leaves(answer)).split():
            if all(word in known or _SAYS_ONLY_DONE.fullmatch(word) for word in words_in(token)):
                runs.append("")
            else:
                runs[-1] += f" {token}"
        reads: list[str | None] = []
        for run in filter(None, runs):
            if read := self._read(run.strip(_PUNCTUATION), end):
                reads.append(read)
            else:
                reads += [None, *(self._read(it.strip(_PUNCTUATION), end) for it in re.findall(r"\S*\d\S*", run))]
        if not all(reads) or (not reads and _ASKS.search(self._task)):
            self._doubt_answer()
        return ", ".join(dict.fromkeys(filter(None, reads))) or None

    def _data(self, value: Any) -> Any:
        end = len(self._trail.steps)
        if isinstance(value, dict):
            return {key: self._data(each) for key, each in value.items()}
        if isinstance(value, str):
            template = lifted if sole_name(lifted := self._lifter.leaves(value)) else self._read(value, end)
        else:
            # The length of a list, like a yes or a no, was the model's finding.
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            template = self._read_number(value, end) if is_number else None
        if template is None:
            self._doubt_answer()
        return template

    def _read_number(self, number: float, place: int) -> str | None:
        for reading in self._readings_before(place):
            for text in re.findall(r"-?[$€£¥]?\d[\d,]*(?:\.\d+)?(?<!,)", reading.text):
                with suppress(ActionFailed):
                    if number_in(text) == number and (picks := self._picks(reading, text)) is not None:
                        return self._add_read(reading, picks.get("after", ""), picks | {"number": True})
        return None

    def _read(self, value: str, place: int) -> str | None:
        for reading in self._readings_before(place) if value else ():
            if (picks := self._picks(reading, value)) is not None:
                return self._add_read(reading, picks.get("after", ""), picks)
        return None

    def _picks(self, reading: Reading, value: str) -> dict[str, Any] | None:
        with suppress(ActionFailed):
            if ("target" in reading.step or "range" in reading.step) and value_in(reading.text, None, None) == value:
                return {}
        return picks_for_value(reading.text, value, self._lifter)

    def _readings_before(self, place: int) -> list[Reading]:
        return [reading for reading in reversed(self._trail.readings) if reading.place <= place]

    def _add_read(self, reading: Reading, label: str, picks: dict[str, Any]) -> str:
        source = self._lifter.step(reading.step)
        for place, step in self._reads:
            if place == reading.place and step == source | {"into": step["into"]} | picks:
                return placeholder(step["into"])
        stem = "_".join(word for word in words_in(PLACEHOLDER.sub("", label))[-3:] if word.isalpha())[:40] or "value"
        name = next(name for n in range(1, 9999) if (name := stem + str(n) * (n > 1)) not in self._taken)
        self._taken.add(name)
        self._reads.append((reading.place, source | {"into": name} | picks))
        return placeholder(name)

    def _doubt_answer(self) -> None:
        self.is_answer_whole = False
        self._doubt("Some of the answer")

    def _doubt(self, what: str) -> None:
        doubt = f"{what} came from neither the given values, the task's words nor text that was read from the screen."
        if doubt not in self.doubts:
            self.doubts.append(doubt)
