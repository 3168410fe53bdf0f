"""From a review's findings to its record."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from jurat.artifact.model import Artifact
from jurat.providers.base import Call, total
from jurat.record.criteria import citations, criterion_result
from jurat.record.document import document_of
from jurat.record.model import Citation, Record, Stamp, Subject
from jurat.record.summary import dimension_results, summarise
from jurat.rubric.model import Rubric
from jurat.verdict.decide import decide
from jurat.verdict.findings import Findings, Part
from jurat.verdict.model import CriterionVerdict
from jurat.verdict.rows import with_counts


def id_prefix(rubric: Rubric) -> str:
    """`EVAL-SOL` for `EAROS-SOL-001`, and for `solution-architecture`."""
    words = [word for word in re.findall(r"[A-Z]+", rubric.id.upper()) if word != "EAROS"] or ["RUBRIC"]
    return f"EVAL-{words[0] if len(words[0]) <= 7 else words[0][:3]}"


def build_record(
    *,
    id: str,
    subject: Subject,
    rubric: Rubric,
    artifact: Artifact,
    findings: Findings,
    calls: Sequence[Call],
    stamp: Stamp,
    context: Mapping[Part, Artifact | None] | None = None,
) -> Record:
    return Record(
        **_decided(rubric, findings, stamp, lambda counted, result: citations(rubric, counted, result, artifact)),
        id=id,
        artifact=subject,
        cost=total(calls),
        calls=tuple(calls),
        stamp=stamp,
        rubric=rubric,
        document=tuple(document_of(artifact)),
        context=tuple(file for part, shown in (context or {}).items() if shown for file in document_of(shown, part)),
    )


def amend(record: Record, **changes: object) -> Record:
    """The record decided again, with these fields of its findings replaced. They may cite nothing new."""
    findings = record.findings.model_copy(update=changes)
    evidence = {result.id: result.evidence for result in record.criteria}
    return record.model_copy(update=_decided(record.rubric, findings, record.stamp, lambda _, r: evidence[r.id]))


def _decided(
    rubric: Rubric, findings: Findings, stamp: Stamp, cite: Callable[[Findings, CriterionVerdict], Iterable[Citation]]
) -> dict[str, Any]:
    verdict = decide(rubric, findings)
    counted = with_counts(rubric, findings, {(row.question, row.row) for row in verdict.rows if row.flagged})
    criteria = tuple(criterion_result(rubric, counted, result, cite(counted, result)) for result in verdict.criteria)
    return dict(verdict) | {
        "criteria": criteria,
        "dimensions": tuple(dimension_results(rubric, verdict, criteria)),
        "summary": summarise(rubric, findings, stamp, verdict, criteria),
        "findings": findings,
    }
