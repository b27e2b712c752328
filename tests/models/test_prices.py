import pytest

from runner.models import Usage, choose_model
from runner.models.prices import cost
from runner.settings import Preset
from tests.support.vendor import Vendor
from tests.support.vendor_client import talking_to


def model(name, **preset):
    return choose_model("it", None, {"it": Preset(model=name, key_env="KEY", **preset)}, {"KEY": "k"})


@pytest.mark.parametrize("name", ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol", "gemini/gemini-3.8-flash"])
def test_cached_tokens_cost_less(name):
    endpoint = model(name).endpoint
    assert 0 < cost(endpoint, Usage(10_000, 9_000, 0, 100)) < cost(endpoint, Usage(10_000, 0, 0, 100)) / 2


@pytest.mark.parametrize("name", ["anthropic/unheard-of", "ollama/gpt-6.2-sol"])
def test_an_unknown_price_is_none(name):
    assert not model(name).has_price()
    assert cost(model(name).endpoint, Usage(1000, 0, 0, 10)) is None


def test_a_reply_without_counts_has_no_cost():
    assert cost(model("anthropic/claude-sonnet-5-6").endpoint, Usage()) is None


def test_a_presets_price():
    assert cost(model("ollama/x", price=(2, 10)).endpoint, Usage(1000, 0, 0, 100)) == pytest.approx(0.003)
    assert model("ollama/x", price=(0, 0)).has_price()


async def test_openrouters_own_figure_wins():
    vendor = Vendor([["Done."]], "openrouter")
    async with talking_to(vendor, price=(500, 500)) as talk:
        reply = await talk.send([], "Go", None)
    assert reply.cost_usd == reply.usage.input_tokens / 1e6
    assert vendor.requests[0]["cache_control"] == {"type": "ephemeral"}
