"""Jev and OpenAI Decisions as judges: each real SDK, against respx."""

import json
from pathlib import Path

import httpx
import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import jurat
from jurat.common.config import Config
from jurat.providers.closed_questions import ClosedQuestion, batches
from jurat.providers.targets import resolve
from tests.support.replies import found
from tests.support.specs import write_spec

JEV, DECISIONS = "jev/jev-1.14.0", "decisions/gpt-6-luna"
URLS = {JEV: "https://api.typesafe.ai/v1/systemone", DECISIONS: "https://api.openai.com/v1/decisions"}
both = pytest.mark.parametrize("judge", [JEV, DECISIONS])


class Api:
    """Both APIs. `yes` maps a question to a probability, and `levels` a number of levels to one for each."""

    def __init__(self, router):
        self.router, self.requests, self.spoil = router, [], lambda body: body
        self.yes, self.levels = lambda text: 0.99, lambda count: [0] * (count - 1) + [1]

    def serve(self, judge):
        def respond(request):
            body = json.loads(request.content)
            self.requests.append((request, body))
            answers = self.jev(body) if judge == JEV else self.decisions(body)
            usage = {"input_tokens": max(1000, len(request.content) // 4), "output_tokens": 9}
            reply = self.spoil({"model": body["model"], "answers": answers, "usage": usage})
            return reply if isinstance(reply, httpx.Response) else httpx.Response(200, json=reply)

        return self.router.post(URLS[judge]).mock(side_effect=respond)

    def jev(self, body):
        def answer(type, instructions, criteria=None):
            if type == "noul":
                return {"type": type, "noul": self.yes(instructions)}
            assert type == "choice" or len(criteria) <= 10
            keys = criteria if type == "choice" else map(str, range(len(criteria)))
            return {"type": type, "probabilities": dict(zip(keys, self.levels(len(criteria)), strict=True))}

        return {name: answer(**question) for name, question in body["questions"].items()}

    def decisions(self, body):
        def answer(type, name, instructions, levels=(), choices=()):
            if type == "predicate":
                return {"type": type, "name": name, "probability": self.yes(instructions)}
            options = [{"value": index} | option for index, option in enumerate(levels or choices)]
            chances = [
                option | {"probability": p} for option, p in zip(options, self.levels(len(options)), strict=True)
            ]
            return {"type": type, "name": name, "probabilities": chances}

        return [answer(**question) for question in body["questions"]]

    @property
    def states(self):
        return [json.dumps(body.get("state") or body["input"]) for _, body in self.requests]


@pytest.fixture
def api(project, httpx2_mock, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "typesafe-key")
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
    return Api(httpx2_mock)


@pytest.fixture
def graded(api, review):
    """The deciding model judges, and a scripted language model extracts and challenges."""
    api.router.post(host="127.0.0.1").pass_through()

    def run(judge, *paths, **more):
        api.serve(judge)
        return review(*paths, judges=[judge], extractor="compat/a", **more)

    return run


@pytest.fixture
def counted(api):
    write_spec(("R-1", "Must", "Search replies promptly."), ("R-2", "Should", "Search is fast."))
    api.yes = lambda text: 0.97 if "fast" in text or "tested" in text else 0.02

    def run(judge, author="human"):
        api.serve(judge)
        return jurat.review("spec.md", rubric="rows.yaml", author=author, judges=[judge])

    return run


@pytest.mark.parametrize(("judge", "key", "usd"), [(JEV, "typesafe-key", 42e-6), (DECISIONS, "openai-key", 100e-6)])
def test_alone_it_answers_every_row_in_one_request_which_is_kept(api, counted, judge, key, usd):
    result = counted(judge)
    assert result.findings.seats[0].row_answers == {"vague": {"R-1": 0.02, "R-2": 0.97}, "testable": {"R-1": 0.97}}
    assert (result.outcome, result.cost.usd) == ("fail", pytest.approx(usd))
    assert counted(judge).cost.reused == 1
    ((request, _),) = api.requests
    assert request.headers["authorization"] == f"Bearer {key}"
    assert "within 200 ms" in api.states[0]
    plan = jurat.plan("spec.md", rubric="rows.yaml", author="human", judges=[judge])
    assert (plan.passes, plan.calls) == (("judge",), 1)
    assert plan.strategy == "3 yes/no questions about 2 rows, counted by code"


@both
def test_many_rows_are_split_as_planned_and_keep_their_answers(api, counted, judge):
    write_spec(*((f"R-{n}", "Must", "It is fast." if n == 240 else "It holds.") for n in range(250)))
    assert [(row.question, row.row) for row in counted(judge).rows] == [("vague", "R-240")]
    assert [len(body["questions"]) for _, body in api.requests] in ([400, 100], [100, 400])
    assert jurat.plan("spec.md", rubric="rows.yaml", author="human", judges=[judge]).calls == 2


def test_a_request_that_the_server_finds_too_long_is_halved(api, counted):
    refusal = httpx.Response(400, json={"detail": {"error_type": "max_tokens_exceeded", "message": "Too long"}})
    api.spoil = lambda reply: refusal if len(reply["answers"]) > 2 else reply
    assert [row.row for row in counted(JEV).rows] == ["R-2"]


def test_a_broken_table_plans_no_call(api):
    write_spec(("R-1", "Must", "One", "too many"))
    plan = jurat.plan("spec.md", rubric="rows.yaml", author="human", judges=[JEV])
    assert (plan.passes, plan.calls, plan.usd) == ((), 0, 0)


@given(st.lists(st.integers(1, 40_000), max_size=30), st.integers(0, 20_000))
def test_batches_keep_every_question_in_order_and_within_jevs_limit(sizes, background):
    questions = [ClosedQuestion("x" * size) for size in sizes]
    split = batches(resolve(JEV, Config()), background, questions)
    assert [question for batch in split for question in batch] == questions
    assert all(background + sum(question.tokens for question in batch) <= 64_000 for batch in split)


def answers(change):
    return lambda reply: reply | {"answers": change(reply["answers"])}


@pytest.mark.parametrize(
    ("judge", "spoil", "cause", "requests"),
    [
        (JEV, answers(lambda a: {"q0": a["q0"]}), "no answer to 2 of its 3", 3),
        (JEV, answers(lambda a: a | {"q1": {"type": "noul", "noul": 1.5}}), "not a probability", 3),
        (JEV, answers(lambda a: a | {"q1": {"type": "noul", "noul": True}}), "not a probability", 3),
        (JEV, answers(lambda a: a | {"q1": {"type": "box"}}), "not a probability", 3),
        (JEV, lambda _: httpx.Response(200, text="<html>"), "not JSON", 1),
        (JEV, lambda _: httpx.Response(401, json={"detail": "Bad typesafe-key"}), "HTTP 401: Bad [redacted]", 1),
        (JEV, lambda _: httpx.Response(529), "HTTP 529", 11),
        (DECISIONS, answers(lambda a: a[1:]), "no answer to 1 of its 3", 3),
        (DECISIONS, answers(lambda a: [*a[:2], {"type": "refusal", "name": "q2"}]), "refused", 2),
        (DECISIONS, answers(lambda a: [*a, a[0]]), "not in this API's format", 1),
    ],
)
def test_a_missing_or_refused_answer_is_an_error(api, counted, judge, spoil, cause, requests):
    api.spoil = spoil
    result = counted(judge)
    assert (result.outcome, len(api.requests)) == ("unverified", requests)
    assert cause in result.findings.seats[0].row_failure.error


@pytest.mark.parametrize(
    ("fault", "cause"), [(httpx2.ReadTimeout("slow"), "timed out"), (httpx2.ConnectError("x"), "connect")]
)
def test_jevs_transport_faults(api, fault, cause):
    write_spec(("R-1", "Must", "It holds."))
    api.router.post(URLS[JEV]).mock(side_effect=fault)
    result = jurat.review("spec.md", rubric="rows.yaml", author="human", judges=[JEV])
    assert cause in result.findings.seats[0].row_failure.error


def test_the_author_is_recognised_in_the_reply(api, counted):
    api.spoil = lambda reply: reply | {"model": "gpt-6.2-sol"}
    assert "wrote the artifact" in counted(DECISIONS, author="gpt-6.2-sol").findings.seats[0].row_failure.error


@pytest.mark.parametrize("more", [[], ["--dry-run"], ["--extractor", "openai/gpt-6.2-sol", "--challenger", JEV]])
def test_without_a_language_model_a_graded_rubric_is_refused_before_any_call(api, cli, more):
    result = cli("review", "doc.md", "--rubric", "rubric.yaml", "--author", "human", "--judge", JEV, *more)
    assert result.exit_code == 2
    assert "--extractor and --challenger" in result.stderr


@both
def test_it_sees_and_cites_the_evidence_alone_and_is_challenged(api, graded, models, judge):
    models.when("extractor", lambda asked: asked.answer(lambda _: found(asked.find("MongoDB"))))
    api.levels = lambda count: [0, 0, 0.05, 0.8, 0.15]
    result = graded(judge)
    answer = result.findings.seats[0].answers["options"]
    assert (answer.score, answer.probability, answer.confidence, answer.cited) == (3, 0.8, "high", ((3, 3),))
    (state,) = api.states
    assert "MongoDB" in state and "MySQL" not in state
    assert (result.outcome, len(models.asked("challenger", "a"))) == ("pass", 1)
    assert jurat.validate(result.saved.json).valid


@both
@pytest.mark.parametrize(
    ("scale", "chances", "score"),
    [
        pytest.param({"min": 0, "max": 1}, [0.5, 0.5], 0, id="a-tie-is-the-worse"),
        pytest.param({"min": 0, "max": 2, "higher_is_worse": True}, [0, 0, 1], 0, id="higher-is-worse"),
        pytest.param({"min": 0, "max": 20}, [0] * 13 + [1] + [0] * 7, 13, id="past-ten-levels"),
        pytest.param({"min": 0, "max": 1, "continuous": True}, [0, 0, 0, 0, 0.75, 0.25], 0.85, id="continuous"),
    ],
)
def test_every_kind_of_scale(api, graded, edit_rubric, judge, scale, chances, score):
    edit_rubric(scale=scale, statuses=[], decision={"anchors": {}, "gate": None})
    api.levels = lambda count: chances
    assert [float(result.score) for result in graded(judge).criteria] == [score] * 3


def test_doubt_across_a_gate_needs_a_person(api, graded):
    api.levels = lambda count: [0, 0.45, 0.55, 0, 0]
    result = graded(JEV)
    assert [c.confidence for c in result.criteria] == ["low", "high", "high"]
    assert result.human_review.required


def test_not_applicable_takes_a_clear_answer(api, graded):
    api.yes = lambda text: 0.05 if "undone" in text else 0.4 if "options" in text else 0.99
    states = [(c.state, c.confidence) for c in graded(JEV).criteria]
    assert states == [("scored", "high"), ("scored", "low"), ("na", "high")]


def test_a_good_score_with_no_evidence_is_uncited(graded, models):
    models.when("extractor", lambda asked: asked.answer(lambda _: found([], sufficiency="none")))
    result = graded(JEV)
    assert (result.outcome, {c.state for c in result.criteria}) == ("unverified", {"uncited"})


def test_its_tier_is_the_weakest_that_it_saw(graded, models, edit_rubric):
    edit_rubric(options={"min_tier": "T2"}, rollback={"min_tier": "T2"})
    Path("rumour.md").write_text("Somebody heard that it can be undone.\n")
    Path("sources.csv").write_text("file,tier\ndoc.md,T1\nrumour.md,T4\n")
    words = {"decision": "keep", "options": "MongoDB", "rollback": "undo"}
    models.when("extractor", lambda asked: asked.answer(lambda name: found(asked.find(words[name]))))
    result = graded(JEV, ["doc.md", "rumour.md"], sources="sources.csv")
    assert [c.state for c in result.criteria] == ["scored", "scored", "below_min_tier"]


def test_an_artifact_past_its_context_is_judged_from_evidence_and_needs_a_person(api, graded, edit_rubric):
    edit_rubric(options={"mode": "whole"})
    Path("doc.md").write_text("# Plan\n\n" + ("We will keep every order. " * 40 + "\n\n") * 130)
    result = graded(JEV)
    assert max(map(len, api.states)) < 5_000
    assert "options is about the whole artifact, which is past a judge's context" in result.human_review.reasons


def test_an_image_that_the_extractor_could_not_see_goes_to_it_beside_the_evidence(api, graded):
    Path("jurat.toml").write_text(f'[models."{DECISIONS}"]\nimages = true')
    Image.effect_noise((600, 400), 60).save("page.png")
    Path("doc.md").write_text(Path("doc.md").read_text() + "\n![](page.png)\n")
    graded(DECISIONS)
    (state,) = api.states
    assert "input_image" in state and "MongoDB" not in state
