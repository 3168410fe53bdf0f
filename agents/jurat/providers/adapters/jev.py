"""TypeSafe's System One API, which serves Jev."""

import json
from typing import Any

import typesafe_sdk as sdk
from pydantic import RootModel

from jurat.common.base import Json
from jurat.providers.adapters.base import Adapter
from jurat.providers.adapters.http import NOT_JSON, from_status, unreachable
from jurat.providers.base import ProviderError, Reply, Request, Usage, kind_of
from jurat.providers.targets import Target


class SystemOne(Adapter):
    def __init__(self, target: Target) -> None:
        super().__init__(target)
        self._client = sdk.AsyncTypeSafeClient(
            api_key=target.api_key,
            base_url=target.base_url,
            headers=target.headers,
            timeout=target.endpoint.timeout,
            retry=sdk.RetryPolicy(max_retries=0),
            compression=False,  # other servers of this API don't all read zstd
        )

    def body(self, request: Request) -> Json:
        questions = {name: _question(asked) for name, asked in request.schema.items()}
        return {"model": self.target.model, "state": request.text.strip(), "questions": questions}

    async def send(self, body: Json) -> Any:
        try:
            return (await self._client.system_one(**body, response_model=RootModel[Any])).root
        except sdk.TypeSafeAPITimeoutError:
            raise ProviderError("timeout", "the call timed out") from None
        except sdk.TypeSafeAPIConnectionError as error:
            raise unreachable(error.__cause__) from None
        except sdk.TypeSafeAPIResponseValidationError:
            raise ProviderError("rejected", NOT_JSON) from None
        except sdk.TypeSafeAPIError as error:
            raise from_status(error.status, error.headers, error.body) from None
        except sdk.TypeSafeError as error:
            raise ProviderError("rejected", str(error)) from None

    def reply(self, response: Json) -> Reply:
        answers = {name: _answer(answer) for name, answer in response["answers"].items()}
        counts = response.get("usage") or {}
        known = counts.get("input_tokens") is not None
        usage = Usage(input=counts["input_tokens"], output=counts.get("output_tokens") or 0) if known else None
        return Reply(json.dumps(answers), "complete", response.get("model") or "", usage)

    async def close(self) -> None:
        await self._client.aclose()


def _question(asked: Json) -> Json:
    kind, question = kind_of(asked), {"instructions": asked["text"]}
    if kind == "yes/no":
        return question | {"type": "noul"}
    levels = dict(asked["levels"])
    return question | {"type": kind, "criteria": list(levels.values()) if kind == "score" else levels}


def _answer(answer: Json) -> object:
    if answer["type"] == "score":
        return [answer["probabilities"][str(level)] for level in range(len(answer["probabilities"]))]
    return answer["noul"] if answer["type"] == "noul" else answer.get("probabilities")
