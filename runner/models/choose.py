"""From a name, the presets and the environment to a model, with each key bound to its own vendor's address."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from runner.errors import BadInput, EnvironmentFault
from runner.models.endpoint import Endpoint
from runner.models.model import Model
from runner.models.wires.anthropic import Anthropic
from runner.models.wires.base import Wire
from runner.models.wires.chat import Chat
from runner.models.wires.gemini import Gemini
from runner.models.wires.openai import OpenAI
from runner.settings import Preset, suggestion


@dataclass(frozen=True)
class Vendor:
    wire: type[Wire]
    url: str
    url_variable: str
    key_variable: str
    default_model: str


VENDORS = {
    "anthropic": Vendor(
        Anthropic, "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "claude-sonnet-5-6"
    ),
    "openai": Vendor(OpenAI, "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY", "gpt-6.2-sol"),
    "gemini": Vendor(
        Gemini,
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        "GEMINI_API_KEY",
        "gemini-3.8-flash",
    ),
    "openrouter": Vendor(
        Chat, "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", "OPENROUTER_API_KEY", "anthropic/claude-sonnet-5.6"
    ),
}
PROVIDERS = [*VENDORS, "ollama", "compatible"]


def choose_model(
    name: str | None, base_url: str | None, presets: Mapping[str, Preset], environ: Mapping[str, str]
) -> Model:
    environ = {variable: value.strip() for variable, value in environ.items() if value.strip()}
    name = name or _default_name(base_url, environ)
    preset = presets.get(name) or Preset.model_construct(model=name)
    provider, model = _split(preset.model, list(presets))
    if provider in VENDORS:
        url, key_variable = _vendor_address(provider, base_url, preset, environ)
    else:
        url, key_variable = _own_address(provider, preset.base_url or base_url, environ)
    key_variable = preset.key_env or key_variable
    endpoint = Endpoint(provider, model, _checked(url), _key(key_variable, environ), key_variable, preset)
    return Model(endpoint, VENDORS[provider].wire if provider in VENDORS else Chat)


def _default_name(base_url: str | None, environ: Mapping[str, str]) -> str:
    if base_url:
        raise BadInput("A base URL needs a model; add --model compatible/NAME.")
    for provider, vendor in VENDORS.items():
        if vendor.key_variable in environ:
            return f"{provider}/{vendor.default_model}"
    variables = ", ".join(vendor.key_variable for vendor in VENDORS.values())
    raise EnvironmentFault(f"No model key is set; set one of {variables}, or use a local model: --model ollama/NAME.")


def _split(name: str, presets: list[str]) -> tuple[str, str]:
    provider, slash, model = name.partition("/")
    choices = f"PROVIDER/NAME with one of {', '.join(PROVIDERS)}"
    if slash and provider not in PROVIDERS:
        raise BadInput(f"The provider `{provider}` is unknown; use {choices}.{suggestion(provider, PROVIDERS)}")
    if not model or not model.isprintable() or model != model.strip():
        raise BadInput(f"The model `{name}` is unknown; give a preset's name, or {choices}.{suggestion(name, presets)}")
    return provider, model


def _vendor_address(
    provider: str, base_url: str | None, preset: Preset, environ: Mapping[str, str]
) -> tuple[str, str | None]:
    vendor = VENDORS[provider]
    home = environ.get(vendor.url_variable, vendor.url)
    url = preset.base_url or base_url or home
    if _same(url, home):
        return url, vendor.key_variable
    if preset.base_url:
        return url, None
    raise BadInput(
        f"A base URL goes with compatible/ and ollama/ models; to send {vendor.key_variable} to another address, "
        f"set {vendor.url_variable} instead."
    )


def _own_address(provider: str, url: str | None, environ: Mapping[str, str]) -> tuple[str, str | None]:
    if provider == "ollama":
        return _ollama_url(url or environ.get("OLLAMA_HOST", "127.0.0.1")), None
    paired = environ.get("OPENAI_BASE_URL", "")
    url = url or paired
    if not url:
        raise BadInput("A compatible/ model needs its server's address; add --base-url http://HOST:PORT/v1.")
    variables = ["COMPATIBLE_API_KEY", *(["OPENAI_API_KEY"] if _same(url, paired) else [])]
    return url, next((variable for variable in variables if variable in environ), None)


def _ollama_url(host: str) -> str:
    """OLLAMA_HOST may leave out the scheme and the port."""
    if "://" not in host:
        host = f"http://{host}" if re.search(r":\d+", host.rpartition("]")[2]) else f"http://{host}:11434"
    return host.rstrip("/").removesuffix("/v1") + "/v1"


def _same(url: str, other: str) -> bool:
    return url.rstrip("/") == other.rstrip("/")


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s?#]", url) or not url.isprintable():
        raise BadInput("The model's base URL is not usable; write it like http://127.0.0.1:8080/v1.")
    return url.rstrip("/")


def _key(variable: str | None, environ: Mapping[str, str]) -> str:
    if variable is None:
        return ""
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable) and variable not in environ:
        # It may well be the key itself, so it is not repeated.
        raise BadInput("The preset's `key_env` must be the name of a variable that is set, such as MY_API_KEY.")
    if variable not in environ:
        raise EnvironmentFault(f"{variable} is not set; set it to your key, or choose another --model.")
    if not re.fullmatch(r"[!-~]+", environ[variable]):
        raise EnvironmentFault(f"{variable} holds a space or a character that no key has; copy the key again.")
    return environ[variable]
