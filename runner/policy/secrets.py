"""Values that the host fills in for a placeholder, on one origin only, and keeps out of all that comes back."""

import base64
import html
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, quote_plus, urlsplit

from runner.errors import ActionFailed, BadInput
from runner.policy.hosts import SCHEME_PORTS, canonical, is_local
from runner.settings import Settings

_SHORTEST = 4
"""Anything shorter would be found, and blanked out, all over ordinary text."""
_SHORTEST_FRAGMENT = 6

Origin = tuple[str, str, int]


@dataclass(frozen=True)
class Secret:
    name: str
    origins: tuple[Origin, ...]
    value: str = field(repr=False)

    @property
    def spellings(self) -> list[str]:
        """As a page may echo it: in an address, in JSON, in markup or in a header."""
        value = self.value
        encodings = (
            quote(value, safe=""),
            quote(value),
            quote_plus(value),
            quote_plus(value, safe="*").replace("~", "%7E"),
        )
        escapes = (json.dumps(value)[1:-1], html.escape(value), base64.b64encode(value.encode()).decode().rstrip("="))
        return sorted({value, " ".join(value.split()), *encodings, *escapes}, key=len, reverse=True)


def bindings(settings: Settings) -> list[tuple[str, Origin]]:
    return [_binding(text, settings) for text in settings.secret]


class Secrets:
    def __init__(self, settings: Settings, environ: Mapping[str, str]) -> None:
        bound = bindings(settings)
        self._secrets = {
            name: Secret(name, tuple(o for n, o in bound if n == name), _value(name, environ)) for name, _ in bound
        }
        self._patterns = [
            (pattern(secret), f"${secret.name}")
            for pattern in (_partly_encoded, _pattern)
            for secret in self._secrets.values()
        ]

    def named_by(self, text: str) -> Secret | None:
        """The secret that `text` is the placeholder of. One inside other text is refused rather than sent as it is."""
        for name, secret in self._secrets.items():
            if text in (f"${name}", f"${{{name}}}"):
                return secret
            if re.search(rf"\$(\{{{name}\}}|{name}\b)", text):
                raise ActionFailed(f"${name} can be typed only by itself, into a password field.")
        return None

    def redact(self, value: Any) -> Any:
        """Any text or JSON, with each secret's placeholder where it stood."""
        if not self._patterns:
            return value
        if isinstance(value, str):
            for pattern, placeholder in self._patterns:
                value = pattern.sub(placeholder, value)
            return value
        if isinstance(value, dict):
            return {key: self.redact(each) for key, each in value.items()}
        return [self.redact(each) for each in value] if isinstance(value, list) else value


def origin_of(address: str) -> Origin | None:
    try:
        parts = urlsplit(address)
        host, port = canonical(parts.hostname or ""), parts.port
    except ValueError:
        return None
    return (parts.scheme, host, port or SCHEME_PORTS[parts.scheme]) if host and parts.scheme in SCHEME_PORTS else None


def spelt(origin: Origin) -> str:
    scheme, host, port = origin
    return f"{scheme}://{host}" + ("" if (scheme, port) == ("https", 443) else f":{port}")


def _binding(text: str, settings: Settings) -> tuple[str, Origin]:
    name, _, place = text.partition("@")
    origin = origin_of(place if "://" in place else f"https://{place}")
    if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) or not origin:
        # Not repeated, since it may be the value itself.
        raise BadInput("--secret takes NAME@HOST, such as SHOP_PASSWORD@shop.example, with the value in $NAME.")
    scheme, host, port = origin
    if is_local(host):
        if port not in settings.expose:
            raise BadInput(
                f"--secret {name} is for a port of this machine; give it as HOST:PORT and add --expose PORT."
            )
        return name, (scheme if "://" in place else "http", host, port)
    if scheme != "https":
        raise BadInput(f"--secret {name} needs a site on HTTPS, or an exposed port.")
    return name, origin


def _value(name: str, environ: Mapping[str, str]) -> str:
    value = environ.get(name, "").rstrip("\r\n")
    if len(value) < _SHORTEST or not value.isprintable():
        raise BadInput(
            f"Set the environment variable {name} to the secret: one line of at least {_SHORTEST} characters."
        )
    return value


def _pattern(secret: Secret) -> re.Pattern[str]:
    whole = [re.escape(spelling) for spelling in secret.spellings]
    # The guest cuts long texts short, and a cut may fall inside the secret.
    cut = [
        re.escape(spelling[:length]) + r"(?=$|: (?:HTTP|no connection))"
        for spelling in secret.spellings
        for length in range(min(len(spelling) - 1, 200), _SHORTEST_FRAGMENT - 1, -1)
    ]
    return re.compile("|".join(whole + cut), re.IGNORECASE)


def _partly_encoded(secret: Secret) -> re.Pattern[str]:
    """An address bar decodes some characters of an address and not others."""
    forms = ((character, "%" + character.encode().hex("%"), *["+"] * (character == " ")) for character in secret.value)
    return re.compile("".join(f"(?:{'|'.join(map(re.escape, each[::-1]))})" for each in forms), re.IGNORECASE)
