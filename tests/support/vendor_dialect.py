"""What the fake vendors share: type checks, token counts and a prompt cache."""

import hashlib
import io
import json
import uuid
from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from math import ceil

KEY = "test-key-5f3a9c1e7b"
WHEEL = 120


class CutShort(list):
    """A turn that ran into the token limit."""


@dataclass
class Picture:
    data: str
    media_type: str

    @classmethod
    def from_url(cls, url):
        head, _, data = url.partition(";base64,")
        return cls(data, head.removeprefix("data:"))

    @property
    def facts(self):
        """Its real media type and size. The header is enough."""
        return _inspect(self.data[:4096])

    @property
    def tokens(self):
        width, height = self.facts[1]
        return ceil(width / 28) * ceil(height / 28)


@lru_cache(256)
def _inspect(data):
    from PIL import Image

    with Image.open(io.BytesIO(b64decode(data))) as image:
        return image.get_format_mimetype(), image.size


@dataclass
class Counts:
    input: int
    cached: int
    output: int = 50


class Seen:
    """One request, as a preamble and then messages, each with a digest of everything up to it."""

    def __init__(self, dialect, path, headers, body, size, counts_pictures):
        self.dialect, self.path, self.headers, self.body, self.size = dialect, path, headers, body, size
        self.messages = dialect.messages(body)
        preamble = json.dumps(body.get("tools", [])) + dialect.system(body)
        self.digests, self.tokens, self.pictures = [_digest(preamble)], [len(preamble) // 4], []
        for message in self.messages:
            leaves = list(dialect.leaves(message))
            pictures = [leaf for leaf in leaves if isinstance(leaf, Picture)]
            text = sum(len(leaf) for leaf in leaves if isinstance(leaf, str))
            self.pictures += pictures
            self.digests.append(_digest(self.digests[-1] + repr(_essence(message))))
            self.tokens.append(self.tokens[-1] + 10 + text // 4 + counts_pictures * sum(p.tokens for p in pictures))

    def usage(self, cached):
        """Counts the longest prefix that an earlier request left in `cached`, and leaves its own."""
        stops = self.dialect.cache_stops(self)
        hit = max((self.tokens[stop] for stop in stops if self.digests[stop] in cached), default=0)
        cached.update(self.digests[stop] for stop in stops)
        return Counts(self.tokens[-1], hit)


def _digest(text):
    return hashlib.sha1(text.encode(errors="replace")).hexdigest()


def _essence(value):
    if isinstance(value, dict):
        return [(key, _essence(value[key])) for key in sorted(value) if key != "cache_control"]
    if isinstance(value, list):
        return [_essence(each) for each in value]
    return hash(value) if isinstance(value, str) else value


class Dialect:
    prefix = ""
    variables = ()
    """The names of the key's variable and the base URL's."""
    max_bytes, max_pictures, max_tokens = 32_000_000, 100, 128_000

    def messages(self, body):
        return body["messages"]

    def is_models(self, message):
        return message.get("role") == "assistant"

    def cache_stops(self, seen):
        return range(len(seen.digests))

    def news(self, body):
        messages = self.messages(body)
        start = max((index + 1 for index, message in enumerate(messages) if self.is_models(message)), default=0)
        leaves = [leaf for message in messages[start:] for leaf in self.leaves(message)]
        return [leaf if isinstance(leaf, str) else b64decode(leaf.data) for leaf in leaves]

    def check(self, seen, checked):
        """`checked` holds the digests of prefixes that have passed, whose types need no second look."""
        assert seen.size <= self.max_bytes, f"{seen.size} bytes"
        assert len(seen.pictures) <= self.max_pictures, f"{len(seen.pictures)} pictures"
        assert seen.tokens[-1] <= self.max_tokens, f"{seen.tokens[-1]} tokens"
        assert not self.is_models(seen.messages[-1]), "the last turn is the model's own"
        for picture in seen.pictures:
            assert picture.facts[0] == picture.media_type, "a picture is not of its stated type"
        fresh = [
            message for message, digest in zip(seen.messages, seen.digests[1:], strict=True) if digest not in checked
        ]
        self.check_types(seen.body, fresh)
        self.check_rules(seen)
        checked.update(seen.digests)


def conforms(sdk_type, value):
    """The SDKs' list fields are checked only as they are read, so all of the result is read."""
    _exhaust(_adapter(sdk_type).validate_python(value, strict=True, extra="forbid"))


@cache
def _adapter(sdk_type):
    from pydantic import TypeAdapter

    return TypeAdapter(sdk_type)


def _exhaust(value):
    if isinstance(value, dict | list | Iterator):
        for each in value.values() if isinstance(value, dict) else value:
            _exhaust(each)


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def split(turn):
    """A turn's text and its calls."""
    return "\n".join(part for part in turn if isinstance(part, str)), [p for p in turn if not isinstance(p, str)]
