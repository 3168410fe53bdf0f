"""The vendors' batch APIs, through the real SDKs, against mocks whose answers the SDKs' own types validate."""

import asyncio
from pathlib import Path

import httpx
import pytest

import jurat
from tests.support.batch_vendors import Vendors
from tests.support.batches import verdicts, write_documents

pytestmark = pytest.mark.httpx2(assert_all_called=False)

PANEL = ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"]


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


def test_the_cap_holds_for_models_that_think_at_length(vendors):
    price = "price = {input = 0, output = 20}"
    Path("jurat.toml").write_text("".join(f'[models."{model}"]\n{price}\n' for model in PANEL))
    vendors.output_tokens = 30_000
    result = run(max_usd=3)
    assert (result.outcomes["unverified"], result.usd, sum(map(len, vendors.jobs))) == (3, 2.4, 8)


def test_two_batches_at_once_send_each_request_once(vendors):
    async def both():
        options = {"rubric": "rubric.yaml", "author": "human", "judges": PANEL, "batch_api": True}
        return await asyncio.gather(jurat.abatch("docs", **options), jurat.abatch("docs", **options))

    first, second = asyncio.run(both())
    assert (sum(map(len, vendors.jobs)), first.requests + second.requests) == (20, 20)
    assert verdicts(first) == verdicts(second)
