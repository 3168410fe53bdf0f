"""Each criterion's entry in a record: its verdict, its evidence cut from the artifact, and the words for it."""

from collections.abc import Iterable, Iterator

from jurat.artifact.model import Artifact
from jurat.record.model import Citation, CriterionResult
from jurat.rubric.model import Rubric
from jurat.verdict.findings import NA, Findings, Judgement, Role, Span, numbers, spans
from jurat.verdict.model import CriterionVerdict

QUOTED_IN_ALL = 100_000
"""The characters that a record's citations may hold, beyond the length of the artifact itself."""
QUOTED_AT_LEAST, SHORTEST_QUOTE = 300, 80
"""For each criterion, and for each citation."""
CITATION_SIZE = 300
"""Roughly, without its text."""


def criterion_result(
    rubric: Rubric, findings: Findings, verdict: CriterionVerdict, evidence: Iterable[Citation]
) -> CriterionResult:
    criterion = rubric.criteria[verdict.id]
    found = findings.evidence.get(verdict.id)
    answers = _closest_first(rubric, findings, verdict)
    rationale = answers[0].rationale if answers and verdict.state != "error" else ""
    gaps = found.gaps if found else ()
    missing = answers[0].missing if answers else gaps
    actions = next((answer.actions for answer in answers if answer.actions), ())
    lowest = verdict.score_at_worst
    for ruling in verdict.challenges:
        challenge = ruling.challenge
        if ruling.effect != "dismissed" and challenge.score == lowest and all(a.score != lowest for a in answers):
            rationale, missing = challenge.argument, challenge.missing or missing
            actions = tuple(f"Add what is missing: {gap}" for gap in challenge.missing) or actions
    for decision in (decision for decision in findings.decisions if decision.criterion == verdict.id):
        rationale = f"Decided by {decision.by}: {decision.reason}"
    scale = rubric.scale_of(criterion)
    to_improve = lowest is not None and lowest != scale.best
    return CriterionResult(
        **dict(verdict),
        question=criterion.question,
        rationale=rationale,
        evidence=tuple(evidence),
        evidence_class=found.evidence_class if found else None,
        sufficiency=found.sufficiency if found else None,
        missing=missing,
        actions=(actions or criterion.remedies) if to_improve else (),
    )


def _closest_first(rubric: Rubric, findings: Findings, verdict: CriterionVerdict) -> list[Judgement]:
    """The judges' answers, starting with the one nearest to the score that counts."""
    counts = verdict.score_at_worst
    if counts is None:
        counts = rubric.scale_of(verdict.id).worst
    answers = findings.judgements(verdict.id).values()
    return sorted(answers, key=lambda a: (1, 0) if a.score == NA else (0, abs(a.score - counts)))


def citations(rubric: Rubric, findings: Findings, verdict: CriterionVerdict, artifact: Artifact) -> list[Citation]:
    """A criterion's evidence, within its share of a budget, so that a record never holds the text once for each."""
    length = sum(len(source.text) for source in artifact.sources)
    share = (QUOTED_IN_ALL + length) // len(rubric.criteria) + QUOTED_AT_LEAST
    cited = list(_cited(rubric, findings, verdict, artifact))
    if len(cited) * CITATION_SIZE > share:
        cited = _joined(cited)
    longest = _longest_allowed([len(citation.text) for citation in cited], share)
    return [_shortened(citation, longest) if len(citation.text) > longest else citation for citation in cited]


def _joined(cited: list[Citation]) -> list[Citation]:
    """A run over many pages or files as one citation, which quotes its start."""
    joined = cited[:1]
    for citation in cited[1:]:
        last = joined[-1]
        follows = citation.passages[0] == last.passages[1] + 1
        if follows and (citation.stance, citation.cited_by) == (last.stance, last.cited_by):
            lines = last.lines
            if lines and citation.lines and citation.file == last.file:
                lines = lines[0], citation.lines[1]
            run = {"passages": (last.passages[0], citation.passages[1]), "lines": lines, "shortened": True}
            joined[-1] = last.model_copy(update=run)
        else:
            joined.append(citation)
    return joined


def _longest_allowed(lengths: list[int], room: int) -> int:
    """Short texts stay whole, and the long ones share what is left."""
    for done, length in enumerate(sorted(lengths)):
        if length > (each := room // (len(lengths) - done)):
            return max(each, SHORTEST_QUOTE)
        room -= length
    return max(lengths, default=0)


def _shortened(citation: Citation, length: int) -> Citation:
    start = citation.text[: length + 1]
    whole_words = start.rsplit(maxsplit=1)[0] if len(start.split(maxsplit=1)) > 1 else start[:length]
    return citation.model_copy(update={"text": whole_words, "shortened": True})


def _cited(rubric: Rubric, findings: Findings, verdict: CriterionVerdict, artifact: Artifact) -> Iterator[Citation]:
    """Each passage once: first what the judges cited, in their order, then the challenger's, then the extractor's."""
    found = findings.evidence.get(verdict.id)
    answers = _closest_first(rubric, findings, verdict)
    supports, against = (found.supports, found.against) if found else ((), ())
    pointed: dict[Role, list[Span]] = {
        "judge": [span for answer in answers for span in answer.cited],
        "challenger": [span for ruling in verdict.challenges for span in ruling.challenge.cited],
        "extractor": [*against, *supports],
    }
    covered = {role: numbers(ranges) for role, ranges in pointed.items()}
    in_favour, opposed, done = numbers(supports), numbers(against), set[int]()
    for span in (span for ranges in pointed.values() for span in ranges):
        for run in spans(numbers([span]) - done):
            for quote in artifact.cut(run):
                held = numbers([quote.passages])
                done |= held
                yield Citation(
                    **dict(quote),
                    stance="for" if held & in_favour - opposed else "against" if held & opposed else None,
                    cited_by=tuple(role for role, seen in covered.items() if held & seen),
                )
