"""From a review's findings to its record."""

import re
from collections.abc import Sequence

from jurat.artifact.model import Artifact
from jurat.providers.ledger import Call, total
from jurat.record.criteria import criterion_result
from jurat.record.model import Record, Stamp, Subject
from jurat.record.summary import dimension_results, summarise
from jurat.rubric.model import Rubric
from jurat.verdict.decide import decide
from jurat.verdict.findings import Findings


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
) -> Record:
    verdict = decide(rubric, findings)
    criteria = tuple(criterion_result(rubric, artifact, findings, result) for result in verdict.criteria)
    return Record(
        **dict(verdict) | {"criteria": criteria, "dimensions": tuple(dimension_results(rubric, verdict, criteria))},
        id=id,
        artifact=subject,
        summary=summarise(rubric, verdict, criteria),
        cost=total(calls),
        calls=tuple(calls),
        stamp=stamp,
        findings=findings,
        rubric=rubric,
    )
