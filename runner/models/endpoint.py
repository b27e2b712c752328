"""Where a model is served, and what the user has said about it."""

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
