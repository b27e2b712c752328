"""What a model is told in one turn, before a wire gives it a vendor's shape."""

from dataclasses import dataclass, field, replace

from runner.models.turn import Answer

Part = str | bytes
"""Text or a JPEG picture."""

MAX_PICTURES = 10
"""In one turn, so that no single turn can pass a vendor's limit on a request."""


@dataclass(frozen=True)
class Prompt:
    answers: list[Answer] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    """What follows the answers."""
    screen: bytes | None = None
    earlier_screen: bytes | None = None
    """The last one that was shown, for a wire that must send a screen even when there is no new one."""

    @property
    def screen_parts(self) -> list[Part]:
        """Nothing if the last answer already ends with this very picture."""
        shown = self.answers[-1].images[-1:] if self.answers else []
        return ["The screen now:", self.screen] if self.screen and [self.screen] != shown else []

    @property
    def everything(self) -> list[Part]:
        return [*(part for answer in self.answers for part in parts_of(answer)), *self.parts, *self.screen_parts]


def parts_of(answer: Answer) -> list[Part]:
    return [answer.text, *answer.images]


def compose(answers: list[Answer], text: str, screen: bytes | None, earlier_screen: bytes | None) -> Prompt:
    room = MAX_PICTURES
    kept: list[Answer] = []
    for answer in reversed(answers):
        images = answer.images[-room:] if room else []
        room -= len(images)
        outcome = "Not run." if answer.skipped else "Failed." if answer.failed else "OK"
        words = _encodable(answer.text) if answer.text.strip() else outcome
        if len(images) < len(answer.images):
            words += f"\n(Pictures left out: a turn shows only its last {MAX_PICTURES}.)"
        kept.insert(0, replace(answer, text=words, images=images))
    parts: list[Part] = [_encodable(text)] if text.strip() else []
    return Prompt(kept, parts if parts or kept or screen else ["Go on."], screen, earlier_screen)


def without_pictures(prompt: Prompt) -> Prompt:
    answers = [
        replace(answer, text=f"{answer.text}\n(No picture: you cannot see images.)", images=[])
        if answer.images
        else answer
        for answer in prompt.answers
    ]
    return Prompt(answers, prompt.parts if prompt.parts or answers else ["Go on."])


def _encodable(text: str) -> str:
    """Vendors refuse the lone surrogates that odd file names decode to."""
    return text.encode(errors="replace").decode()
