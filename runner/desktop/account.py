"""What changed over a batch, in a few lines."""

from runner.desktop.tree import mention, quoted
from runner.wire.shapes import Situation

NOTHING = "Nothing changed."
HANDED_BACK = "The user took control of the desktop and has handed it back. Anything may have changed: look afresh."
RESTLESS = "The screen is still changing."
_MOST_TEXTS = 8
_MOST_FILES = 10


def window_changes(before: Situation, after: Situation) -> list[str]:
    lines = []
    was, front = before.front, after.front
    remaining = {window.id for window in after.windows}
    lines += [f"Closed: {quoted(window.title)}" for window in before.windows if window.id not in remaining]
    if front and (not was or (was.id, was.title) != (front.id, front.title)):
        lines.append(f"{'Dialog' if front.is_dialog else 'Window'}: {quoted(front.title, 120)}")
    if after.address and after.address != before.address:
        lines.append(f"Address: {after.address[:300]}")
    focus, focus_was = after.focus, before.focus
    is_news = focus and (not focus_was or (focus.id, focus.name) != (focus_was.id, focus_was.name))
    if focus and is_news and focus.role not in ("page", "paragraph", "document", "group"):
        lines.append(f"Focus: {mention(focus)}")
    return lines


def happenings(news: list[Situation], gone: list[str], told: str) -> list[str]:
    """Text that is in `told` already is not repeated."""
    texts = {text: stays and text not in gone for seen in news for text, stays in seen.appeared}
    lines = []
    untold = [(text, stays) for text, stays in texts.items() if not stays or any(w not in told for w in text.split())]
    for text, stays in untold[-_MOST_TEXTS:]:
        lines.append(f"Appeared{'' if stays else ', and has gone again'}: {quoted(text, 300)}")
    failures = list(dict.fromkeys(failure for seen in news for failure in seen.failed_requests))
    return lines + [f"Failed request: {failure[:260]}" for failure in failures[:5]]


def file_changes(written: list[str], downloading: list[str]) -> list[str]:
    def listed(heading: str, names: list[str]) -> list[str]:
        more = f" and {len(names) - _MOST_FILES} more" if len(names) > _MOST_FILES else ""
        return [f"{heading}: {', '.join(map(quoted, names[:_MOST_FILES]))}{more}"] if names else []

    return listed("Files written", written) + listed("Still downloading", downloading)
