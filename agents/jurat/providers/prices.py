"""Prices and sizes: the user's settings first, then the genai-prices table, which works offline."""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from jurat.providers.base import Request, TooLong, Usage
from jurat.providers.targets import Target

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

REPLY_ROOM = 8_000
"""The part of a context that is kept free for the reply."""
MAX_OUTPUT = 32_000
"""Thinking is paid out of it too."""
THINKING = {"none": 0, "minimal": 1_000, "low": 4_000, "medium": 10_000, None: 16_000, "high": 16_000}
"""The most that a plan allows for in one call, by effort. Any other effort may take the whole output limit."""
CLAUDE_TOKENS = 1.4
"""For each token that we count: Claude takes about 2.5 characters to one, and we take 3.5."""
CACHE_WRITE = 1.25
MAX_IMAGES, MAX_IMAGE_BYTES = 100, 20_000_000

_NEVER_THINKS = re.compile(r"gpt-[34]|claude-3|haiku-4|llama|gemma|mistral-(large|small)|deepseek-chat|non-reasoning")


def cost(target: Target, usage: Usage, reported: str = "") -> float | None:
    """US dollars, or None where the price is unknown. Unknown is not free. `reported` is the model that replied."""
    if price := target.settings.price:
        cached = price.input if price.cached_input is None else price.cached_input
        fresh = usage.input - usage.cache_read
        return (fresh * price.input + usage.cache_read * cached + usage.output * price.output) / 1e6
    if target.api.free:
        return 0.0
    # A deployment's name may be another model's, and then only its reply tells.
    names = (reported, target.underlying) if target.api.deployments and not target.settings.model else ()
    for model in filter(None, names or (target.underlying, reported)):
        if listed := _listed(_table_of(target), model, usage):
            return float(listed.total_price)
    return None


def cost_range(target: Target, usage: Usage) -> tuple[float, float] | None:
    """For one call of about this size, by our count and without thinking: from no thinking to a lot of it."""
    read = round(usage.input * _tokens_each(target))
    written = round(usage.output * _tokens_each(target))
    thinks = not (target.decides or _NEVER_THINKS.search(target.underlying.lower()))
    limit = target.settings.max_output or MAX_OUTPUT
    thinking = THINKING.get(target.settings.effort, limit) if thinks else 0
    most = max(min(2 * written + thinking, limit), written)
    low = cost(target, Usage(input=read, output=written))
    high = cost(target, Usage(input=round(read * (1 if target.decides else CACHE_WRITE)), output=most))
    return None if low is None or high is None else (low, high)


def context_size(target: Target) -> int:
    return target.settings.context or _listed_context(_table_of(target), target.underlying) or target.api.context


def context_is_known(target: Target) -> bool:
    """A server on a desktop may give a model far less than it can take."""
    listed = not target.api.cuts_prompts and _listed_context(_table_of(target), target.underlying)
    return bool(target.settings.context or listed)


def room_for_input(target: Target) -> int:
    """In tokens as `count_tokens` counts them."""
    return int((context_size(target) - room_for_reply(target)) / _tokens_each(target))


def check_room(target: Target, tokens: int) -> None:
    if tokens > (room := room_for_input(target)):
        fault = f"about {tokens:,} tokens don't fit the {room:,} that its context has room for"
        raise TooLong(f"{fault}. {target.api.more_context}", tokens)


def check_fit(target: Target, request: Request) -> None:
    check_room(target, request.tokens)
    if len(request.images) > MAX_IMAGES or sum(len(image.data) for image in request.images) > MAX_IMAGE_BYTES:
        raise TooLong("too many images for one request", request.tokens)


def room_for_reply(target: Target) -> int:
    if target.decides:
        return 0
    return min(target.settings.max_output or REPLY_ROOM, context_size(target) // 3)


def output_cap(target: Target) -> int:
    """The most that one attempt may write, thinking included."""
    return 0 if target.decides else target.settings.max_output or MAX_OUTPUT


def output_limit(target: Target, request: Request) -> int | None:
    """What this request says of its reply's length. None for a server of the user's own, whose limit stands."""
    if target.decides:
        return None
    cap = target.settings.max_output
    if not cap and (target.api.prices or cost(target, Usage(output=1_000))):
        cap = MAX_OUTPUT
    if cap:  # some servers refuse a request whose input and limit together pass the context
        cap = min(
            cap, max(context_size(target) - int(1.5 * request.tokens * _tokens_each(target)), room_for_reply(target))
        )
    return min(filter(None, (cap, request.max_output)), default=None)


def _tokens_each(target: Target) -> float:
    return CLAUDE_TOKENS if "claude" in target.underlying.lower() else 1


def _table_of(target: Target) -> str | None:
    """Whose prices apply: a provider's id, an address, or "" for the model's own vendor."""
    if target.api.prices or target.settings.model:
        return target.api.prices
    # A server of the user's own is in no table, and loading the table takes a while.
    return target.base_url if urlsplit(target.base_url).scheme == "https" else None


@cache
def _listed_context(table: str | None, model: str) -> int | None:
    listed = _listed(table, model, Usage())
    return listed.model.context_window if listed else None


def _listed(table: str | None, model: str, usage: Usage) -> "PriceCalculation | None":
    if table is None:
        return None
    import genai_prices

    tokens = genai_prices.Usage(
        input_tokens=usage.input,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
        output_tokens=usage.output,
    )
    with suppress(LookupError, ValueError):
        if "://" in table:
            return genai_prices.calc_price(tokens, model, provider_api_url=table)
        return genai_prices.calc_price(tokens, model, provider_id=table or None)
    if table == "openrouter":  # it charges the vendors' prices, and the table lacks its newest models
        return _listed("", model.partition("/")[2], usage)
    return None
