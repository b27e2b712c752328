"""Host names: as the guest sends them, as `--allow-host` gives them, and as people write them in a task."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from runner.errors import BadInput
from runner.policy.addresses import Address, is_intranet, is_public

SCHEME_PORTS = {"http": 80, "https": 443}
WEB_PORTS = tuple(SCHEME_PORTS.values())

_LONGEST_NAME = 253
# Resolvers read a name that ends in a number, such as 0x7f.1, as an address.
_NAME = re.compile(r"([a-z0-9_-]{1,63}\.)*[a-z][a-z0-9_-]{0,62}")
_REGISTRY = re.compile(r"[^.]+|(ac|co|com|edu|go|gob|gouv|gov|ne|net|or|org)\.[a-z]{2}")
"""Endings such as `com` and `co.uk`, under which every name has a different owner."""

_UNSPACED_SCRIPTS = re.compile("[\u0e00-\u0e7f\u2e80-\ud7ff\uff00-\uffef]")
_URL = re.compile(r"\bhttps?://(?:[^\s/?#@]*@)?(\[[0-9a-f:.]+\]|[\w.-]+)[^\s,;<>\"']*", re.IGNORECASE)
_BARE = re.compile(r"(?<![\w@./\\+-])((?:[\w-]+\.)+(\w+))(?![\w.+-]*@|\.?[\w-])(/?)")
_COMMON_ENDINGS = re.compile(r"com|org|net|edu|gov|mil|int|info|biz|dev|app|xyz|online|site|shop|cloud|tech|[a-z]{2}")
_FILE_ENDINGS = re.compile(r"ac|ai|am|as|bz|cc|cs|db|gz|js|la|md|mk|ml|mo|pl|pm|ps|py|rb|rs|sh|so|sv|tf|ts|xz|app")


def as_address(host: str) -> Address | None:
    with suppress(ValueError):
        return ip_address(host)
    return None


def canonical(host: str) -> str | None:
    """One spelling for each host, or None for what is not one."""
    if len(host) > _LONGEST_NAME or "%" in host:
        return None
    if address := as_address(host.removeprefix("[").removesuffix("]")):
        return str(address)
    labels = unicodedata.normalize("NFKC", host).lower().removesuffix(".").split(".")
    name = ".".join(label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in labels)
    return name if _NAME.fullmatch(name) else None


def is_local(host: str) -> bool:
    address = as_address(host)
    return address.is_loopback if address else f".{host}".endswith(".localhost")


def is_within(host: str, site: str) -> bool:
    return host == site or (host.endswith(f".{site}") and not _REGISTRY.fullmatch(site))


def site_of(host: str) -> str:
    bare = host.removeprefix("www.")
    return host if _REGISTRY.fullmatch(bare) else bare


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def allow_flag(host: str, port: int) -> str:
    return f"--allow-host {shlex.quote(host if port in WEB_PORTS else authority(host, port))}"


def sites_in(text: str, file_names: Collection[str] = ()) -> Iterator[str]:
    """The sites that `text` names. What could as well be a file counts only with a scheme, `www.` or a path."""
    text = _UNSPACED_SCRIPTS.sub(" ", text)
    written = _URL.findall(text)
    for name, ending, slash in _BARE.findall(_URL.sub(" ", text)):
        # A capital there is a sentence that lacks its space: "Save.It is".
        is_domain = _COMMON_ENDINGS.fullmatch(ending.lower()) and not ending.istitle()
        is_file = name in file_names or (_FILE_ENDINGS.fullmatch(ending.lower()) and not slash)
        if name.lower().startswith("www.") or as_address(name) or (is_domain and not is_file):
            written.append(name)
    return (site_of(host) for name in written if (host := canonical(name.rstrip("."))))


@dataclass(frozen=True)
class Allowed:
    """One `--allow-host`."""

    host: str
    ports: tuple[int, ...]

    @classmethod
    def parse(cls, text: str) -> "Allowed":
        host, port = _split(text)
        if not host or port == 0:
            raise BadInput(f"--allow-host {text!r} is not HOST or HOST:PORT; write it as example.com or 10.0.0.5:8080.")
        if is_local(host):
            raise BadInput(f"--allow-host {text} is this machine; use --expose {port or 'PORT'}.")
        address = as_address(host)
        if address and not (is_public(address) or is_intranet(address)):
            raise BadInput(f"--allow-host {text} is a reserved address; give a public or an intranet one.")
        return cls(host, (port,) if port else WEB_PORTS)

    def covers(self, host: str, port: int) -> bool:
        return port in self.ports and is_within(host, self.host)


def _split(text: str) -> tuple[str | None, int | None]:
    if as_address(text):
        return canonical(text), None
    with suppress(ValueError):
        url = urlsplit(text if text.startswith(("http://", "https://")) else f"//{text}")
        if url.hostname and url.path in ("", "/") and not (url.username or url.query or url.fragment):
            return canonical(url.hostname.removeprefix("*.")), url.port
    return None, None
