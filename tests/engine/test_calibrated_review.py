"""`jurat review --calibration`."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jurat
from jurat import InputError
from jurat.calibration.records import binding_of
from jurat.engine.job import JobBuilder, make_job
from jurat.people.decisions import sign_off
from jurat.record.calibration import save_calibration
from jurat.record.formats import seal_of, to_data
from jurat.report.earos import evaluation
from jurat.rescoring import rescore
from jurat.verdict.calibration import Automation, Calibration, CalibrationTarget, Cascade, Formula, ScoreMap, Signal
from jurat.verdict.decide import decide
from jurat.verdict.findings import Calibrated, Estimated, Findings, PassBar
from tests.support.fakes import Raw
from tests.support.replies import dispute, sound
from tests.support.samples import DOCUMENT
from tests.support.strategies import STATUSES, cases, points, rubrics, unanimous

BOTH = ("compat/a", "compat/b")


def signal(judges):
    """0.5 at a score of 2, 0.73 at 3 and 0.88 at 4."""
    return Signal(judges=judges, intercept=0, slope=4, map=ScoreMap(method="raw"))


@pytest.fixture
def fit(review, models):
    """Saves `fit.json` for the rubric as it is now: people give `shift` more than the judges."""

    def save(shift=0, threshold="no rule", first=None):
        record = review(calibration="none", out="bound")
        names, rules = list(record.rubric.criteria), {}
        if threshold != "no rule":
            rules["automation"] = Automation(
                tolerated_false_pass=0.1, confidence=0.95, threshold=threshold, signal=signal(BOTH)
            )
        if first:
            rules["cascade"] = Cascade(pass_above=0.8, fail_below=0.2, signal=signal(first))
        calibration = Calibration(
            labelled_items=40,
            bound_to=binding_of([record]),
            judges=BOTH,
            pass_rule="mean",
            criteria=dict.fromkeys(names, CalibrationTarget(min=0, max=4, pass_at=2, error=0.3, error_90=0.5)),
            map=ScoreMap(method="shift", formulas=dict.fromkeys(names, Formula(intercept=shift, panel_weight=1))),
            **rules,
        )
        save_calibration(calibration, "fit.json")

    return save


@pytest.fixture
def run(review, models):
    def scoring(score, **changes):
        models.requests.clear()
        models.when("judge", lambda asked: sound(asked, score[asked.model] if isinstance(score, dict) else score))
        return review(**{"calibration": "fit.json", "cache": False} | changes)

    return scoring


def test_the_fit_decides_the_roll_up_and_raw_scores_are_kept(fit, run, cli, panel):
    fit(-1.25)
    record = run(4)
    assert (record.status, record.overall, record.raw.status, record.raw.overall) == ("amend", 2.75, "accept", 4)
    assert {(c.score, c.calibrated) for c in record.criteria} == {(4, 2.75)}
    assert "| options | 4 of 4 | 2.75 (2.2 to 3.2) |" in jurat.markdown(record)
    assert "raw scores" in jurat.html(record)
    shown = cli("review", "doc.md", *panel, "--calibration", "fit.json")
    assert shown.exit_code == 4 and "4 of 4, calibrated 2.75" in shown.stdout and "raw: accept" in shown.stdout


def test_the_same_requests_are_sent_with_and_without_a_fit(fit, run, models):
    fit(-1)
    sent = []
    for name in ("fit.json", None):
        run(4, calibration=name)
        sent.append(sorted(json.dumps(asked.body) for asked in models.requests))
    assert sent[0] == sent[1]


def test_a_raised_status_waits_for_a_person_and_a_failed_gate_is_never_outweighed(fit, run, edit_rubric):
    fit(2)
    assert run(2).human_review.reasons == ("the calibration raised the status from amend to accept",)
    edit_rubric(decision={"gate": {"severity": "advisory", "threshold": 3}})
    fit(2)
    record = run(2)
    assert record.status == "amend" and "can't outweigh" in record.reasons[-1]


def test_an_adopted_challenge_is_not_fitted_away(fit, run, models):
    fit(0)
    models.when("challenger", lambda asked: asked.answer(lambda c: [dispute(3, [[2, 2]])] if c == "options" else []))
    assert [(c.score, c.calibrated) for c in run(4).criteria] == [(4, 4), (3, None), (4, 4)]


def test_an_all_pass_rubric_can_still_pass(fit, run, edit_rubric):
    statuses = [{"name": "no", "outcome": "fail", "when": {"overall_below": 4}}, {"name": "yes", "outcome": "pass"}]
    edit_rubric(aggregation="all_pass", statuses=statuses, decision={"gate": None})
    fit(-0.2)
    assert run(4).exit_code == 0


@pytest.mark.parametrize(("threshold", "score", "code"), [(0.8, 4, 0), (0.8, 3, 4), (None, 4, 4), (0.8, 0, 1)])
def test_a_pass_under_the_threshold_requires_a_person(fit, run, threshold, score, code):
    fit(threshold=threshold)
    record = run(score)
    assert record.exit_code == code
    if code == 4:
        assert sign_off(record.saved.json, by="Ann", seen=to_data(record)["seal"]).exit_code == 0


def test_a_stale_one_is_refused_before_any_call(fit, run, models, edit_rubric, monkeypatch):
    def refused(why, **changes):
        with pytest.raises(InputError, match=why):
            run(4, **changes)
        assert not models.requests

    fit()
    refused("compat/c was not the judge", judges=["compat/a", "compat/c"])
    refused("its seats were", judges=["compat/a", *BOTH])
    refused("gone.json", calibration="gone.json")
    with monkeypatch.context() as patch:
        patch.setattr("jurat.engine.calibrated.prompts_hash", lambda: "other")
        refused("the prompts have changed")
    edit_rubric(options={"question": "Any options?"})
    refused("the rubric has changed")


def test_a_model_that_answers_under_a_new_name_voids_the_fit(fit, review, models):
    fit(-2, first=("compat/a",))
    models.when("judge", lambda asked: Raw(json.dumps(sound(asked)), model="a-next"), model="a")
    record = review(calibration="fit.json", cache=False)
    assert (record.overall, record.exit_code, len(record.findings.seats)) == (4, 4, 2)
    assert "now answers as a-next" in record.human_review.reasons[0]


@pytest.mark.parametrize(("score", "asked"), [(4, "a"), (3, "ab"), (1, "ab"), (0, "a")])
def test_the_dear_judge_is_asked_only_when_the_cheap_one_is_unsure(fit, run, models, score, asked):
    fit(first=("compat/a",))
    record = run(score)
    assert "".join(request.model for request in models.asked("judge")) == asked
    assert ("| compat/b | not asked |" in jurat.markdown(record)) == (asked == "a")
    assert jurat.validate(record.saved.json).valid


@pytest.mark.parametrize("change", [{"min_judges": 2}, {"high_stakes": True}, {"rollback": {"veto": {"at": 0}}}])
def test_no_judge_is_skipped_where_the_rubric_needs_it(fit, run, edit_rubric, change):
    edit_rubric(**change)
    fit(first=("compat/a",))
    record = run({"a": 4, "b": 0})
    assert len(record.findings.seats) == 2 and record.outcome != "pass"


def test_the_record_is_recomputed_without_the_file(fit, run):
    fit(-1.25)
    path = run(4).saved.json
    fit(-1)
    assert jurat.validate(path).state == "stale"
    assert [each.status for each in rescore(base_url=None, dry_run=True)] == ["amend"]
    Path("fit.json").unlink()
    assert jurat.validate(path).valid
    data = json.loads(path.read_text())
    data["findings"]["calibration"]["estimates"]["options"]["score"] = 4
    path.write_text(json.dumps(data | {"seal": seal_of(data)}))
    assert jurat.validate(path).state == "altered"


def test_jurat_toml_names_it_for_its_own_rubric(fit, run, edit_rubric, options):
    fit(-2)
    Path("jurat.toml").write_text('calibration = "fit.json"\n')
    assert run(4, calibration=None).overall == 2
    assert run(4, calibration="none").overall == 4
    assert jurat.probe("doc.md", kinds=["repeat"], **options).outcome == "pass"
    assert make_job("doc.md", {"rubric": "rubric.yaml", "author": "human", "judges": ["embedded"]}).fit is None
    edit_rubric(id="another")
    assert run(4, calibration=None).raw is None


def test_from_labels_to_a_calibrated_review_and_back(run, cli, fit):
    rows = ["item,criterion,rater,score"]
    for number in range(12):
        Path(f"d{number}.md").write_text(f"{DOCUMENT}\nNumber {number}.\n")
        run(2 + number % 3, artifact=f"d{number}.md", calibration=None)
        rows += [f"d{number},{name},ann,{1 + number % 3}" for name in ("decision", "options", "rollback")]
    Path("people.csv").write_text("\n".join(rows))
    cli("calibrate", "--human", "people.csv", "--judges", ".jurat/reviews", "--save", "fit.json")
    record = run(3, artifact="d1.md")
    assert (record.raw.status, record.status) == ("accept", "amend") and abs(record.overall - 2) < 0.1
    assert jurat.calibrate("people.csv", ".jurat/reviews").verdict.false_passes == 4
    fit(first=("compat/a",))
    run(4, artifact="d2.md")
    with pytest.raises(InputError, match="left compat/b unasked"):
        jurat.calibrate("people.csv", ".jurat/reviews")


def test_what_jobs_share_is_loaded_once(fit, options):
    fit()
    builder, options = JobBuilder(), options | {"calibration": "fit.json"}
    first = builder.build("doc.md", options)
    Path("rubric.yaml").unlink(), Path("fit.json").unlink()
    again = builder.build("doc.md", options)
    assert again.fit is first.fit and again.case.rubric is first.case.rubric
    with pytest.raises(InputError, match="author"):
        builder.build("doc.md", options | {"author": "a"})


def test_rescore_repeats_what_options_said(review, models):
    Path("doc.md").write_text(f"---\ntitle: Stated\nowner: orders\n---\n{DOCUMENT}")
    path = review(title="PostgreSQL", id="doc", type="note", author="Claude Sonnet 5.6").saved.json
    Path("doc.md").write_text(f"---\nid: other\ntitle: Stated\nowner: billing\n---\n{DOCUMENT}")
    rescore(base_url=models.url)
    subject = jurat.load_record(path).artifact
    assert (subject.id, subject.title, subject.type, subject.owner) == ("doc", "PostgreSQL", "note", "billing")
    assert subject.authors == ("Claude Sonnet 5.6",)


def test_validate_notices_an_altered_copy_of_the_document(review):
    record = review()
    assert "overall 4 of 4\n" in jurat.markdown(record)
    data = json.loads(record.saved.json.read_text())
    data["document"][0]["text"] = data["document"][0]["text"].replace("MongoDB", "Oracle!")
    record.saved.json.write_text(json.dumps(data | {"seal": seal_of(data)}))
    assert jurat.validate(record.saved.json).details == ("its copy of the document is not the artifact's text",)


def test_the_report_shows_a_probability(review):
    record = review()
    record.findings.seats[0].answers["options"] = (
        record.findings.seats[0].answers["options"].model_copy(update={"probability": 0.875})
    )
    assert "(high confidence, probability 0.88)" in jurat.markdown(record)


@st.composite
def agreeing(draw):
    rubric = draw(rubrics())
    scores = {name: draw(st.sampled_from(points(rubric.scale))) for name in rubric.criteria}
    return rubric, Findings(seats=unanimous(scores, 2))


@settings(max_examples=300)
@given(cases() | agreeing(), st.integers(1, 3), st.data())
def test_no_calibration_loosens_a_veto_a_gate_a_disagreement_or_a_person(case, min_judges, data):
    rubric, findings = case[0].model_copy(update={"min_judges": min_judges}), case[1]
    score = st.just(rubric.scale.best) | st.integers(-20, 70).map(lambda n: Fraction(n, 10))
    estimates = {name: Estimated(score=data.draw(score)) for name in rubric.criteria}
    bar = data.draw(st.sampled_from([None, PassBar(confidence=1, threshold=0)]))
    raw = decide(rubric, findings)
    fitted = decide(rubric, findings.model_copy(update={"calibration": Calibrated(estimates=estimates, bar=bar)}))
    assert fitted.gates == raw.gates
    assert [(c.state, c.score, c.range) for c in fitted.criteria] == [(c.state, c.score, c.range) for c in raw.criteria]
    assert set(fitted.human_review.reasons) >= set(raw.human_review.reasons)
    assert fitted.exit_code != 0 or raw.exit_code == 0
    if raw.status not in STATUSES:
        assert fitted.status == raw.status
    elif any(g.result == "fail" for g in raw.gates) or any(c.state == "open" for c in raw.criteria):
        assert fitted.status not in STATUSES[STATUSES.index(raw.status) + 1 :]


@pytest.mark.parametrize(("shift", "score"), [(-1.25, 4), (2, 2)])
def test_an_earos_export_has_raw_totals_and_the_worse_status(fit, run, shift, score):
    fit(shift)
    exported = evaluation(run(score))
    assert (exported["overall_score"], exported["overall_status"]) == (score, "conditional_pass")
