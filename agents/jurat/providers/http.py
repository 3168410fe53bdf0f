"""What the adapters have in common: how their failures map to ours."""

import re
import time
from collections.abc import Awaitable, Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from types import ModuleType
from typing import Any

import httpx2

from jurat.common.base import Json
from jurat.providers.base import ProviderError

NOT_JSON = "the server's response is not JSON; check the base URL"

_OUT_OF_FUNDS = re.compile("insufficient_quota|credit.balance|spend_limit|usage.limits?", re.IGNORECASE)
_MODERATED = re.compile("moderation|flagged", re.IGNORECASE)
_TOO_LONG = re.compile(
    "prompt is too long|context.(length|window|size)|too many tokens|maximum model length|max_tokens_exceeded",
    re.IGNORECASE,
)
_SCHEMA_TOO_BIG = re.compile("grammar|schema is too (complex|large)", re.IGNORECASE)


@contextmanager
def our_errors(sdk: ModuleType) -> Iterator[None]:
    try:
        yield
    except sdk.APITimeoutError:
        raise ProviderError("timeout", "the call timed out") from None
    except sdk.APIConnectionError as error:
        raise unreachable(error.__cause__) from None
    except sdk.APIStatusError as error:
        raise from_status(error.status_code, error.response.headers, error.body) from None


@contextmanager
def job_errors(sdk: ModuleType) -> Iterator[None]:
    """For a batch API. An answer that is cut short or makes no sense says nothing about the job, which may be fine."""
    try:
        with our_errors(sdk):
            yield
    except (httpx2.HTTPError, LookupError, TypeError, AttributeError, ValueError) as error:
        raise ProviderError("transient", f"the batch API's answer was unreadable ({type(error).__name__})") from None


async def json_of(sdk: ModuleType, call: Awaitable[Any]) -> Any:
    """Await a `with_raw_response` call. The SDKs don't validate a 200, so their parsed objects aren't used."""
    with our_errors(sdk):
        return _json((await call).http_response)


async def post(client: httpx2.AsyncClient, url: str, body: Json) -> Any:
    """The same with no SDK."""
    try:
        response = await client.post(url, json=body)
    except httpx2.TimeoutException:
        raise ProviderError("timeout", "the call timed out") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
        raise unreachable(error) from None
    if response.is_success:
        return _json(response)
    said = response.text.strip()
    with suppress(ProviderError):
        said = _json(response)
    raise from_status(response.status_code, response.headers, said)


def unreachable(cause: BaseException | None) -> ProviderError:
    return ProviderError("transient", f"could not connect ({type(cause).__name__})")


def _json(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        raise ProviderError("rejected", NOT_JSON) from None


def from_status(status: int, headers: Mapping[str, str], body: object) -> ProviderError:
    said = body.get("error", body.get("detail", body)) if isinstance(body, dict) else body
    said = said.get("message", said) if isinstance(said, dict) else said
    message, whole = f"HTTP {status}: {said or 'no explanation'}", str(body)
    if status == 403 and _MODERATED.search(whole):  # it is this text that is refused, and not the key
        return ProviderError("rejected", message)
    if status in (401, 402, 403) or (status in (400, 429) and _OUT_OF_FUNDS.search(whole)):
        return ProviderError("fatal", message)
    if status == 413 or (status != 429 and _TOO_LONG.search(whole)):
        return ProviderError("too_long", message)
    if status == 400 and _SCHEMA_TOO_BIG.search(whole):
        return ProviderError("schema", message)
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
