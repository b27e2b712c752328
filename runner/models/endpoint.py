"""Where a model is served, and what the user has said about it."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from runner.settings import Preset


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str
    base_url: str = field(repr=False)
    key: str = field(repr=False)
    key_variable: str | None
    preset: Preset

    @property
    def label(self) -> str:
        return f"{self.provider}/{self.name}"

    @property
    def host(self) -> str:
        """Fit for messages: a URL may hold a password."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def self_hosted(self) -> bool:
        return self.provider in ("ollama", "compatible")

    def fit_to_show(self, words: str) -> str:
        """A server's words as one short clause, without control characters or the key."""
        if self.key:
            words = re.sub(rf"(?<![A-Za-z0-9]){re.escape(self.key)}(?![A-Za-z0-9])", "[key]", words)
        return "".join(filter(str.isprintable, " ".join(words.split())))[:300].rstrip(".") or "no reason given"
