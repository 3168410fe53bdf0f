"""What a server's refusals teach about it. Each lesson changes the model's settings for the rest of the run."""

import json
import re
import time
from dataclasses import replace

from jurat.providers import prices
from jurat.providers.adapters.base import Adapter
from jurat.providers.answers import without_thinking
from jurat.providers.base import ProviderError, Reply, Request, count_tokens
from jurat.providers.cache import Cache
from jurat.providers.debug import log
from jurat.providers.prompts import render
from jurat.providers.targets import Target

REMEMBERED = ("reply_format", "prompt_cache", "stream")
"""Kept for later runs. A context or an output limit is not, since the user may raise it at any moment."""
REMEMBERED_SECONDS = 7 * 24 * 3600

_FORMAT = re.compile(
    r"response_format|json_schema|json_object|json mode|structured.outputs?|output_config\.format|text\.format"
    r"|output_config: extra|\bschema\b|grammar|contains an invalid argument",
    re.IGNORECASE,
)
_OUTPUT_LIMIT = re.compile(r"max_(completion_|output_|new_)?tokens|maxOutputTokens", re.IGNORECASE)
_CONTEXT = re.compile(
    r"(?:maximum (?:context|model) length (?:is|of)|context (?:size|length|window)(?: is| of(?: only)?|:)?|n_ctx\W*"
    r"|tokens allowed|tokens >|\bLimit) \(?(\d[\d,]*)",
    re.IGNORECASE,
)
_LEAST_EFFORTS = ("none", "minimal", "low")


def learn(
    adapter: Adapter,
    sent_to: Target,
    request: Request,
    error: ProviderError,
    reply: Reply | None,
    own_effort: str | None,
) -> bool:
    """Change the adapter's settings by what this failure teaches, and say whether the request may now get through."""
    if error.kind == "too_long":
        adapter.target = _after_too_long(adapter.target, error)
        fits = request.tokens <= prices.room_for_input(adapter.target)
        return not reply and fits and adapter.output_limit(request) != prices.output_limit(sent_to, request)
    thought_too_long = error.kind == "overrun" and reply is not None and _spent_on_thinking(reply)
    if not (thought_too_long or error.kind == "rejected"):
        return False
    if adapter.target.settings == sent_to.settings:  # or else another call has learnt something meanwhile
        if thought_too_long:
            adapter.target = _after_thinking_ran_out(sent_to)
        else:
            adapter.target = _after_refusal(sent_to, request, error, own_effort)
    return adapter.target.settings != sent_to.settings


def _after_refusal(target: Target, request: Request, error: ProviderError, own_effort: str | None) -> Target:
    """With the setting that the server's own words object to changed. A refusal that names none changes nothing."""
    said = str(error)
    if not said.startswith(("HTTP 400", "HTTP 422")) or target.decides:
        return target
    if _OUTPUT_LIMIT.search(said) and (sent := prices.output_limit(target, request)):
        allowed = [number for number in map(int, re.findall(r"\d{4,9}", said.replace(",", ""))) if number < sent]
        if allowed:
            return target.with_settings(max_output=max(allowed))
    if re.search("prompt_cache|cache_control|prompt caching", said):
        return target.with_settings(prompt_cache=False)
    if re.search(r"\bstream(ing|_options)?\b", said) and target.streams:
        return target.with_settings(stream=False)
    if re.search("effort|reasoning", said, re.IGNORECASE) and target.settings.effort != own_effort:
        return target.with_settings(effort=own_effort)
    formats = target.api.formats
    if _FORMAT.search(said) and (lower := formats[formats.index(target.reply_format) + 1 :]):
        return target.with_settings(reply_format=lower[0])
    return target


def _after_too_long(target: Target, error: ProviderError) -> Target:
    """With the context that the server named or showed, if that is less than was assumed."""
    named = _CONTEXT.search(str(error))
    context = error.context or (int(named[1].replace(",", "")) if named else 0)
    if target.decides or not 256 <= context < prices.context_size(target):
        return target
    log.warning(
        f"{target.name} takes only about {context:,} tokens at a time, so anything longer is read in parts. "
        f"{target.api.more_context}."
    )
    return target.with_settings(context=context)


def _spent_on_thinking(reply: Reply) -> bool:
    """Whether most of a reply that hit its limit was not the answer."""
    answer = count_tokens(without_thinking(reply.text))
    return not answer or bool(reply.usage and answer < reply.usage.output * 0.3 and reply.usage.output > 1_000)


def _after_thinking_ran_out(target: Target) -> Target:
    """With less effort and, unless the user has set the limit, twice the room."""
    effort = target.settings.effort if target.settings.effort in _LEAST_EFFORTS else "low"
    limit = target.settings.max_output or (2 * prices.MAX_OUTPUT if target.api.prices else None)
    changed = target.with_settings(effort=effort, max_output=limit)
    if changed.settings.effort != target.settings.effort:
        log.warning(
            f"{target.name} spent its whole output limit on thinking, so this run goes on at low effort. "
            f"To choose for yourself, set `effort` or `max_output` {target.section}."
        )
    return changed


def as_sent(request: Request, target: Target, *, show_schema: bool) -> Request:
    """With the schema in its text too, for a server that won't hold the model to it."""
    if target.decides or (target.reply_format == "schema" and not show_schema):
        return request
    schema = json.dumps(request.schema, ensure_ascii=False, separators=(",", ":"))
    return replace(request, task=f"{request.task}\n\n{render('schema_heading')}\n{schema}")


def recall(store: Cache, target: Target) -> Target:
    """With what earlier runs learnt, under what the user has set."""
    kept = store.get(_key(target))
    if not kept or time.time() - kept["time"] > REMEMBERED_SECONDS:
        return target
    return target.with_settings(**{k: v for k, v in kept["settings"].items() if getattr(target.settings, k) is None})


def remember(store: Cache, target: Target, own: Target) -> None:
    """Call it once the changed settings have brought a valid answer."""
    learnt = {k: v for k in REMEMBERED if (v := getattr(target.settings, k)) != getattr(own.settings, k)}
    if learnt:
        store.put(_key(target), {"time": time.time(), "settings": learnt})


def _key(target: Target) -> list[str]:
    return ["learnt", target.name, target.base_url]
