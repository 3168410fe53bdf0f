"""Prices and context sizes: the user's settings first, then the genai-prices table, which works offline."""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from jurat.providers.base import Usage
from jurat.providers.table import Provider
from jurat.providers.targets import Target

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

MAX_OUTPUT = 32_000


def cost(target: Target, usage: Usage) -> float | None:
    """US dollars, or None where the price is unknown. Unknown is not free."""
    if price := target.settings.price:
        cached = price.input if price.cached_input is None else price.cached_input
        fresh = usage.input - usage.cache_read
        return (fresh * price.input + usage.cache_read * cached + usage.output * price.output) / 1e6
    if target.api.served_here:
        return 0.0
    listed = _listed(target.api, target.model, target.base_url, usage)
    return float(listed.total_price) if listed else None


def output_cap(target: Target) -> int:
    """The most that one attempt may write, thinking included."""
    return 0 if target.decides else target.settings.max_output or MAX_OUTPUT


def context_size(target: Target) -> int:
    return target.settings.context or _listed_context(target.api, target.model, target.base_url)


@cache
def _listed_context(api: Provider, model: str, base_url: str) -> int:
    listed = _listed(api, model, base_url, Usage())
    return (listed and listed.model.context_window) or api.context


def _listed(api: Provider, model: str, base_url: str, usage: Usage) -> "PriceCalculation | None":
    if not api.prices and urlsplit(base_url).scheme != "https":
        return None  # a server of the user's own is in no table, and loading the table takes a while
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    with suppress(LookupError, ValueError):
        if api.prices:
            return genai_prices.calc_price(tokens, model, provider_id=api.prices)
        return genai_prices.calc_price(tokens, model, provider_api_url=base_url)
    return None
