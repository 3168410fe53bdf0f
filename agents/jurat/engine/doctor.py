"""`doctor`: a trial of each model, to find what would stop a review before one is paid for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from jurat.common.base import Json
from jurat.common.config import load_config
from jurat.common.errors import CallError, InputError
from jurat.engine.panel import EMBEDDED, target_of
from jurat.engine.passes import forms
from jurat.providers import prices
from jurat.providers.base import Call, Request, TooLong, Usage, count_tokens
from jurat.providers.caller import Caller
from jurat.providers.closed_questions import ClosedQuestion, choose
from jurat.providers.identity import identity, is_author, names_a_model
from jurat.providers.local import require_extra
from jurat.providers.prompts import render
from jurat.providers.session import Session, all_of
from jurat.providers.targets import Target

TIMEOUT = 60
LONG_PROMPT = 12_000
"""Tokens, as in the review of a document of ten pages."""
LEAST_CONTEXT = 8_000
"""Under this, a rubric and the instructions leave little or no room for the artifact."""
_WORD = "marmalade"
_FORMATS = {"json": "JSON mode", "prompt": "the prompt"}


@dataclass(frozen=True)
class Finding:
    topic: str
    result: Literal["ok", "warning", "failed"]
    detail: str


@dataclass(frozen=True)
class Diagnosis:
    model: str
    findings: tuple[Finding, ...]

    @property
    def works(self) -> bool:
        return all(finding.result != "failed" for finding in self.findings)


async def diagnose(models: Sequence[str] = (), *, base_url: str | None = None) -> list[Diagnosis]:
    """Try these models, or else every one in `jurat.toml`. No document is sent, and nothing is stored."""
    config = load_config()
    panel = config.panel
    others = filter(None, (panel.extractor, panel.challenger))
    names = models or [*(panel.judges or [EMBEDDED.name]), *others, *config.models]
    targets = {target.name: target for target in (target_of(name, config, base_url) for name in names)}
    return await all_of(_diagnose(target, config.author) for target in targets.values())


async def _diagnose(target: Target, authors: tuple[str, ...]) -> Diagnosis:
    calls: list[Call] = []
    try:
        if target == EMBEDDED:
            require_extra()
            detail = "the `local` extra is installed; the models are fetched when a review first needs them"
            return Diagnosis(target.name, (Finding("setup", "ok", detail),))
        if not target.api.served_here and "timeout" not in target.endpoint.model_fields_set:
            target = replace(target, endpoint=target.endpoint.model_copy(update={"timeout": TIMEOUT}))
        async with Session() as session:  # one each, since a bad key stops every call of its session
            caller = Caller(target, session, on_call=calls.append)
            outcome = [await _decide(caller)] if target.decides else [await _structure(caller), await _context(caller)]
    except InputError as error:
        return Diagnosis(target.name, (Finding("setup", "failed", str(error)),))
    except CallError as error:
        if not (calls and (calls[0].reported or error.reply is not None)):
            return Diagnosis(target.name, (_unanswered(target, str(error)),))
        outcome = [Finding("structured output", "failed", str(error))]
    return Diagnosis(
        target.name, (*_connection(target), *outcome, *_model(target, calls[0], authors), _price(target, calls[0]))
    )


async def _decide(caller: Caller) -> Finding:
    question = ClosedQuestion(render("doctor", part="question"))
    ((yes, _),) = await choose(caller, [render("doctor", part="fact")], [question])
    return Finding("probabilities", "ok" if yes > 0.5 else "warning", f"{yes:.2f} for a statement that is true")


async def _ask(caller: Caller, filler_tokens: int = 0) -> Json:
    """With the schema of a real review, for a word that stands before the filler."""
    lines = filler_tokens // count_tokens(render("doctor", part="filler", lines=1))
    text = f"{render('doctor', part='opening', word=_WORD)}\n{render('doctor', part='filler', lines=lines)}"
    schema = forms.schema()
    if caller.target.api.served_here:  # as in its reviews, a small model's lists are bounded
        lists = schema["properties"].items()
        schema = schema | {"properties": {name: one | {"maxItems": int(name == "agree")} for name, one in lists}}
    request = Request(render("doctor", part="system"), (text,), render("doctor", part="task"), schema)
    return await caller.ask(request, dict)


async def _structure(caller: Caller) -> Finding:
    """Only the schema names the other lists, so a reply that has them shows that it reached the model."""
    if (await _ask(caller)).keys() != forms.schema()["properties"].keys():
        return Finding("structured output", "warning", "the server ignores the schema, so expect retries and failures")
    reply_format = (await caller.session.connect(caller.target)).target.reply_format
    how = f", which goes by {_FORMATS[reply_format]} as no strict one is taken" if reply_format in _FORMATS else ""
    return Finding("structured output", "ok", f"the reply kept to a review's schema{how}")


async def _context(caller: Caller) -> Finding:
    adapter = await caller.session.connect(caller.target)
    target, assumed = adapter.target, prices.context_size(adapter.target)
    setting = f"`context` {target.section}"
    if not target.may_cut:
        return Finding("context", "ok", f"{assumed:,} tokens, and the server refuses what is longer")
    size = min(LONG_PROMPT, prices.room_for_input(target) - 300)
    try:
        reply = await _ask(caller, size)
    except TooLong as error:
        seen = prices.context_size(adapter.target)
        about = f"about {seen:,} tokens" if seen < assumed else f"under {size:,} tokens"
        return Finding("context", "failed" if seen < LEAST_CONTEXT else "warning", f"{about}: {error}")
    except CallError as error:
        return Finding("context", "warning", f"a prompt of {size:,} tokens got no answer: {error}")
    if _WORD not in str(reply).lower():
        missed = f"the model missed the start of a prompt of {size:,} tokens, so the server may have cut it"
        return Finding("context", "warning", f"{missed}. {target.api.more_context}, or set {setting}")
    return Finding("context", "ok", f"a prompt of {size:,} tokens was read whole. Reviews plan for {assumed:,}")


def _unanswered(target: Target, error: str) -> Finding:
    topic = "key" if error.startswith(("HTTP 401", "HTTP 403")) else "call" if error.startswith("HTTP") else "address"
    return Finding(topic, "failed", f"{target.host or 'this machine'}: {error}")


def _connection(target: Target) -> Iterator[Finding]:
    yield Finding("address", "ok", f"{target.host or 'this machine'} answers")
    yield Finding("key", "ok", "accepted" if target.api_key or target.api.signs_in else "none is needed")


def _model(target: Target, call: Call, authors: tuple[str, ...]) -> Iterator[Finding]:
    reported = call.reported[-1] if call.reported else ""
    if not reported:
        yield Finding("model", "warning", "the reply names none, so the author rule rests on the name that you gave")
    elif target.api.deployments and not target.settings.model and not names_a_model(target.model):
        setting = f"`model` {target.section}"
        yield Finding("model", "warning", f"{reported}. For the author rule and the price, set {setting}")
    elif identity(reported) != identity(target.underlying):
        yield Finding("model", "warning", f"{reported}, which is not the name that was asked for")
    else:
        yield Finding("model", "ok", reported)
    if any(is_author(name, authors) for name in (target.model, target.underlying, *call.reported)):
        yield Finding("author", "warning", "jurat.toml names it as the author, so it can take no role")


def _price(target: Target, call: Call) -> Finding:
    reading, writing = (
        prices.cost(target, usage, *call.reported[:1]) for usage in (Usage(input=1_000), Usage(output=1_000))
    )
    if reading is None or writing is None:
        return Finding("price", "warning", f"unknown: set `price` {target.section}")
    return Finding("price", "ok", f"${reading * 1_000:g} in and ${writing * 1_000:g} out per million tokens")
