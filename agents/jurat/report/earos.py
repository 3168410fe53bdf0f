"""A record as an EAROS evaluation (github.com/ThomasRohde/EAROS, evaluation.schema.json)."""

from collections.abc import Iterator
from fractions import Fraction

from jurat.common.base import Json, plain, plain_or_none, without_none
from jurat.common.errors import InputError
from jurat.record.build import amend
from jurat.record.earos import Evaluation, earos_status, recompute
from jurat.record.model import Citation, CriterionResult, Record
from jurat.record.summary import STATE_WORDS
from jurat.report.words import place
from jurat.verdict.findings import NA


def evaluation(record: Record) -> Json:
    """What EAROS has no field for goes under the key `jurat`, which its schema allows."""
    record = _with_raw_totals(record) if record.raw else record
    rubric, stamp = record.rubric, record.stamp
    if not rubric.statuses:
        raise InputError(f"{rubric.id} gives no verdict, and an EAROS evaluation must state one")
    scales = [rubric.scale_of(criterion) for criterion in rubric.criteria.values()]
    if any(scale.continuous or scale.step.denominator > 1 or scale.min.denominator > 1 for scale in scales):
        raise InputError(f"{rubric.id} gives scores with fractions, and an EAROS evaluation holds whole numbers")
    scored = [result for result in record.criteria if result.state in ("scored", "open", "na")]
    unscored = {r.id: f"{STATE_WORDS[r.state]}: {r.note}" for r in record.criteria if r not in scored}
    data = without_none(
        kind="evaluation",
        evaluation_id=record.id,
        artifact_id=record.artifact.id,
        artifact_type=record.artifact.type or next(iter(rubric.artifact_types), "unspecified"),
        artifact_version=record.artifact.version,
        rubric_id=rubric.id,
        rubric_version=rubric.version,
        overlays_applied=rubric.overlay_ids,
        evaluated_by=list(_evaluators(record)),
        evaluation_mode="hybrid" if record.findings.decisions else "agent",
        evaluation_date=stamp.date[:10],
        overall_status=earos_status(record),
        overall_score=plain(record.overall or Fraction(0)),
        confidence=None if record.outcome == "unverified" else record.confidence,
        decision_summary=record.summary.narrative,
        gate_failures=list(_gate_failures(record)),
        dimension_results=[
            {"dimension_id": d.id, "weighted_score": plain(d.score)} for d in record.dimensions if d.score is not None
        ],
        criterion_results=[_result(result) for result in scored],
        evidence_gaps=[f"{result.id}: {gap}" for result in record.criteria for gap in result.missing],
        recommended_actions=[f"{action.criterion}: {action.text}" for action in record.summary.next_actions],
        challenger_notes="\n".join(_challenges(record)) or None,
        jurat=without_none(
            status=record.status,
            human_review=list(record.human_review.reasons) or None,
            unscored=unscored or None,
            only=list(stamp.rubric.only) or None,
            skip=list(stamp.rubric.skip) or None,
        ),
    )
    if earos_status(recompute(rubric, Evaluation.model_validate(data))) != data["overall_status"]:
        data["jurat"]["held_back"] = list(record.reasons)
    return data


def _with_raw_totals(record: Record) -> Record:
    """EAROS's totals must follow from its scores. A status that the calibration lowered stays, as held back."""
    raw = amend(record, calibration=None)
    ranks = {status.name: rank for rank, status in enumerate(record.rubric.statuses)}
    worse = min(record, raw, key=lambda verdict: ranks.get(verdict.status, -1))
    return worse.model_copy(update={"overall": raw.overall, "dimensions": raw.dimensions})


def _evaluators(record: Record) -> Iterator[Json]:
    for model in record.stamp.models:
        if model.role != "extractor":
            role = "evaluator" if model.role == "judge" else model.role
            version = ", ".join(model.reported) or None
            yield without_none(role=role, actor="agent", identity=model.requested, model_version=version)
    for person in dict.fromkeys(decision.by for decision in record.findings.decisions):
        yield {"role": "evaluator", "actor": "human", "identity": person}


def _result(result: CriterionResult) -> Json:
    between = result.range and " and ".join(str(plain(end)) for end in result.range)
    return without_none(
        criterion_id=result.id,
        criterion_question=result.question,
        score=NA if result.state == "na" else plain_or_none(result.score_at_worst),
        confidence="low" if between else result.confidence or "low",
        confidence_reason=between and f"Open between {between}, and counted at its worst: {result.note}.",
        evidence_sufficiency=result.sufficiency,
        evidence_class=result.evidence_class,
        evidence_refs=[_reference(quote) for quote in result.evidence],
        rationale=result.rationale,
        evidence_gaps=list(result.missing),
        recommended_actions=list(result.actions),
    )


def _reference(quote: Citation) -> Json:
    return without_none(section=quote.heading or None, page=quote.page, paragraph=place(quote), quotation=quote.text)


def _gate_failures(record: Record) -> Iterator[Json]:
    results = {result.id: result for result in record.criteria}
    for gate in record.gates:
        if gate.result in ("fail", "open"):
            result = results[gate.criterion]
            yield without_none(
                criterion_id=result.id,
                criterion_question=result.question,
                gate_severity="critical" if gate.severity == "veto" else gate.severity,
                actual_score=plain_or_none(result.score_at_worst),
            )


def _challenges(record: Record) -> Iterator[str]:
    for result in record.criteria:
        for ruling in result.challenges:
            proposed = f"proposed {plain(ruling.challenge.score)}, {ruling.effect} ({ruling.rule})"
            yield f"{result.id}: {proposed}: {ruling.challenge.argument}"
