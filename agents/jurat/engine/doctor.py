"""`doctor`: one tiny call to each model, to find what would stop a review before one is paid for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from jurat.common.config import load_config
from jurat.common.errors import CallError, InputError
from jurat.engine.panel import EMBEDDED, target_of
from jurat.engine.passes.prompts import render
from jurat.providers import prices
from jurat.providers.answers import InvalidReply
from jurat.providers.base import Request, Usage, closed
from jurat.providers.caller import Caller, Question, all_of
from jurat.providers.deciding import Closed, Decider
from jurat.providers.identity import identity, is_author
from jurat.providers.ledger import Call
from jurat.providers.local import require_extra
from jurat.providers.session import Session
from jurat.providers.targets import Target

TIMEOUT = 60
_WORD = "marmalade"
"""Only the schema holds it, so a reply that has it shows that the schema reached the model."""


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
            outcome = await _call(Caller(target, session, None, (), calls.append))
    except InputError as error:
        return Diagnosis(target.name, (Finding("setup", "failed", str(error)),))
    except InvalidReply as error:
        outcome = Finding("structured output", "failed", str(error))
    except CallError as error:
        return Diagnosis(target.name, (_unanswered(target, str(error)),))
    return Diagnosis(target.name, (*_connection(target), outcome, *_model(target, calls[-1], authors), _price(target)))


async def _call(caller: Caller) -> Finding:
    if caller.target.decides:
        question = Closed(render("doctor", part="question"))
        ((yes, _),) = await Decider(caller).choose([render("doctor", part="fact")], [question])
        return Finding("probabilities", "ok" if yes > 0.5 else "warning", f"{yes:.2f} for a statement that is true")
    schema = closed({"word": {"type": "string", "enum": [_WORD]}})
    request = Request(render("doctor", part="system"), (), render("doctor", part="task"), schema)
    if await caller.ask(Question("judge", request, lambda reply: reply == {"word": _WORD}, lambda _: request)):
        return Finding("structured output", "ok", "the reply kept to the schema")
    return Finding("structured output", "warning", "the server ignores the schema, so expect retries and failures")


def _unanswered(target: Target, error: str) -> Finding:
    topic = "key" if error.startswith(("HTTP 401", "HTTP 403")) else "call" if error.startswith("HTTP") else "address"
    return Finding(topic, "failed", f"{target.host or 'this machine'}: {error}")


def _connection(target: Target) -> Iterator[Finding]:
    yield Finding("address", "ok", f"{target.host or 'this machine'} answers")
    yield Finding("key", "ok", "accepted" if target.api_key else "none is needed")


def _model(target: Target, call: Call, authors: tuple[str, ...]) -> Iterator[Finding]:
    reported = call.reported[-1] if call.reported else ""
    if not reported:
        yield Finding("model", "warning", "the reply names none, so the author rule rests on the name that you gave")
    elif identity(reported) != identity(target.model):
        yield Finding("model", "warning", f"{reported}, which is not the name that was asked for")
    else:
        yield Finding("model", "ok", reported)
    if any(is_author(name, authors) for name in (target.model, *call.reported)):
        yield Finding("author", "warning", "jurat.toml names it as the author, so it can take no role")


def _price(target: Target) -> Finding:
    reading, writing = (prices.cost(target, usage) for usage in (Usage(input=1_000), Usage(output=1_000)))
    if reading is None or writing is None:
        return Finding("price", "warning", f'unknown: set `price` under [models."{target.name}"] in jurat.toml')
    return Finding("price", "ok", f"${reading * 1_000:g} in and ${writing * 1_000:g} out per million tokens")
