"""Telling from its label whether a control buys, pays, sends, posts or deletes. The words are in `words.toml`."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

KINDS = ("delete", "pay", "buy", "send", "post")
_UNSPACED = "[\u2e80-\ud7ff]"
_MOST_WORDS_IN_A_LINK = 6


def kind_of_label(label: str, is_button: bool) -> str | None:
    words = _plain(label)
    is_title = len(words.split()) > _MOST_WORDS_IN_A_LINK or label.endswith(("?", "？")) or _has("about", words)
    if _has("not_now", words) or (not is_button and is_title):
        return None
    cancels = _pattern("cues", "cancelling").search(words)
    if cancels and cancels[0] != words and (is_button or _is_placed_as_a_verb(cancels)):
        return None if _has("trifles", words) else "delete"
    if is_button and _has("confirming", words):
        for kind in ("pay", "buy", "delete"):
            if _pattern("deals", kind).search(words):
                return kind
    found = [(match, kind) for kind in KINDS for match in _pattern(kind).finditer(words)]
    fitting = [(match, kind) for match, kind in found if is_button or _is_placed_as_a_verb(match)]
    kind = min(fitting, key=lambda entry: (entry[0].start(), -entry[0].end()))[1] if fitting else ""
    return None if kind in ("delete", "send") and _has("trifles", words) else kind or None


def kind_of_question(text: str) -> str | None:
    return next((kind for kind in KINDS if _pattern(kind).search(_plain(text))), None)


def is_agreement(label: str) -> bool:
    return bool(_pattern("cues", "agreeing").match(_plain(label)))


def asks_for_a_card(label: str) -> bool:
    return _has("card", _plain(label))


def asks_for_a_message(label: str) -> bool:
    return _has("message", _plain(label))


def _is_placed_as_a_verb(match: re.Match[str]) -> bool:
    """Most links are titles, so a link's verb must stand first; or last, in a language that puts it there."""
    verb, rest = match[0], match.string[match.end() :]
    if re.match(_UNSPACED, verb):
        return rest in ("", "する", "하기") or (
            match.start() == 0 and "\u4e00" <= verb[0] <= "\u9fff" and len(rest) <= 3
        )
    return match.start() == 0 or (not rest and (verb.endswith(("en", "ern")) or not verb.isascii()))


def _has(cue: str, words: str) -> bool:
    return bool(_pattern("cues", cue).search(words))


def _plain(text: str) -> str:
    """Lower case, and Latin and Arabic without their marks."""
    marks_apart = unicodedata.normalize("NFKD", text.casefold().translate(str.maketrans("ıł’ё", "il'е")))
    bare = re.sub("(?<=[a-z\u0621-\u064a])[\u0300-\u036f\u064b-\u0655]+", "", marks_apart)
    return " ".join(re.sub(r"[^\w\u0900-\u097f'-]", " ", unicodedata.normalize("NFC", bare)).split())


@cache
def _words() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("runner.policy").joinpath("words.toml").read_text(encoding="utf-8"))


@cache
def _pattern(table: str, key: str | None = None) -> re.Pattern[str]:
    listed = _words()[table][key] if key else "|".join(_words()[table].values())
    choices = re.sub(r"\n\s*", "", listed).replace("~", r"(?:\S+ ){0,3}")
    # Chinese, Japanese and Korean put no spaces around a word.
    return re.compile(rf"(?:(?<!\w)|(?={_UNSPACED}))(?:{choices})(?:(?!\w)|(?<={_UNSPACED}))")
