"""Claude on Bedrock, Vertex AI and Foundry: the Messages API, through each cloud's own client and credentials."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import anthropic

from jurat.common.base import Json
from jurat.common.errors import InputError
from jurat.providers.adapters import streams
from jurat.providers.adapters.anthropic import Messages
from jurat.providers.adapters.http import our_errors
from jurat.providers.base import ProviderError, Request
from jurat.providers.targets import variable


class _SignedIn(Messages):
    """Given no key, the SDK signs each request with credentials that it refreshes as it goes."""

    cure = ""

    def _no_credentials(self, why: object) -> InputError:
        return InputError(f"{self.target.name} has no usable credentials ({why}). {self.cure}")

    def _library(self, module: str) -> Any:
        try:
            return import_module(module)
        except ImportError:
            raise self._no_credentials(f"to find this machine's, install jurat[{self.target.provider}]") from None

    async def send(self, body: Json) -> Any:
        try:
            return await super().send(body)
        except Exception as error:
            if type(error).__module__.startswith(("botocore", "google.auth")):
                raise ProviderError("fatal", f"signing in failed: {error}. {self.cure}") from None
            raise


class Bedrock(_SignedIn):
    cure = "Set AWS_BEARER_TOKEN_BEDROCK, AWS_PROFILE, or AWS_ACCESS_KEY_ID with AWS_SECRET_ACCESS_KEY."

    def _open(self, **options: Any) -> Any:
        if not self.target.api_key:
            boto3, errors = self._library("boto3"), self._library("botocore.exceptions")
            try:
                found = boto3.Session().get_credentials()
            except (errors.BotoCoreError, errors.ClientError) as error:
                raise self._no_credentials(error) from None
            if not found:
                raise self._no_credentials("none were found")
        key = self.target.api_key or None
        return anthropic.AsyncAnthropicBedrock(api_key=key, aws_region=variable("AWS_REGION"), **options)

    def body(self, request: Request) -> Json:
        body = super().body(request)
        if not find_spec("botocore"):  # only it can read Bedrock's streams
            body.pop("stream", None)
        return body

    async def _read(self, raw: Any) -> Any:
        if "eventstream" not in raw.http_response.headers.get("content-type", ""):
            return await super()._read(raw)
        with our_errors(anthropic):
            return await streams.message(event.to_dict(warnings=False) async for event in await raw.parse())


class Vertex(_SignedIn):
    cure = (
        "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS "
        "or CLOUDSDK_AUTH_ACCESS_TOKEN."
    )

    def _open(self, **options: Any) -> Any:
        if self.target.api_key:
            options["access_token"] = self.target.api_key
        else:
            auth, errors = self._library("google.auth"), self._library("google.auth.exceptions")
            try:
                options["credentials"], _ = auth.default(scopes=["https://www.googleapis.com/auth/cloud-platform"])
            except errors.GoogleAuthError:
                raise self._no_credentials("none were found") from None
        project, region = variable("ANTHROPIC_VERTEX_PROJECT_ID"), variable("CLOUD_ML_REGION")
        return anthropic.AsyncAnthropicVertex(project_id=project, region=region, **options)


class Foundry(Messages):
    def _open(self, **options: Any) -> Any:
        return anthropic.AsyncAnthropicFoundry(api_key=self.target.api_key, **options)
