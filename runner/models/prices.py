"""What a request costs. Each is priced alone, because rates change with a request's size."""

from dataclasses import asdict

from runner.models.endpoint import Endpoint
from runner.models.turn import Usage

PRICE_LIST_IDS = {"anthropic": "anthropic", "openai": "openai", "gemini": "google", "openrouter": "openrouter"}


def has_price(endpoint: Endpoint) -> bool:
    # OpenRouter states the cost in each reply.
    return endpoint.provider == "openrouter" or cost(endpoint, Usage(input_tokens=1)) is not None


def cost(endpoint: Endpoint, usage: Usage, billed: float | None = None) -> float | None:
    """Blocks while the price list loads. `billed` is the provider's own figure, if it gave one."""
    if billed is not None:
        return billed
    if not usage.input_tokens:
        return None
    if endpoint.preset.price:
        per_input, per_output = endpoint.preset.price
        return (usage.input_tokens * per_input + usage.output_tokens * per_output) / 1e6
    if endpoint.provider not in PRICE_LIST_IDS:
        return None

    import genai_prices

    try:
        price = genai_prices.calc_price(
            genai_prices.Usage(**asdict(usage)), endpoint.name, provider_id=PRICE_LIST_IDS[endpoint.provider]
        )
    except (LookupError, ValueError):  # an unlisted model, or counts that do not add up
        return None
    return float(price.total_price) or None
