"""A cap is never passed, the money buys finished reviews, and no call is paid for twice."""

import asyncio
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
import standin_server

import jurat
from jurat.providers.store import Store

PRICE = "price = {input = 3, output = 15}"


@pytest.fixture
def documents(project):
    Path("jurat.toml").write_text(f'[models."compat/a"]\n{PRICE}\n[models."compat/b"]\n{PRICE}\n')
    Path("docs").mkdir()
    for index in range(20):
        Path(f"docs/{index:02}.md").write_text(f"Document {index} is good.\n")


@pytest.fixture
def thinker(models, documents, monkeypatch):
    """Make the models think before they answer, as far as each request's limit lets them. Gives the vendor's bill."""
    bill, plain = [], standin_server.chat_response

    def think(tokens):
        def respond(asked, reply):
            raw, response = plain(asked, reply)
            usage, wanted, limit = response["usage"], tokens(asked), asked.body["max_tokens"]
            usage["completion_tokens"] = min(wanted, limit)
            if wanted > limit:
                response["choices"][0] |= {"finish_reason": "length", "message": {"role": "assistant", "content": ""}}
            bill.append((3 * usage["prompt_tokens"] + 15 * usage["completion_tokens"]) / 1e6)
            return raw, response

        monkeypatch.setattr(standin_server, "chat_response", respond)
        return bill

    return think


def finished_usd(batch):
    return sum(line.usd for line in batch.items if line.outcome == "pass")


@pytest.mark.parametrize(("tokens", "cap"), [(100, 0.2), (8_000, 1.2), (8_000, 2), (30_000, 2), (30_000, 5)])
def test_the_cap_holds_and_buys_finished_reviews(thinker, options, tokens, cap):
    bill = thinker(lambda asked: tokens)
    result = jurat.batch("docs", max_usd=cap, **options)
    assert cap / 2 < sum(bill) <= cap
    assert result.usd == pytest.approx(sum(bill))
    assert finished_usd(result) >= 0.8 * sum(bill)
    assert result.items[-1].reason == f"not reviewed: the spend cap of ${cap:g}"


@pytest.mark.parametrize("cap", [2, 5])
def test_the_cap_holds_when_thinking_varies(thinker, options, cap):
    bill = thinker(lambda asked: random.Random(asked.text).choice([200, 200, 2_000, 8_000, 30_000]))
    result = jurat.batch("docs", max_usd=cap, **options)
    assert 0 < 0.8 * sum(bill) <= finished_usd(result)
    assert sum(bill) <= cap


def test_one_cheap_review_does_not_start_many_that_can_t_be_finished(thinker, options):
    bill = thinker(lambda asked: 200 if "Document 0 " in asked.text else 30_000)
    result = jurat.batch("docs", max_usd=2, **options)
    assert (result.outcomes["pass"], finished_usd(result)) == (2, pytest.approx(sum(bill)))


def test_a_cap_too_low_for_one_review_loses_only_one_call_s_share(thinker, options):
    bill = thinker(lambda asked: 30_000)
    result = jurat.batch("docs", max_usd=1, **options)
    assert (result.outcomes, bill) == ({"unverified": 20}, [pytest.approx(1 / 4, abs=0.005)])
    assert result.items[0].reason == "not reviewed: the spend cap of $1 is too low for one review"
    assert not list(Path(".jurat/reviews").glob("*.json"))


def test_two_batches_at_once_pay_for_each_call_once(models, documents, panel):
    models.script = lambda asked: time.sleep(0.1)
    command = [sys.executable, "-m", "jurat", "batch", "docs", *panel, "--concurrency", "4"]
    both = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in range(2)]
    assert [batch.wait(120) for batch in both] == [0, 0]
    assert set(Counter((asked.model, asked.text) for asked in models.requests).values()) == {1}


def test_identical_artifacts_share_their_calls(models, documents, options):
    for path in Path("docs").iterdir():
        path.write_text("All the same.")
    assert (jurat.batch("docs", **options).requests, len(models.requests)) == (4, 4)


def test_the_claim_of_a_killed_process_is_taken_over(tmp_path):
    async def claim():
        with closing(Store(tmp_path)) as store:
            store.run("INSERT INTO claims VALUES ('call', 'run-that-was-killed')")
            async with asyncio.timeout(30), store.exclusive("call"):
                return store.run("SELECT owner FROM claims")

    assert asyncio.run(claim()) != [("run-that-was-killed",)]
    assert not list(tmp_path.glob("*.lock"))


def test_a_quick_batch_never_stands_in_for_a_full_one(models, documents, options):
    jurat.batch("docs/00.md", quick=True, **options)
    assert jurat.batch("docs/00.md", **options).resumed == 0
