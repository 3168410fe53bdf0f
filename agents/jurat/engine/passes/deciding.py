"""A deciding model as a judge. It gives probabilities, and code turns them into a score, a confidence and citations."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from jurat.artifact.model import Passage
from jurat.common.base import plain
from jurat.common.errors import CallError
from jurat.engine.passes.case import Case, tokens_in
from jurat.engine.passes.evidence import NO_EVIDENCE, Found, pointed_at
from jurat.engine.passes.judge import Answers
from jurat.engine.passes.prefix import material
from jurat.engine.passes.rows import RowQuery
from jurat.engine.passes.scope import Scope, images_left_to
from jurat.providers.base import TooLong, Usage
from jurat.providers.caller import Caller
from jurat.providers.closed_questions import Background, ClosedQuestion, batches, choose
from jurat.providers.prompts import render
from jurat.providers.session import all_merged
from jurat.providers.targets import Target
from jurat.rubric.model import Criterion, Rubric, Tier
from jurat.rubric.scale import Scale
from jurat.verdict.consensus import disagreement
from jurat.verdict.findings import NA, Confidence, Evidence, Failure, Judgement, Vote, spans
from jurat.verdict.rows import UNCERTAIN_FROM, UNCERTAIN_TO

_POINTS = 6
"""Offered along a continuous scale, which puts neighbours just within its tolerance."""
EVIDENCE_SHARE = 0.15
"""Of the artifact, for one criterion."""
_SURE = 0.9
_VOTES = ("major", "minor", "no")


async def answer_rows(caller: Caller, case: Case, queries: Sequence[RowQuery]) -> list[float]:
    answers = await choose(caller, _background(caller.target, case, case.artifact.passages), _row_questions(queries))
    return [yes for yes, _ in answers]


async def evaluate(caller: Caller, case: Case, evidence: Found) -> Answers:
    everything = frozenset(passage.number for passage in case.artifact.passages)
    evidence = {name: evidence.get(name, NO_EVIDENCE) for name in case.rubric.criteria}
    # With nothing pointed at, the extractor may have missed it. A good score is then uncited, and not a pass.
    shown = {
        name: everything if criterion.needs_whole else _excerpt(caller.target, case, evidence[name]) or everything
        for name, criterion in case.rubric.criteria.items()
    }
    return await _score_all(caller, case, evidence, shown)


async def _score_all(caller: Caller, case: Case, evidence: Found, shown: Mapping[str, frozenset[int]]) -> Answers:
    """Criteria that are judged on the same passages share a request."""
    groups: dict[tuple[frozenset[int], bool], list[Criterion]] = {}
    for name, passages in shown.items():
        criterion = case.rubric.criteria[name]
        groups.setdefault((passages, criterion.uses_reference), []).append(criterion)
    return await all_merged(_score(caller, case, evidence, group, seen) for (seen, _), group in groups.items())


async def _score(
    caller: Caller, case: Case, evidence: Found, criteria: Sequence[Criterion], shown: frozenset[int]
) -> Answers:
    passages = case.artifact.select(shown)
    asked = {c.id: [*_questions_for(case.rubric, c), *_votes_asked(c, evidence[c.id])] for c in criteria}
    try:
        flat = [question for questions in asked.values() for question in questions]
        chances = iter(await choose(caller, _background(caller.target, case, passages, criteria), flat))
    except CallError as error:
        excerpts = {criterion.id: _excerpt(caller.target, case, evidence[criterion.id]) for criterion in criteria}
        # An artifact that is too long to read whole is judged from the evidence, where there is some.
        smaller = {
            name: part for name, part in excerpts.items() if isinstance(error, TooLong) and part and part < shown
        }
        failed: Answers = {name: Failure(error=str(error), reply=error.reply) for name in asked}
        return failed | await _score_all(caller, case, evidence, smaller)
    return {c.id: _judgement(case, c, evidence[c.id], passages, [next(chances) for _ in asked[c.id]]) for c in criteria}


def _excerpt(target: Target, case: Case, evidence: Evidence) -> frozenset[int]:
    """Empty where nothing was pointed at."""
    pointed = frozenset(pointed_at([evidence]))
    return pointed | images_left_to(target, case) if pointed else pointed


def _background(
    target: Target, case: Case, passages: Sequence[Passage], criteria: Sequence[Criterion] = ()
) -> Background:
    scope = Scope(case, criteria, criteria, passages, case.context.passages if case.context else ())
    reference = render("deciding", part="reference", case=case, criteria=criteria)
    shown = [render("deciding", part="preamble"), *material(scope, images=target.takes_images), reference]
    return list(filter(None, shown))


def planned(target: Target, case: Case, queries: Sequence[RowQuery]) -> Iterator[Usage]:
    """One for the criteria about the whole artifact, and at most one for each of the others."""
    rubric, tokens = case.rubric, case.tokens
    context = sum(each.tokens for each in case.precedents) + (tokens_in(case.context.passages) if case.context else 0)
    if queries:
        yield from _closed_calls(target, tokens + context, _row_questions(queries))
    whole = [question for c in rubric.criteria.values() if c.needs_whole for question in _questions_for(rubric, c)]
    yield from _closed_calls(target, tokens + context, whole)
    for criterion in rubric.criteria.values():
        if not criterion.needs_whole:
            yield from _closed_calls(target, int(tokens * EVIDENCE_SHARE) + context, _questions_for(rubric, criterion))


def _closed_calls(target: Target, tokens: int, questions: Sequence[ClosedQuestion]) -> Iterator[Usage]:
    for batch in batches(target, tokens, questions):
        yield Usage(input=tokens + sum(question.tokens for question in batch))


def _row_questions(queries: Iterable[RowQuery]) -> list[ClosedQuestion]:
    """Each question is answered on its own, so each carries its row."""
    return [ClosedQuestion(render("deciding", part="row", question=query.question, row=query.row)) for query in queries]


def _questions_for(rubric: Rubric, criterion: Criterion) -> list[ClosedQuestion]:
    """The score and, where N/A is offered, whether the criterion applies."""
    scale = rubric.scale_of(criterion)
    values = {
        "criterion": criterion,
        "scale": scale,
        "described": render("rubric", rubric=rubric, asked={criterion.id}),
    }
    levels = {str(plain(score)): render("deciding", part="level", score=score, **values) for score in _offered(scale)}
    applies = [ClosedQuestion(render("deciding", part="applies", **values))] if rubric.offers_na(criterion) else []
    return [ClosedQuestion(render("deciding", part="score", **values), levels), *applies]


def _votes_asked(criterion: Criterion, evidence: Evidence) -> list[ClosedQuestion]:
    levels = {vote: render("deciding", part=vote) for vote in _VOTES}
    return [
        ClosedQuestion(render("deciding", part="vote", criterion=criterion, found=c), levels)
        for c in evidence.candidates
    ]


def _vote(chances: Sequence[float]) -> Vote:
    """As with a row, an answer that could go either way is doubtful."""
    major, minor, _ = chances
    if major + minor < UNCERTAIN_FROM:
        return "no"
    if major + minor <= UNCERTAIN_TO:
        return "doubtful"
    return "major" if major >= minor else "minor"


def _offered(scale: Scale) -> list[Fraction]:
    points = (scale.min + (scale.max - scale.min) * Fraction(index, _POINTS - 1) for index in range(_POINTS))
    return sorted(points if scale.continuous else scale.levels, key=scale.merit)


def _judgement(
    case: Case, criterion: Criterion, evidence: Evidence, shown: Sequence[Passage], answers: list[list[float]]
) -> Judgement:
    scale = case.rubric.scale_of(criterion)
    chances = dict(zip(_offered(scale), answers[0], strict=True))
    offers_na = case.rubric.offers_na(criterion)
    applies = answers[1][0] if offers_na else 1
    hidden = {passage.number for passage in shown if passage.kind == "hidden" and criterion.mode != "prohibition"}
    cited = spans(pointed_at([evidence]) - hidden)
    basis = {
        "votes": tuple(map(_vote, answers[1 + offers_na :])),
        "cited": cited,
        "tier": _weakest(shown) if cited else None,
        "from_excerpts": len(shown) < len(case.artifact.passages),
    }
    if applies < UNCERTAIN_FROM:
        reason = f"It does not apply to an artifact of this kind (p = {1 - applies:.2f})."
        sureness = {"confidence": _confidence(1 - applies), "probability": round(1 - applies, 4)}
        return Judgement.model_validate({"score": NA, "rationale": reason, **sureness, **basis})
    if scale.continuous:
        merit = sum(float(scale.merit(point)) * chance for point, chance in chances.items())
        score = scale.at_merit(Fraction(round(merit * 100), 100))
    else:
        score = max(chances, key=chances.__getitem__)  # of equals, the first, which is the worse
    agreeing = sum(chance for other, chance in chances.items() if not disagreement(criterion, scale, [score, other]))
    return Judgement.model_validate(
        {
            "score": score,
            "confidence": _confidence(min(agreeing, applies)),
            "probability": round(agreeing if scale.continuous else chances[score], 4),
            "missing": () if score == scale.best else evidence.gaps,
            "actions": () if score == scale.best else criterion.remedies,
            **basis,
        }
    )


def _confidence(chance: float) -> Confidence:
    return "high" if chance >= _SURE else "medium" if chance > UNCERTAIN_TO else "low"


def _weakest(passages: Sequence[Passage]) -> Tier | None:
    """It can't say which passage moved it, so its score is only as good as the worst source that it saw."""
    tiers = [passage.source.tier for passage in passages]
    return None if None in tiers else max(filter(None, tiers))
