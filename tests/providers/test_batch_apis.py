"""The vendors' batch APIs, through the real SDKs, against mocks whose answers the SDKs' own types validate."""

import json
import re
from pathlib import Path

import httpx
import pytest
from anthropic.types.messages import MessageBatch, MessageBatchIndividualResponse
from openai.types import Batch, FileObject

import jurat
from tests.runs.test_batch import by_quality, verdicts, write_documents
from tests.support.replies import Asked

ANTHROPIC, OPENAI = "https://api.anthropic.com/v1", "https://api.openai.com/v1"
pytestmark = pytest.mark.httpx2(assert_all_called=False)

PANEL = ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"]


def checked(model, **data):
    return model.model_validate(data).model_dump(mode="json", by_alias=True)


class Vendors:
    """`fate` gives what becomes of a request: None for an answer, or one of errored, expired and garbled."""

    def __init__(self, mock):
        self.jobs, self.files, self.running, self.fate, self.direct = [], [], False, lambda asked: None, 0
        self.queue_limit = 100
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
        head = {"id": "x", "model": body["model"], "usage": usage | {"output_tokens": 200}}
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


@pytest.fixture
def vendors(project, httpx2_mock, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "anthropic-secret")
    monkeypatch.setenv("OPENAI_API_KEY", "openai-secret")
    write_documents(5)
    return Vendors(httpx2_mock)


def run(**changes):
    usual = {"rubric": "rubric.yaml", "author": "human", "judges": PANEL, "batch_api": True}
    return jurat.batch("docs", **usual | changes)


def test_a_round_for_each_pass_gives_a_plain_runs_verdicts_at_half_the_price(vendors):
    result = run()
    assert ([len(job) for job in vendors.jobs], vendors.direct, "ephemeral" in str(vendors.jobs)) == ([5] * 4, 0, False)
    plain = run(batch_api=False, cache=False)
    assert (verdicts(result), result.usd, result.requests) == (verdicts(plain), pytest.approx(plain.usd / 2), 20)
    assert sum(line.usd for line in result.items) == pytest.approx(result.usd)
    assert run(batch_api=False, out="elsewhere").requests == 0


def test_a_pending_job_is_picked_up_and_never_sent_again(vendors):
    vendors.running = True
    first, second = run(wait=False), run(wait=False)
    assert (first.exit_code, first.items[0].reason, second.pending_jobs) == (3, "its job is pending", ("0",))
    vendors.running = False
    Path("docs/00.md").write_text("Good, since the job was sent.")
    assert run(wait=False).outcomes == {"fail": 1, "pass": 4}
    assert sum(map(len, vendors.jobs)) == 21


def test_two_seats_of_one_model_are_two_requests(vendors):
    assert (run(judges=[PANEL[0]] * 2).exit_code, [len(job) for job in vendors.jobs]) == (1, [5, 10, 5])


@pytest.mark.parametrize("model", PANEL)
@pytest.mark.parametrize(
    ("fate", "cause"), [("errored", "not allowed"), ("expired", "4 attempts"), ("garbled", "JSON")]
)
def test_a_request_that_fails_is_unverified_until_a_later_run_gets_its_answer(vendors, model, fate, cause):
    vendors.fate = lambda asked: fate if asked.role == "challenger" and asked.find("Document 1") else None
    failed = run(judges=[model]).items[1]
    assert (failed.exit_code, cause in failed.reason) == (3, True), failed.reason
    vendors.fate = lambda asked: None
    again = run(judges=[model])
    assert (again.items[1].status, again.requests) == ("accept", 1)


def test_the_cap_limits_what_is_sent(vendors):
    result = run(max_usd=0.05)
    assert (0 < result.usd <= 0.05, sum(map(len, vendors.jobs))) == (True, result.requests)
    assert result.items[-1].reason == "not reviewed: the spend cap of $0.05"


def test_an_api_that_refuses_the_job_ends_the_batch_with_the_cause(vendors, httpx2_mock):
    httpx2_mock.routes[1].mock(return_value=httpx.Response(401, json={"error": {"message": "anthropic-secret is bad"}}))
    result = run()
    assert (result.outcomes, "[redacted] is bad" in result.notes[0]) == ({"unverified": 5}, True)


def test_a_model_with_no_batch_api_is_refused(vendors):
    with pytest.raises(jurat.InputError, match="compat/a has no batch API"):
        run(judges=[PANEL[0], "compat/a"])


def test_a_job_past_the_queue_limit_is_sent_in_parts(vendors):
    vendors.queue_limit = 2
    result = run(judges=[PANEL[1]])
    assert (result.outcomes, result.requests) == ({"fail": 2, "pass": 3}, 15)
    vendors.queue_limit = 0
    assert "full" in run(judges=[PANEL[1]], risk="high", only=["decision"]).items[0].reason


def test_an_empty_account_stops_only_the_run_that_meets_it(vendors):
    write_documents(40)
    vendors.fate = lambda asked: "broke"
    assert "credit balance" in run().notes[0]
    vendors.fate = lambda asked: None
    assert "unverified" not in run().outcomes


def test_a_job_that_can_not_be_found_is_kept_and_a_throttled_one_is_sent_again(vendors, httpx2_mock):
    create, poll = httpx2_mock.routes[1], httpx2_mock.routes[2]
    creating, polling, busy = create.side_effect, poll.side_effect, [httpx.Response(429, headers={"Retry-After": "0"})]
    create.side_effect = lambda request: busy.pop() if busy else creating(request)
    poll.side_effect = lambda request, job: httpx.Response(404, json={"error": {"message": "no such job"}})
    assert "no such job" in run().notes[0]
    poll.side_effect = polling
    assert (run().exit_code, sum(map(len, vendors.jobs))) == (1, 20)


@pytest.mark.parametrize("refresh", [False, True])
def test_identical_artifacts_are_sent_and_billed_once(vendors, refresh):
    for path in Path("docs").iterdir():
        path.write_text("All the same.")
    assert (run(refresh=refresh).requests, sum(map(len, vendors.jobs))) == (4, 4)


def test_identical_artifacts_that_fail_are_billed_once(vendors):
    for path in Path("docs").iterdir():
        path.write_text("All the same.")
    vendors.fate = lambda asked: "garbled"
    assert run().requests == sum(map(len, vendors.jobs))
