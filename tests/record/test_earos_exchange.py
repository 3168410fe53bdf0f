"""Exporting a record as an EAROS evaluation, and auditing evaluations made elsewhere."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import jurat
from jurat.artifact.read import read_artifact
from jurat.record.build import amend
from jurat.record.earos_audit import ArtifactWords
from jurat.report.earos import evaluation as exported
from jurat.verdict.findings import Decision
from tests.support.fakes import Raw
from tests.support.replies import dispute, found, scored
from tests.support.samples import RUBRIC


def judging(models, model=None, **scores):
    models.when("judge", lambda asked: asked.answer(lambda c: scored(scores.get(c, 4), [[2, 2]])), model)


def uncited(models, edit_rubric):
    edit_rubric(min_coverage=0.5, options={"weight": 0.1})
    models.when("judge", lambda asked: asked.answer(lambda c: scored(4, [] if c == "options" else [[2, 2]])))


def vetoed_and_incomplete(models, edit_rubric):
    edit_rubric(rollback={"veto": {"at": 0}})
    judging(models, "a", rollback=0)
    models.when("judge", Raw(status=400), "b")


def challenged(asked):
    return asked.answer(lambda c: [dispute(1, [[2, 2]])] * (c == "decision"))


REVIEWS = {
    "pass": (lambda m, e: None, "pass"),
    "conditional": (lambda m, e: judging(m, decision=3, options=2, rollback=3), "conditional_pass"),
    "low": (lambda m, e: judging(m, options=0, rollback=0), "rework_required"),
    "gate": (lambda m, e: judging(m, decision=1), "reject"),
    "open": (lambda m, e: judging(m, "a", options=2), "pass"),
    "uncited": (uncited, "pass"),
    "veto": (vetoed_and_incomplete, "reject"),
    "check": (lambda m, e: e(checks=[{"id": "h", "headings": ["Risks"]}]), "reject"),
    "diverged": (lambda m, e: judging(m, "a", rollback=0), "not_reviewable"),
    "diverged at a pass": (lambda m, e: (e(high_stakes=True), judging(m, "a", options=2)), "not_reviewable"),
    "diverged by challenge": (lambda m, e: m.when("challenger", challenged), "not_reviewable"),
    "judge failed": (lambda m, e: m.when("judge", Raw(status=400), "a"), "not_reviewable"),
    "challenger failed": (lambda m, e: m.when("challenger", Raw(status=400)), "not_reviewable"),
}


@pytest.fixture
def export(review, cli):
    return lambda **changes: yaml.safe_load(cli("report", review(**changes).saved.json, "--format", "earos").stdout)


def audit(data, **changes):
    Path("evaluation.yaml").write_text(yaml.safe_dump(data), encoding="utf-8")
    return jurat.validate("evaluation.yaml", **{"rubric": "rubric.yaml", "artifact": "doc.md"} | changes)


@pytest.mark.parametrize(("arrange", "status"), REVIEWS.values(), ids=REVIEWS)
def test_an_export_passes_the_audit_and_cannot_be_promoted(models, edit_rubric, export, arrange, status):
    arrange(models, edit_rubric)
    data = export()
    assert data["overall_status"] == status
    assert audit(data).audit.faults == ()
    assert audit(data | {"overall_status": "pass"}).valid == (status == "pass")


@pytest.mark.parametrize("case", ["pass", "gate", "veto", "diverged by challenge", "judge failed"])
def test_an_export_follows_the_schema(shared, models, edit_rubric, export, case):
    REVIEWS[case][0](models, edit_rubric)
    schema = json.loads((shared / "earos/standard/schemas/evaluation.schema.json").read_text(encoding="utf-8"))
    jsonschema.validate(export(), schema, format_checker=jsonschema.FormatChecker())


def test_a_review_of_some_criteria_says_so(review, export):
    assert jurat.validate(review(skip=["options"]).saved.json).valid
    result = audit(export(skip=["options"]))
    assert result.valid and "note: it covers only part of the rubric: decision, rollback" in result.details


def test_a_persons_decision_is_exported_and_credited(models, review):
    judging(models, "a", rollback=0)
    record = review()
    settling = Decision(kind="settle", criterion="rollback", score=4, by="Ada", date="2027-01-01", reason="It is.")
    data = exported(amend(record, decisions=(settling,)))
    assert (data["overall_status"], data["evaluation_mode"]) == ("pass", "hybrid")
    assert data["evaluated_by"][-1]["identity"] == "Ada" and audit(data).valid


def test_what_earos_cannot_hold_is_refused(review, cli):
    Path("rubric.yaml").write_text(RUBRIC.replace("na: true", "continuous: true"))
    result = cli("report", review().saved.json, "--format", "earos")
    assert result.exit_code == 2 and "whole numbers" in result.stderr


def evaluation(**scores):
    results = [
        {"criterion_id": name, "score": score, "evidence_refs": [{"quotation": "We rejected\nMongoDB"}]}
        for name, score in ({"decision": 4, "options": 3, "rollback": 3} | scores).items()
        if score is not None
    ]
    return {"kind": "evaluation", "overall_status": "pass", "overall_score": 3.25, "criterion_results": results}


FAULTS = {
    "overall": (evaluation() | {"overall_score": 3.26}, "stated as 3.26, but its scores give 3.25"),
    "past any float": (evaluation() | {"overall_score": 10**400}, "but its scores give 3.25"),
    "rounded to a whole": (evaluation() | {"overall_score": 3}, "stated as 3, but"),
    "status": (evaluation(decision=1), "stated as pass, but its scores give reject"),
    "too harsh": (evaluation() | {"overall_status": "not_reviewable"}, "its scores give pass"),
    "no such status": (evaluation() | {"overall_status": "great"}, "none of"),
    "missing": (evaluation(options=None), "does not score: options"),
    "nothing": (evaluation() | {"criterion_results": []}, "does not score: decision, options, rollback"),
    "unknown": (evaluation(style=4), "does not have: style"),
    "twice": (evaluation() | {"criterion_results": evaluation()["criterion_results"] * 2}, "scored 2 times"),
    "off the scale": (evaluation(options=99), "options has no valid score: the score 99 is off the scale"),
    "no number": (evaluation(options="good"), "criterion_results[1].score"),
    "dimension": (
        evaluation() | {"dimension_results": [{"dimension_id": "choice", "weighted_score": 4}]},
        "dimension choice is stated as 4, but its scores give 3.5",
    ),
    "hidden gate": (evaluation(decision=1) | {"gate_failures": []}, "which gate_failures leaves out"),
    "false gate": (evaluation() | {"gate_failures": [{"criterion_id": "decision"}]}, "fails no gate"),
    "gate said to be unscored": (
        evaluation(decision=None) | {"overall_score": 3, "jurat": {"unscored": {"decision": ""}}},
        "its scores give not_reviewable",
    ),
}


@pytest.mark.parametrize(("data", "words"), FAULTS.values(), ids=FAULTS)
def test_the_audit_names_each_fault(project, data, words):
    result = audit(data)
    assert not result.valid and words in "\n".join(result.details)


@pytest.mark.parametrize(
    "data",
    [
        evaluation(),
        evaluation() | {"overall_score": 3.2},
        evaluation() | {"overall_score": "3,3", "overall_status": "Pass", "gate_failures": None},
        evaluation(options="n/a", rollback="3") | {"overall_score": 3.5},
    ],
)
def test_rounding_and_spelling_are_no_faults(project, data):
    assert audit(data).valid


def test_an_audit_needs_the_rubric_and_the_artifact(project):
    assert "--rubric" in audit(evaluation(), rubric=None).details[-1]
    assert "--artifact" in audit(evaluation(), artifact=None).audit.faults[0]


def test_too_little_evidence_makes_it_not_reviewable(models, edit_rubric, export):
    statuses = yaml.safe_load(RUBRIC)["statuses"]
    edit_rubric(
        statuses=[{"name": "not_reviewable", "outcome": "fail", "when": {"gates_lack_evidence": True}}, *statuses]
    )
    models.when("extractor", lambda asked: asked.answer(lambda _: found([[2, 2]], sufficiency="insufficient")))
    data = export()
    assert audit(data).audit.status == data["overall_status"] == "not_reviewable"


@pytest.mark.parametrize(
    ("quotation", "holds"),
    [
        ("Orders are kept for 30 days, then archived.", True),
        ("\u201cOrders are kept … archived.\u201d", True),
        ('"Orders are kept for 30 days."', True),
        ("It's 'final' in Zürich", True),
        ("retention: >", True),
        ("Orders are kept for 90 days", False),
        ("archived ... Orders", False),
        ('It says "Orders are kept"', False),
        ("archived. It's", False),
        ('"..."', False),
    ],
)
def test_what_counts_as_the_artifacts_words(quotation, holds):
    text = 'retention: >\n  Orders are kept for\n  30 days, then archived.\nnote: "It\'s \\"final\\" in Z\\u00fcrich"\n'
    assert ArtifactWords(read_artifact([jurat.Inline(text, "a.yaml")])).contain(quotation) == holds


def test_the_published_example(shared, cli):
    folder = shared / "earos/examples/aws-event-driven-order-processing"
    rubric = shared / "earos/profiles/reference-architecture.yaml"
    arguments = ("validate", folder / "evaluation.yaml", "--rubric", rubric, "--artifact", folder / "artifact.yaml")
    result = cli(*arguments)
    assert result.exit_code == 1
    assert "stated as 3.73, but its scores give 3.92" in result.stdout
    assert "Seven named stakeholders" in result.stdout and "Architecture Board review Q1" not in result.stdout
    found = json.loads(cli(*arguments, "--json").stdout)["audit"]
    assert (found["quotations"], len(found["misquotations"]), found["status"]) == (71, 49, "pass")
