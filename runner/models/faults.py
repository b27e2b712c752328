"""What a provider's error means, and so what to do about it."""

import re
from typing import Any

from runner.errors import ModelFault
from runner.models.endpoint import Endpoint
from runner.wire.nesting import parse_shallow


class AccountFault(ModelFault):
    """The key is refused or the account is empty, so every other task would fail in the same way."""


class Transient(ModelFault):
    """The same request may work later."""


class RateLimited(Transient):
    """Every task that uses this provider should wait."""


class ImagesRefused(ModelFault):
    """The model takes text only."""


class HistoryRefused(ModelFault):
    """The request may work without its history."""


class TooLarge(HistoryRefused):
    """The request has too many tokens or bytes."""


class TooManyPictures(TooLarge):
    """The server takes only so many pictures in a request."""


# Providers agree on no codes for these, and some report them with status 500.
NO_CREDIT = re.compile(
    r"insufficient_quota|enforced_spend_limit_reached|credit.balance|billing_error|specified (workspace )?API usage"
    r"|PerDay",
    re.I,
)
BAD_KEY = re.compile(r"API_KEY_INVALID|invalid_api_key")
NO_IMAGES = re.compile(
    r"(image|vision|multi-?modal)\w*( \w+){0,2} (is|are) (not|only) (supported|enabled)"
    r"|(not|n't|endpoints found that) support (image|vision|multi-?modal)|not a multi-?modal model"
    r"|required for image input|unknown variant .image_url|at most 0 image",
    re.I,
)
TOO_LARGE = re.compile(
    r"context[ _](length|size|window)|prompt is too long|maximum model length"
    r"|exceeds the maximum number of tokens|payload size exceeds",
    re.I,
)
TOO_MANY_PICTURES = re.compile(
    r"at most \d+ image|too many images|maximum number of images|multiple image inputs", re.I
)
STALE_THINKING = re.compile(r"bound to a different conversation|thought.?signature|invalid_encrypted_content", re.I)


def diagnose(endpoint: Endpoint, status: int, body: str) -> ModelFault:
    host, said = endpoint.host, f"HTTP {status}: {endpoint.fit_to_show(_message(body))}"
    if status == 402 or NO_CREDIT.search(body):
        return AccountFault(f"The account at {host} is out of credit or quota ({said}); top it up or raise its limit.")
    if status == 401 or BAD_KEY.search(body) or (status == 403 and "moderation" not in body):
        if endpoint.key_variable is None:
            return AccountFault(f"{host} wants a key ({said}); name its variable with `key_env` in a preset.")
        return AccountFault(f"{host} refused the key ({said}); check {endpoint.key_variable}.")
    if NO_IMAGES.search(body):
        return ImagesRefused(f"{endpoint.label} does not take images ({said}); choose a vision model.")
    if TOO_MANY_PICTURES.search(body):
        return TooManyPictures(f"{host} takes too few images for even one turn ({said}); raise its limit.")
    if status == 413 or (status != 429 and TOO_LARGE.search(body)):
        return TooLarge(f"Even one turn is too large for {endpoint.label} ({said}); give it a larger context.")
    if status == 429:
        return RateLimited(f"{host} is limiting requests ({said})")
    if status in (408, 409) or status >= 500:
        return Transient(f"{host} is failing ({said})")
    if status == 404 or 300 <= status < 400:
        return ModelFault(f"{host} does not serve {endpoint.name} ({said}); check the model's name and the base URL.")
    kind = HistoryRefused if STALE_THINKING.search(body) else ModelFault
    return kind(f"{host} refused the request for {endpoint.name} ({said}).")


def _message(body: str) -> str:
    found: Any
    try:
        found = parse_shallow(body)
    except ValueError:
        found = re.sub(r"<[^>]*>", " ", body[:5000])
    for key in ("error", "message"):
        if isinstance(found, dict):
            found = found.get(key) or found
    return str(found)
