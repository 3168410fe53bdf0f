"""`jurat improve`, with scripted judges and a scripted writer on loopback."""

import json
import logging
import random
import re
import signal
import sys
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest
import standin_server
from hypothesis import given
from hypothesis import strategies as st

import jurat
from jurat import InputError
from jurat.improving.changes import Changes, changed, rewordable
from jurat.improving.run import improve
from jurat.people.decisions import override, sign_off
from jurat.people.labels import label
from jurat.record.formats import to_data
from jurat.rubric.drafts import approve_rubric
from jurat.rubric.shares import shares
from tests.support.fakes import Raw
from tests.support.replies import scored
from tests.support.samples import DOCUMENT
from tests.support.strategies import rubrics

NAMES = ("decision", "options", "rollback")
LOG = Path(".jurat/reviews/scoring.jsonl")
PROPOSALS = Path(".jurat/proposals")


@pytest.fixture
def corpus(models, review, monkeypatch):
    """Reviews a document for each triple of scores, which the judge reads off it. `rollback` gets `lenience` more,
    unless its anchor asks for a rehearsal. The model `writer` plays no part in a review."""
    of_review = standin_server.Asked

    def asked(model, text, *rest):
        return (
            SimpleNamespace(model=model, text=text, body=rest[0], role="writer")
            if model == "writer"
            else of_review(model, text, *rest)
        )

    monkeypatch.setattr(standin_server, "Asked", asked)

    def make(triples, lenience=0):
        def judge(asked):
            scores = dict(zip(NAMES, map(int, re.search(r"Marks (\d)(\d)(\d)", asked.text).groups()), strict=True))
            scores["rollback"] += lenience * ("rehearsed" not in asked.text)
            return asked.answer(lambda name: scored(scores[name], [[1, 1]]))

        models.when("judge", judge)
        for number, triple in enumerate(triples):
            Path(f"d{number}.md").write_text(f"{DOCUMENT}\nMarks {''.join(map(str, triple))}, number {number}.\n")
        return [review(f"d{number}.md", judges=["compat/a"]) for number in range(len(triples))]

    return make


def verdicts(passes):
    rows = (f"d{number}.md,{'Pass' if passed else 'fail'}" for number, passed in enumerate(passes))
    Path("verdicts.csv").write_text("\n".join(["Item,Verdict", *rows]))
    return "verdicts.csv"


@pytest.fixture
def by_options(corpus):
    """People go by `options`, which has a quarter of the weight, and not by `rollback`, which has half."""
    triples = [(3, 4, 1), (3, 1, 4), (4, 4, 1), (4, 1, 4), (4, 4, 4), (2, 1, 1)] * 4
    corpus(triples)
    return verdicts(options == 4 for _, options, _ in triples)


@pytest.fixture
def lenient(corpus):
    triples = [(4, 3, number % 3) for number in range(24)]
    for record, triple in zip(corpus(triples, lenience=2), triples, strict=True):
        label(record.saved.json, dict(zip(NAMES, triple, strict=True)), by="Ann")


def test_each_human_verdict_appends_a_scoring_record(corpus):
    (record,) = corpus([(4, 4, 4)])
    label(record.saved.json, {"options": 3, "rollback": "N/A"}, by="Ann")
    record = override(record.saved.json, "rollback", 0, by="Bo", reason="Never tried.")
    sign_off(record.saved.json, by="Cy", seen=to_data(record)["seal"])
    lines = [json.loads(line) for line in LOG.read_text().splitlines()]
    assert [(line["kind"], line["by"], line["scores"], line["passed"]) for line in lines] == [
        ("label", "Ann", {"options": 3, "rollback": "N/A"}, None),
        ("override", "Bo", {"rollback": 0}, False),
        ("sign_off", "Cy", {}, False),
    ]
    assert all(line["panel"]["rollback"] == 4 and line["panel_status"] == "accept" for line in lines)
    LOG.write_text(LOG.read_text() + '{"format_version": 1, "ki')
    result = improve("rubric.yaml")
    assert (result.outcome, result.items, result.exit_code) == ("too_few", 1, 3) and "line 4" in result.notes[0]
    assert not PROPOSALS.exists()


def test_new_weights_are_a_draft_that_scores_only_once_approved(by_options, cli, models, review):
    rubric, calls = Path("rubric.yaml").read_text(), len(models.requests)
    shown = cli("improve", "--rubric", "rubric.yaml", "--verdicts", by_options)
    (draft,) = PROPOSALS.glob("*.yaml")
    assert shown.exit_code == 0 and "options: its share goes from 25.0%" in shown.stdout
    assert "On 8 held-out artifacts" in draft.read_text() and "to 100.0%" in draft.read_text()
    assert (Path("rubric.yaml").read_text(), len(models.requests)) == (rubric, calls)
    with pytest.raises(InputError, match="no person has approved"):
        review("d0.md", rubric=draft)
    approve_rubric(draft, by="Ann")
    assert [review(name, rubric=draft).outcome == "pass" for name in ("d0.md", "d1.md")] == [True, False]
    assert jurat.load_rubric(draft).criteria["decision"].gate.threshold == 2


def test_nothing_is_proposed_from_agreement_or_from_noise(corpus):
    rng = random.Random(0)
    records = corpus([[rng.randint(2, 4) for _ in NAMES] for _ in range(24)])
    sheets = [[r.outcome == "pass" for r in records], *([rng.random() < 0.5 for _ in records] for _ in range(3))]
    assert {improve("rubric.yaml", verdicts=verdicts(passes)).outcome for passes in sheets} == {"no_gain"}
    assert not PROPOSALS.exists()


def test_a_custom_back_end_sees_no_held_out_example_and_can_touch_no_veto(edit_rubric, request, cli):
    edit_rubric(decision={"veto": {"at": 0}})
    sheet = request.getfixturevalue("by_options")
    Path("mine.py").write_text(
        "from jurat.improving.changes import Changes\n"
        "def propose(task):\n"
        "    assert len(task.examples) == 16\n"
        "    return Changes(weights={'decision': 0, 'options': 9})\n"
    )
    shown = cli("improve", "--rubric", "rubric.yaml", "--verdicts", sheet, "--backend", "mine.py:propose", "--json")
    approve_rubric(draft := json.loads(shown.stdout)["draft"], by="Ann")
    assert jurat.load_rubric(draft).criteria["decision"].veto.at == 0
    for changes, why in [
        (Changes(anchors={"decision": {"0": "Never."}}), "carries a veto"),
        (Changes(anchors={"options": {"0": "None."}}), "only weights"),
        (Changes(weights={"other": 1}), "no criterion"),
        ({"options": 1}, "must return Changes"),
    ]:
        with pytest.raises(InputError, match=why):
            improve("rubric.yaml", verdicts=sheet, backend=lambda task, changes=changes: changes)


def test_gepa_rewords_the_anchors_that_judges_misread(lenient, models):
    pytest.importorskip("gepa")
    Path("d0.md").write_text("Revised since, so the record's copy is reviewed.")
    anchors = {"0": "No way back.", "4": "The way back was rehearsed."}
    models.when("writer", {"anchors": {"rollback": anchors}})
    options = {"backend": "gepa", "model": "compat/writer", "base_url": models.url, "budget": 20}
    models.requests.clear()
    assert "About 36 reviews by compat/a" in improve("rubric.yaml", dry_run=True, **options).statement
    assert not models.requests
    result = improve("rubric.yaml", **options)
    assert (result.items, result.gain.before, result.gain.after) == (24, pytest.approx(5 / 6), 1)
    assert result.cost.requests == len(models.requests)
    assert '"peoples_score":' in models.asked("writer")[0].text
    approve_rubric(result.draft, by="Ann")
    assert jurat.load_rubric(result.draft).criteria["rollback"].anchors == anchors


def test_a_failed_model_is_not_taken_for_a_lack_of_gain(lenient, models):
    pytest.importorskip("gepa")
    options = {"backend": "gepa", "model": "compat/writer", "base_url": models.url, "budget": 20}
    models.when("writer", {"anchors": {"rollback": {"0": "Nothing."}}})
    with pytest.raises(InputError, match=r"compat/writer failed.*exactly the criteria"):
        improve("rubric.yaml", **options)
    models.when("writer", {"anchors": {"rollback": {"0": "No.", "4": "Yes."}}})
    models.when("judge", Raw(status=500))
    with pytest.raises(InputError, match="compat/a failed"):
        improve("rubric.yaml", **options)
    assert not PROPOSALS.exists()


def test_openevolve_evolves_weights_through_our_provider(by_options, models):
    pytest.importorskip("openevolve")
    before = signal.getsignal(signal.SIGINT), list(logging.getLogger().handlers)
    models.when("writer", {"weights": {"decision": 2, "options": 7, "rollback": 1}})
    result = improve(
        "rubric.yaml", verdicts=by_options, backend="openevolve", model="compat/writer", base_url=models.url, budget=32
    )
    assert result.gain.after == 1 and "options: its share goes from 25.0% to 70.0%" in result.changes
    assert result.cost.requests == len(models.asked("writer")) > 0
    assert (signal.getsignal(signal.SIGINT), logging.getLogger().handlers) == before


def test_a_sheet_names_its_rubric_in_any_letter_case(corpus):
    corpus([(4, 4, 4)] * 2)
    Path("verdicts.csv").write_text("id,verdict,rubric\nd0.md,pass,Small\nd1.md,pass,other\n")
    assert improve("rubric.yaml", verdicts="verdicts.csv").items == 1


def test_bad_input_is_named(corpus, cli, monkeypatch):
    corpus([(4, 4, 4)])
    Path("odd.csv").write_text("item,verdict\nd0,maybe\n")
    Path("stray.csv").write_text("item,verdict\nelse,pass\n")
    monkeypatch.setitem(sys.modules, "jurat.improving.with_gepa", None)
    for arguments, message in [
        (["--rubric", "trinity"], "No pass of trinity depends on its weights"),
        (["--verdicts", "odd.csv"], "line 2: 'maybe' is not a verdict"),
        (["--verdicts", "stray.csv"], "'else' has no review"),
        (["--backend", "magic"], "--backend is one of"),
        (["--backend", "gone.py:f"], "could not be loaded"),
        (["--backend", "gepa"], ".[gepa]"),
        (["--out", "rubric.yaml"], "needs a new file"),
    ]:
        shown = cli("improve", *["--rubric", "rubric.yaml"] * ("--rubric" not in arguments), *arguments)
        assert shown.exit_code == 2 and message in shown.stderr


@given(rubrics(), st.data())
def test_no_change_touches_more_than_weights_and_anchors(rubric, data):
    weights = {name: data.draw(st.floats(1e-9, 1e9)) for name in rubric.criteria}
    anchors = {name: {str(int(rubric.scale.max)): "New."} for name in rewordable(rubric)}
    new = changed(rubric, Changes(weights=weights, anchors=anchors))
    assert shares(new) == pytest.approx({n: w / sum(weights.values()) for n, w in weights.items()}, abs=1e-3)
    assert new.model_dump(exclude={"dimensions"}) == rubric.model_dump(exclude={"dimensions"})
    for name, old in rubric.criteria.items():
        free = {"weight"} if old.veto else {"weight", "anchors"}
        assert new.criteria[name].model_dump(exclude=free) == old.model_dump(exclude=free)
        assert new.criteria[name].weight > Fraction(0)


def test_a_relative_module_is_no_back_end(project):
    with pytest.raises(InputError, match="MODULE:FUNCTION"):
        improve("rubric.yaml", backend=".mine:propose")
