"""What the adapters have in common: how their failures map to ours."""

import json
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, suppress
from email.utils import parsedate_to_datetime
from types import ModuleType
from typing import Any

import httpx2
import pydantic_core

from jurat.common.base import Json
from jurat.providers.adapters.base import MALFORMED, WRONG_FORMAT
from jurat.providers.adapters.streams import Events, broken_off
from jurat.providers.base import ProviderError

Assemble = Callable[[Events], Awaitable[Json]]

NOT_JSON = "the server's response is not JSON; check the base URL"

_OUT_OF_FUNDS = re.compile("insufficient_quota|credit.balance|spend_limit|usage.limits?", re.IGNORECASE)
_BAD_KEY = re.compile("api.key.(not.valid|invalid|expired)|incorrect api key|valid api key", re.IGNORECASE)
_MODERATED = re.compile("moderation|flagged", re.IGNORECASE)
_TOO_LONG = re.compile(
    "(prompt|input) is too long|context.(length|window|size|limit)|too many (input )?tokens"
    "|maximum (model|prompt) length|max_tokens_exceeded|input token count.*exceeds",
    re.IGNORECASE,
)
_TOO_LARGE_FOR_THE_RATE = re.compile("request too large", re.IGNORECASE)
# Errors that come inside a stream or a batch job, with no status of their own.
_STATUSES = {
    **dict.fromkeys(("api_error", "server_error", "internalServerException", "modelStreamErrorException"), 500),
    **dict.fromkeys(("overloaded_error", "server_is_overloaded", "serviceUnavailableException"), 529),
    **dict.fromkeys(("rate_limit_error", "rate_limit_exceeded", "throttlingException"), 429),
    **dict.fromkeys(("timeout_error", "modelTimeoutException"), 504),
}


@contextmanager
def our_errors(sdk: ModuleType) -> Iterator[None]:
    try:
        yield
    except sdk.APITimeoutError:
        raise ProviderError("timeout", "the call timed out") from None
    except sdk.APIConnectionError as error:
        raise unreachable(error.__cause__) from None
    except sdk.APIStatusError as error:
        if error.status_code == 200:
            raise from_body(error.body) from None
        raise from_status(error.status_code, error.response.headers, error.body) from None


@contextmanager
def job_errors(sdk: ModuleType) -> Iterator[None]:
    """For a batch API. An answer that is cut short or makes no sense says nothing about the job, which may be fine."""
    try:
        with our_errors(sdk):
            yield
    except (httpx2.HTTPError, *MALFORMED) as error:
        raise ProviderError("transient", f"the batch API's answer was unreadable ({type(error).__name__})") from None


async def json_of(sdk: ModuleType, call: Awaitable[Any], assemble: Assemble | None = None) -> Any:
    """Await a `with_raw_response` call. The SDKs don't validate a 200, so their parsed objects aren't used."""
    with our_errors(sdk):
        response = (await call).http_response
    async with receiving(response):
        return await read(response, assemble)


async def post(client: httpx2.AsyncClient, url: str, body: Json, assemble: Assemble) -> Any:
    """The same with no SDK."""
    try:
        content, headers = pydantic_core.to_json(body), {"Content-Type": "application/json"}
        response = await client.send(client.build_request("POST", url, content=content, headers=headers), stream=True)
    except httpx2.TimeoutException:
        raise ProviderError("timeout", "the call timed out") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        raise unreachable(error) from None
    async with receiving(response):
        if response.is_success:
            return await read(response, assemble)
        await response.aread()
    said = response.text.strip()
    with suppress(ProviderError):
        said = _json(response)
    raise from_status(response.status_code, response.headers, said)


@asynccontextmanager
async def receiving(response: httpx2.Response) -> AsyncIterator[None]:
    try:
        yield
    except httpx2.TimeoutException:
        raise ProviderError("timeout", "the call timed out") from None
    except (httpx2.HTTPError, OSError):
        raise broken_off() from None
    except (*MALFORMED, RecursionError):
        raise ProviderError("rejected", WRONG_FORMAT) from None
    finally:
        await response.aclose()


async def read(response: httpx2.Response, assemble: Assemble | None) -> Any:
    """A server may answer whole although it was asked to stream."""
    if assemble and "text/event-stream" in response.headers.get("content-type", ""):
        events = httpx2.EventSource(response, max_event_size=None)
        return await assemble(json.loads(event.data) async for event in events if event.data.startswith("{"))
    await response.aread()
    return _json(response)


def unreachable(cause: BaseException | None) -> ProviderError:
    said = f"{type(cause).__name__}: {cause}".removesuffix(": ")
    return ProviderError("transient", f"could not connect ({said})")


def _json(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        raise ProviderError("rejected", NOT_JSON) from None


def from_body(body: Any, otherwise: int = 400) -> ProviderError:
    """For an error that came inside a 200. `otherwise` is the status of one whose name is not known here."""
    error = body.get("error") if isinstance(body, dict) else None
    name = (error.get("code") or error.get("type")) if isinstance(error, dict) else None
    return from_status(
        name if isinstance(name, int) else _STATUSES.get(str(name), otherwise if name else 502), {}, body
    )


def cause_in(body: object) -> str:
    """The server's own words, wherever it puts them. A gateway's are followed by those of the vendor behind it."""
    if isinstance(body, list) and len(body) == 1:
        return cause_in(body[0])
    if isinstance(body, dict):
        said = next((body[key] for key in ("error", "detail", "message", "Message") if body.get(key)), None)
        behind = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else None
        with suppress(TypeError, ValueError, RecursionError):
            behind = json.loads(behind)  # type: ignore[arg-type]
        field = body.get("param")
        words = cause_in(said) if said else str(body)
        words += f" ({field})" if isinstance(field, str) and field not in words else ""
        return f"{words}: {cause_in(behind)}" if behind else words
    text = str(body or "")
    if text.lstrip().startswith("<"):  # a proxy's error page
        return " ".join(re.sub(r"<(style|script)\b.*?</\1>|<[^<>]*>", " ", text[:5_000], flags=re.DOTALL).split())
    return text


def from_status(status: int, headers: Mapping[str, str], body: object) -> ProviderError:
    message, whole = f"HTTP {status}: {cause_in(body) or 'no explanation'}", str(body)
    if status == 403 and _MODERATED.search(whole):  # it is this text that is refused, and not the key
        return ProviderError("rejected", message)
    if status in (401, 402, 403) or (status in (400, 429) and (_OUT_OF_FUNDS.search(whole) or _BAD_KEY.search(whole))):
        return ProviderError("fatal", message)
    if status == 413 or (_TOO_LARGE_FOR_THE_RATE if status == 429 else _TOO_LONG).search(whole):
        return ProviderError("too_long", message)
    should_retry = headers.get("x-should-retry")
    if should_retry == "true" or (should_retry != "false" and (status in (408, 409, 429) or status >= 500)):
        return ProviderError("throttled" if status in (429, 529) else "transient", message, _retry_after(headers))
    return ProviderError("rejected", message)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
