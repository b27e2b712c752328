import subprocess
import sys

import pytest

from runner.errors import BadInput, EnvironmentFault
from runner.models import View, choose_model
from runner.settings import Preset
from tests.support.vendor import WIRES, Vendor

KEYS = {f"{vendor}_API_KEY": f"secret-{vendor}" for vendor in ("ANTHROPIC", "OPENAI", "GEMINI", "OPENROUTER")}
LOCAL = "http://127.0.0.1:8080/v1"


@pytest.mark.parametrize("variable", KEYS)
def test_the_default_follows_the_key_and_has_a_price(variable):
    model = choose_model(None, None, {}, {"ANTHROPIC_API_KEY": " ", variable: "k\n"})
    assert model.label.startswith(variable.split("_")[0].lower() + "/")
    assert model.endpoint.key == "k"
    assert model.has_price()


@pytest.mark.parametrize("wire", WIRES)
def test_the_fake_vendors_flags_and_variables_lead_to_it(wire):
    with Vendor([], wire) as vendor:
        flags = dict(zip(vendor.args[::2], vendor.args[1::2], strict=True))
        model = choose_model(flags["--model"], flags.get("--base-url"), {}, vendor.env)
    assert (model.label, model.endpoint.base_url) == (vendor.model, vendor.url)


@pytest.mark.parametrize(
    ("name", "url", "environ", "kind", "fix"),
    [
        (None, None, {}, EnvironmentFault, "set one of ANTHROPIC_API_KEY"),
        ("openai/gpt-6-sol", None, {}, EnvironmentFault, "OPENAI_API_KEY is not set"),
        ("openai/gpt-6-sol", None, {"OPENAI_API_KEY": "secret\nkey"}, EnvironmentFault, "copy the key again"),
        ("antropic/claude", None, KEYS, BadInput, "Did you mean `anthropic`"),
        ("locl", None, KEYS, BadInput, "Did you mean `local`"),
        ("anthropic/", None, KEYS, BadInput, "PROVIDER/NAME"),
        ("compatible/x", None, KEYS, BadInput, "--base-url"),
        (None, LOCAL, KEYS, BadInput, "--model compatible/NAME"),
        ("compatible/x", "localhost:8080", {}, BadInput, "write it like"),
        ("compatible/x", "http://localhost:port", {}, BadInput, "write it like"),
        ("anthropic/claude-opus-5", LOCAL, KEYS, BadInput, "set ANTHROPIC_BASE_URL"),
        ("pasted", None, {}, BadInput, "name of a variable"),
    ],
)
def test_a_bad_choice_is_refused_with_the_fix(name, url, environ, kind, fix):
    presets = {"local": Preset(model="ollama/x"), "pasted": Preset(model="openai/x", key_env="sk-secret")}
    with pytest.raises(kind, match=fix) as refusal:
        choose_model(name, url, presets, environ)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("preset", "environ", "key"),
    [
        (Preset(model="compatible/x", base_url=LOCAL), {}, ""),
        (Preset(model="ollama/x"), {}, ""),
        (Preset(model="anthropic/x", base_url=LOCAL), {}, ""),
        (Preset(model="compatible/x", base_url=LOCAL), {"OPENAI_BASE_URL": "http://127.0.0.1:9/v1"}, ""),
        (Preset(model="compatible/x"), {"OPENAI_BASE_URL": LOCAL}, "secret-OPENAI"),
        (Preset(model="compatible/x", base_url=LOCAL), {"COMPATIBLE_API_KEY": "mine"}, "mine"),
        (Preset(model="anthropic/x", base_url=LOCAL, key_env="ANTHROPIC_API_KEY"), {}, "secret-ANTHROPIC"),
    ],
)
def test_a_key_goes_only_where_the_user_paired_it(preset, environ, key):
    model = choose_model("it", None, {"it": preset}, KEYS | environ)
    assert model.endpoint.key == key
    assert "secret" not in repr(model)


@pytest.mark.parametrize(
    ("host", "url"),
    [("", "http://127.0.0.1:11434/v1"), ("box:99", "http://box:99/v1"), ("https://box/v1/", "https://box/v1")],
)
def test_ollamas_own_variable(host, url):
    assert choose_model("ollama/qwen3-vl", None, {}, {"OLLAMA_HOST": host}).endpoint.base_url == url


@pytest.mark.parametrize(
    ("name", "screen", "image", "space"),
    [
        ("anthropic/claude-sonnet-5-6", (1280, 800), (1280, 800), None),
        ("anthropic/claude-next", (3840, 2160), (1920, 1080), None),
        ("anthropic/claude-sonnet-4-6", (1920, 1080), (1456, 819), None),
        ("openai/gpt-6.2-sol", (1600, 900), (1600, 900), None),
        ("gemini/gemini-3.8-flash", (1280, 800), (1280, 800), (1000, 1000)),
        ("ollama/qwen3-vl:8b", (1280, 800), (1280, 800), (1000, 1000)),
        ("openrouter/qwen/qwen2.5-vl-72b-instruct", (1280, 800), (1288, 812), None),
        ("ollama/llava", (1280, 800), (1280, 800), None),
    ],
)
def test_each_family_gets_the_screen_in_its_own_way(name, screen, image, space):
    assert choose_model(name, None, {}, KEYS).view(screen) == View(image, space or image)


def test_a_preset_overrides_the_family():
    model = choose_model("it", None, {"it": Preset(model="ollama/qwen3-vl", coordinates="pixels")}, {})
    assert model.view((1280, 800)).space == (1280, 800)


def test_nothing_heavy_is_imported():
    code = "import sys, runner.models; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "runner.models" in loaded
    assert not {"genai_prices", "PIL", "anthropic", "openai", "google"} & set(loaded)
