"""Mocks of the batch APIs, whose answers the SDKs validate."""

import json
import re

import httpx
from anthropic.types.messages import MessageBatch, MessageBatchIndividualResponse
from openai.types import Batch, FileObject

from tests.support.batches import by_quality
from tests.support.replies import Asked

ANTHROPIC, OPENAI = "https://api.anthropic.com/v1", "https://api.openai.com/v1"


def checked(model, **data):
    return model.model_validate(data).model_dump(mode="json", by_alias=True)


class Vendors:
    """`fate` gives what becomes of a request: None for an answer, or one of errored, expired and garbled."""

    def __init__(self, mock):
        self.jobs, self.files, self.running, self.fate, self.direct = [], [], False, lambda asked: None, 0
        self.queue_limit, self.output_tokens = 100, 200
        for method, pattern, answer in (
            ("POST", f"{ANTHROPIC}/messages|{OPENAI}/responses", self._direct),
            ("POST", f"{ANTHROPIC}/messages/batches", self._create),
            ("GET", rf"{ANTHROPIC}/messages/batches/(?P<job>\d+)", self._anthropic_job),
            ("GET", rf"{ANTHROPIC}/messages/batches/(?P<job>\d+)/results", self._anthropic_results),
            ("POST", f"{OPENAI}/files", self._upload),
            ("POST", f"{OPENAI}/batches", self._start),
            ("GET", rf"{OPENAI}/batches/(?P<job>\d+)", self._openai_job),
            ("GET", rf"{OPENAI}/files/(?P<kind>out|err)(?P<job>\d+)/content", self._openai_results),
        ):
            mock.route(method=method, url__regex=f"^(?:{pattern})$").mock(side_effect=self._as_response(answer))

    @staticmethod
    def _as_response(answer):
        def respond(request, **groups):
            said = answer(request, **groups)
            lines = isinstance(said, list) and "".join(f"{json.dumps(line)}\n" for line in reversed(said))
            return httpx.Response(200, json=said) if lines is False else httpx.Response(200, text=lines)

        return respond

    def _answer(self, body):
        content = (body.get("messages") or body["input"])[0]["content"]
        asked = Asked(body["model"], "\n".join(part["text"] for part in content), body)
        fate = self.fate(asked)
        text, usage = "…" if fate == "garbled" else json.dumps(by_quality(asked)), {"input_tokens": 1500}
        written = min(self.output_tokens, body.get("max_tokens") or body["max_output_tokens"])
        head = {"id": "x", "model": body["model"], "usage": usage | {"output_tokens": written}}
        if "messages" in body:
            said = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": text}]}
            return fate, head | said | {"stop_reason": "end_turn"}
        message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
        return fate, head | {"status": "completed", "output": [message]}

    def _direct(self, request):
        self.direct += 1
        return self._answer(json.loads(request.content))[1]

    def _create(self, request):
        self.jobs.append({each["custom_id"]: each["params"] for each in json.loads(request.content)["requests"]})
        assert all(re.fullmatch(r"[\w-]{1,64}", key) for key in self.jobs[-1])
        return self._anthropic_job(request, len(self.jobs) - 1)

    def _anthropic_job(self, request, job):
        counts = dict.fromkeys(("canceled", "errored", "expired", "processing", "succeeded"), 0)
        return checked(
            MessageBatch,
            id=str(job),
            type="message_batch",
            processing_status="in_progress" if self.running else "ended",
            request_counts=counts,
            results_url=None if self.running else f"{ANTHROPIC}/messages/batches/{job}/results",
            **dict.fromkeys(("created_at", "expires_at"), "2027-01-01T00:00:00Z"),
        )

    def _anthropic_results(self, request, job):
        error = {"type": "error", "error": {"type": "invalid_request_error", "message": "not allowed"}}
        lines = []
        for key, body in self.jobs[int(job)].items():
            fate, message = self._answer(body)
            failures = {"errored": {"type": "errored", "error": error}, "expired": {"type": "expired"}}
            broke = {"type": "billing_error", "message": "Your credit balance is too low"}
            failures["broke"] = {"type": "errored", "error": {"type": "error", "error": broke}}
            result = failures.get(fate, {"type": "succeeded", "message": message})
            lines.append(checked(MessageBatchIndividualResponse, custom_id=key, result=result))
        return lines

    def _upload(self, request):
        lines = [json.loads(line) for line in request.read().splitlines() if line.startswith(b"{")]
        assert len({(line["method"], line["url"], line["body"]["model"]) for line in lines}) == 1
        self.files.append({line["custom_id"]: line["body"] for line in lines})
        file = {"bytes": 1, "created_at": 0, "filename": "f", "purpose": "batch", "status": "processed"}
        return checked(FileObject, id=str(len(self.files) - 1), object="file", **file)

    def _start(self, request):
        self.jobs.append(self.files[int(json.loads(request.content)["input_file_id"])])
        return self._openai_job(request, len(self.jobs) - 1)

    def _openai_job(self, request, job):
        ended = {"status": "completed", "output_file_id": f"out{job}", "error_file_id": f"err{job}"}
        given = {"completion_window": "24h", "created_at": 0, "endpoint": "/v1/responses", "input_file_id": "0"}
        state = {"status": "in_progress"} if self.running else ended
        if len(self.jobs[int(job)]) > self.queue_limit:
            state = {"status": "failed", "errors": {"data": [{"code": "token_limit_exceeded", "message": "full"}]}}
        return checked(Batch, id=str(job), object="batch", **given, **state)

    def _openai_results(self, request, kind, job):
        failures = {
            "errored": {"response": {"status_code": 400, "body": {"error": {"message": "not allowed"}}}},
            "expired": {"response": None, "error": {"code": "batch_expired", "message": "too late"}},
        }
        return [
            {"custom_id": key} | failures.get(fate, {"response": {"status_code": 200, "body": body}})
            for key, (fate, body) in ((key, self._answer(asked)) for key, asked in self.jobs[int(job)].items())
            if (fate in failures) == (kind == "err")
        ]
