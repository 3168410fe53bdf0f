"""A review from end to end, against scripted models."""

import asyncio
import json
import threading
import time
from contextlib import nullcontext
from pathlib import Path

import pytest
from PIL import Image

import jurat
from jurat.engine.progress import PassStarted, Plan
from jurat.providers.identity import identity, is_author
from jurat.providers.session import Session
from tests.support.fakes import Raw
from tests.support.replies import dispute, found, scored, sound


def test_three_passes_give_a_record_with_real_quotations(models, review):
    models.when("judge", lambda asked: asked.answer(lambda _: scored(4, asked.find("MongoDB"))))
    result = review()
    assert [asked.role for asked in models.requests] == ["extractor", "judge", "judge", "challenger"]
    assert (result.status, result.overall, result.exit_code) == ("accept", 4, 0)
    quote = result.criteria[1].evidence[0]
    assert (quote.file, quote.lines, quote.cited_by) == ("doc.md", (5, 5), ("judge",))
    assert quote.text == "We rejected MongoDB, which lacks the transactions that we need."


def test_no_judge_sees_another_judges_answer(models, review):
    def own_words(asked):
        if asked.model == "c" and len(models.asked("judge", "c")) == 1:
            time.sleep(0.2)
            return "garbage, so that this judge is asked again after the others have answered"
        return asked.answer(lambda _: scored(3, asked.find()[:1], rationale=f"secret-of-{asked.model}"))

    models.when("judge", own_words)
    review(judges=["compat/a", "compat/b", "compat/c"])
    assert len(models.asked("judge")) == 4
    assert not any("secret-of" in json.dumps(asked.body) for asked in models.asked("judge"))
    assert "secret-of" in models.asked("challenger")[0].text

    first = {asked.model: asked.body for asked in reversed(models.asked("judge"))}
    models.requests.clear()
    models.when("judge", lambda asked: sound(asked, score=1))
    review(judges=["compat/a", "compat/b", "compat/c"], cache=False)
    assert {asked.model: asked.body for asked in models.asked("judge")} == first


def test_judges_work_in_parallel(models, review):
    together = threading.Barrier(2, timeout=10)
    models.when("judge", lambda asked: (together.wait() and None) or None)
    assert review().outcome == "pass"
    assert len(models.requests) == 4


def test_seat_order_changes_no_request(models, review):
    review(judges=["compat/a", "compat/b"])
    assert review(judges=["compat/b", "compat/a"]).cost.requests == 0


def test_a_challenge_is_settled_by_rule_and_recorded(models, review):
    models.when(
        "challenger", lambda asked: asked.answer(lambda c: [dispute(1, asked.find("undo"))] * (c == "rollback"))
    )
    result = review()
    assert (result.status, result.status_before_challenges, result.exit_code) == ("DIVERGED", "accept", 4)
    assert (result.criteria[2].state, result.criteria[2].score, result.criteria[2].range) == ("open", None, (1, 4))


def test_a_model_in_several_roles_gets_one_prefix_and_one_schema(models, review):
    review(judges=["compat/a"])
    assert len({json.dumps(asked.body["response_format"]) for asked in models.requests}) == 1
    assert len({asked.text.partition("# Your task")[0] for asked in models.requests}) == 1


def test_a_judge_with_no_cached_prefix_gets_the_evidence_alone(models, review, edit_rubric):
    review(extractor="compat/x", challenger="compat/x")
    assert [list(asked.passages) for asked in models.asked("judge")] == [[1], [1]]
    edit_rubric(rollback={"mode": "prohibition"})
    review(extractor="compat/x", challenger="compat/x")
    assert list(models.asked("judge")[-1].passages) == [1, 2, 3, 4]


def test_a_large_rubric_is_split_by_dimension(models, review, edit_rubric):
    edit_rubric(
        dimensions=[{"id": d, "criteria": [{"id": f"{d}{i}", "question": "?"} for i in range(10)]} for d in "wxyz"]
    )
    assert review(judges=["compat/a"]).outcome == "pass"
    assert sorted("".join(sorted({c[0] for c in asked.criteria})) for asked in models.asked("judge")) == ["wx", "yz"]


@pytest.mark.parametrize("limit", ["configured", "refused", "silently cut"])
def test_a_document_past_the_context_is_read_in_parts(models, review, limit):
    clauses = [f"Clause {n} says that all is well, and goes on saying so for a good while." * 3 for n in range(400)]
    clauses[370] = "Nothing in this plan can ever be undone, by anyone."
    Path("doc.md").write_text("\n\n".join(clauses))
    if limit == "configured":
        Path("jurat.toml").write_text('[models."compat/a"]\ncontext = 9000')
    read = {"extractor": set(), "judge": set(), "challenger": set()}

    def script(asked):
        if len(asked.text) > 25_000:
            assert limit != "configured"
            return (
                Raw("maximum context length is 9000", status=400)
                if limit == "refused"
                else Raw(json.dumps(sound(asked)), prompt_tokens=4096)
            )
        read[asked.role] |= set(asked.passages)
        bad = asked.find("Nothing in this plan")
        if asked.role == "extractor":
            return asked.answer(lambda _: found(asked.find()[:1], against=bad))
        return asked.answer(lambda _: scored(0, bad)) if asked.role == "judge" else None

    models.script = script
    result = review(judges=["compat/a"])
    assert read["extractor"] == read["challenger"] == set(range(1, 401))
    assert result.status == "reject"
    assert result.criteria[0].evidence[0].text == clauses[370]


def test_evidence_past_the_context_is_unverified(models, review):
    Path("doc.md").write_text("All is well, and will go on being well for a good while yet.\n\n" * 900)
    Path("jurat.toml").write_text('[models."compat/a"]\ncontext = 6000')
    models.when("extractor", lambda asked: asked.answer(lambda _: found(asked.find())))
    result = review(judges=["compat/a"])
    assert result.outcome == "unverified"
    assert "past the model's context" in result.reasons[0]


def test_diagrams_go_to_models_that_take_images_and_are_listed_otherwise(models, review):
    Image.effect_noise((300, 200), 60).save("flow.png")
    Path("doc.md").write_text("# Design\n\n![The flow](flow.png)\n")
    (unread,) = review(judges=["compat/a"]).findings.unread
    assert "compat/a can't take images" in unread.what
    assert "image_url" not in json.dumps(models.requests[0].body)
    Path("jurat.toml").write_text('[models."compat/a"]\nimages = true')
    assert review(judges=["compat/a"]).findings.unread == ()
    assert "data:image/" in json.dumps(models.requests[-1].body)


def test_context_is_shown_and_stamped_but_has_no_passages(models, review):
    Path("task.txt").write_text("Choose a database.")
    result = review(context="task.txt")
    assert all("Choose a database." in asked.text and len(asked.passages) == 4 for asked in models.requests)
    assert [(file.name, file.role) for file in result.stamp.files] == [("doc.md", "artifact"), ("task.txt", "context")]


def test_a_failed_blocking_check_ends_the_review_with_no_call(models, review, edit_rubric):
    edit_rubric(checks=[{"id": "sections", "headings": ["Move Orders to PostgreSQL", "Costs"]}])
    result = review()
    assert (result.outcome, models.requests) == ("fail", [])
    assert "'Costs'" in result.reasons[0]


def test_the_plan_comes_before_any_call(models, review):
    events = []
    review(progress=lambda event: events.append((event, len(models.requests))))
    plan, sent = events[0]
    assert (type(plan), sent, plan.calls, plan.usd) == (Plan, 0, 4, None)
    assert [event.role for event, _ in events if isinstance(event, PassStarted)] == ["extractor", "judge", "challenger"]


def test_intake_reads_the_artifact_and_suggests_a_rubric(models, review):
    Path("doc.md").write_text(
        "---\nid: ADR-7\ntype: Decision record\nowner: Mei\nrisk: High\n---\n# Use queues\n\nWe do."
    )
    result = review(rubric=None)
    assert (result.rubric.id, result.id) == ("adr", "EVAL-ADR-0001")
    Path("standard.md").write_text("# A standard\n\n## The system context\n\nText.\n\n## Decision rules\n\nText.\n")
    with pytest.raises(jurat.InputError, match="No rubric is given"):
        review("standard.md", rubric=None)
    assert (result.artifact.id, result.artifact.title, result.artifact.owner) == ("ADR-7", "Use queues", "Mei")
    assert result.human_review.reasons == ("the artifact is marked high-risk",)


def test_sync_and_async_both_work_inside_a_running_loop(review, options):
    async def notebook():
        return [review(), review(), *await asyncio.gather(*(jurat.areview("doc.md", **options) for _ in range(2)))]

    results = asyncio.run(notebook())
    assert [result.outcome for result in results] == ["pass"] * 4
    assert results[0]._repr_markdown_().startswith("# Review of Move orders")


def test_a_misspelt_option_is_not_ignored(review):
    with pytest.raises(TypeError, match="'judge'"):
        review(judge="compat/a")


@pytest.mark.parametrize(
    "name",
    [
        "us.anthropic.claude-sonnet-5-6-v1:0",
        "Claude Sonnet 5.6",
        "openrouter/anthropic/claude-sonnet-5.6:beta",
        "claude-sonnet-5-6-20261221",
        "claude-sonnet-5-6@20261221",
        "global.anthropic.claude-sonnet-5-6-20261221-v2:0",
        "claude-5-6-sonnet-latest",
        "Anthropic Sonnet 5.6",
    ],
)
def test_one_model_under_many_names(name):
    assert identity(name) == identity("anthropic/claude-sonnet-5-6")


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("claude-opus-4-6", "us.anthropic.claude-opus-4-6-v1"),
        ("claude-sonnet-5-6", "databricks-claude-sonnet-5-6"),
        ("claude-sonnet-5-6", "Claude Sonnet 5.6 (Anthropic)"),
        ("llama-3.3-70b-instruct", "databricks-meta-llama-3-3-70b-instruct"),
        ("deepseek-r1", "us.deepseek.r1-v1:0"),
        ("gpt-oss-120b", "openai.gpt-oss-120b-1:0"),
        ("command-r-plus", "command-r-plus-08-2024"),
        ("gemini-2.5-pro-preview", "gemini-2.5-pro-preview-05-06"),
    ],
)
def test_a_host_or_a_snapshot_makes_no_other_model(name, other):
    assert identity(name) == identity(other)


def test_different_models_stay_apart():
    names = "gpt-4.1 gpt-4.1-mini gpt-6.2-sol gpt-6.1-sol claude-sonnet-5-5 claude-sonnet-5-6 claude-opus-5-6 qwen3:8b"
    names += " qwen3:32b deepseek-v2 deepseek-v3 relay-a relay-b qwen2.5-coder qwen3.5-coder human"
    assert len(set(map(identity, names.split()))) == len(names.split())
    assert identity("openai/GPT-6.2-sol-2026-11-01") == identity("gpt-6.2-sol")
    assert identity("local/models/Qwen3-8B-Q4_K_M.gguf") == identity("ollama/qwen3:8b")
    assert is_author("anthropic/claude-opus-5-6", ("Claude",))
    assert not is_author("openai/gpt-6.2-sol", ("Claude", "human"))


@pytest.mark.parametrize("seat", [{"judges": ["compat/A"]}, {"extractor": "compat/a"}, {"challenger": "compat/x/a"}])
def test_the_author_takes_no_role(models, review, seat):
    Path("doc.md").write_text("---\nauthor_model: a\n---\nText.")
    with pytest.raises(jurat.InputError, match="author"):
        review(**{"judges": ["compat/b"]} | seat)
    assert models.requests == []


def test_a_configured_panel_drops_the_author_while_enough_seats_remain(models, review, edit_rubric):
    Path("jurat.toml").write_text('[panel]\njudges = ["compat/a", "compat/b"]\nchallenger = "compat/a"')
    assert review(judges=[], author="a").outcome == "pass"
    assert {asked.model for asked in models.requests} == {"b"}
    edit_rubric(min_judges=2)
    with pytest.raises(jurat.InputError, match="too few judges"):
        review(judges=[], author="a")


def test_a_reply_from_the_author_is_refused_even_from_the_store(models, review):
    models.when("judge", lambda asked: Raw(json.dumps(sound(asked)), model="writer-9-20261101"), model="b")
    assert review().outcome == "pass"
    for cache in (True, False):
        result = review(author="Writer 9", cache=cache)
        assert result.outcome == "unverified"
        assert "wrote the artifact" in result.reasons[0]


def test_two_names_for_one_model_count_as_one_judge(models, review, edit_rubric):
    edit_rubric(min_judges=2)
    models.script = lambda asked: Raw(json.dumps(sound(asked)), model="same")
    assert review().reasons == ("the rubric needs 2 distinct judges and had 1",)


def test_the_head_start_begins_once_the_model_is_connected(review, monkeypatch):
    connected = []

    def noting(target, request):
        connected.append(target in sessions[-1].limits)
        return nullcontext()

    sessions, opening = [], Session.__init__
    monkeypatch.setattr(Session, "__init__", lambda session: (sessions.append(session), opening(session))[1])
    monkeypatch.setattr("jurat.providers.caller.head_start", noting)
    review()
    assert connected and all(connected)


def test_of_reviews_with_one_long_rubric_one_goes_first_to_fill_the_cache(models, options, edit_rubric, monkeypatch):
    monkeypatch.setattr("jurat.providers.limits.HEAD_START_SECONDS", 60)
    edit_rubric(options={"guidance": "Weigh each option. " * 300})
    others_sent = []

    def slow_at_first(asked):
        if asked is models.requests[0]:
            time.sleep(0.2)
            others_sent.append(len(models.requests) - 1)

    async def several():
        return await asyncio.gather(*(jurat.areview("doc.md", **options, cache=False) for _ in range(3)))

    models.script = slow_at_first
    assert [result.outcome for result in asyncio.run(several())] == ["pass"] * 3
    assert others_sent == [0]
