"""Sizes up a review before it runs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from jurat.engine.job import Job
from jurat.engine.orchestrator import check
from jurat.engine.panel import EMBEDDED
from jurat.engine.passes import rows
from jurat.engine.passes.deciding import cannot_write, questions_for, row_questions
from jurat.engine.passes.planned import planned_requests
from jurat.engine.passes.reviewer import RowQuery
from jurat.engine.passes.scope import groups, tokens_in
from jurat.engine.precedents.excerpts import size_of
from jurat.engine.progress import Plan
from jurat.providers import deciding, prices
from jurat.providers.base import Usage
from jurat.providers.identity import identity
from jurat.providers.ledger import Role, total_usd
from jurat.providers.targets import Target
from jurat.report.words import count
from jurat.rubric.model import Rubric

INSTRUCTION_TOKENS = 1_500
EVIDENCE_SHARE = 0.15
"""Of the artifact, for one criterion."""


def make_plan(job: Job) -> Plan:
    case, panel = job.case, job.panel
    rubric, artifact, judged = case.rubric, case.artifact, case.rubric.judged
    if judged.criteria and not case.quick and panel.extractor.decides:
        raise cannot_write(panel.extractor)
    _, queries = check(case)
    passes: tuple[Role, ...] = (
        ()
        if queries is None
        else ("extractor", "judge", "challenger")
        if judged.criteria and not case.quick
        else ("judge",)
    )
    tokens, context = tokens_in(artifact.passages), tokens_in(case.context.passages) if case.context else 0
    context += sum(map(size_of, case.precedents))
    calls: list[tuple[Target, Usage]] = []
    most_parts = 1
    for role, target in panel.roles:
        if role not in passes or target == EMBEDDED:
            continue
        usages = list(_row_calls(target, queries, tokens + context)) if queries and role == "judge" else []
        if target.decides:
            usages += _deciding_calls(target, judged, tokens, context)
        elif judged.criteria:
            rereads = len({role for role, seated in panel.roles if seated == target}) > 1
            requests = list(planned_requests(role, target, replace(case, rubric=judged), rereads=rereads))
            usages += [Usage(input=request.tokens, output=output) for request, output in requests]
            most_parts = max(most_parts, len({request.prefix[1:] for request, _ in requests}))
        calls += [(target, usage) for usage in usages]
    costs = [prices.cost(target, usage) for target, usage in calls]
    parts = [part for part in (artifact, case.input, case.context, case.reference) if part]
    names = (name for part in parts for name in (*(source.name for source in part.sources), *part.attachments))
    return Plan(
        sent=tuple(dict.fromkeys(names)),
        not_sent=tuple(f"{unread.file}: {unread.what}" for part in parts for unread in part.unread),
        title=job.subject.title,
        files=len(artifact.sources),
        passages=len(artifact.passages),
        images=sum(len(passage.images) for passage in artifact.passages),
        tokens=tokens,
        rubric=" + ".join([f"{rubric.id}@{rubric.version}", *rubric.overlays]),
        rubric_suggested_for=job.subject.type if job.rubric_was_suggested else None,
        criteria=len(rubric.criteria),
        authors=panel.authors,
        extractor=panel.extractor.name,
        judges=tuple(judge.name for judge in panel.judges),
        challenger=panel.challenger.name,
        passes=passes,
        strategy="; ".join(_strategy(rubric, queries, most_parts, quick=case.quick)),
        calls=len(calls),
        usd=total_usd(costs),
        warnings=tuple(_warnings(job)),
    )


def _deciding_calls(target: Target, rubric: Rubric, tokens: int, context: int) -> Iterator[Usage]:
    """One for the criteria about the whole artifact, and at most one for each of the others."""
    whole = [question for c in rubric.criteria.values() if c.needs_whole for question in questions_for(rubric, c)]
    yield from _closed_calls(target, tokens + context, whole)
    for criterion in rubric.criteria.values():
        if not criterion.needs_whole:
            yield from _closed_calls(target, int(tokens * EVIDENCE_SHARE) + context, questions_for(rubric, criterion))


def _closed_calls(target: Target, tokens: int, questions: Sequence[deciding.Closed]) -> Iterator[Usage]:
    for batch in deciding.batches(target, tokens, questions):
        yield Usage(input=tokens + sum(question.tokens for question in batch))


def _row_calls(target: Target, queries: Sequence[RowQuery], tokens: int) -> Iterator[Usage]:
    if target.decides:
        yield from _closed_calls(target, tokens, row_questions(queries))
        return
    for batch in rows.batches(target, queries):
        answers = rows.TOKENS_PER_ANSWER * len(batch)
        yield Usage(input=tokens + INSTRUCTION_TOKENS + answers, output=answers)


def _strategy(rubric: Rubric, queries: Sequence[RowQuery] | None, parts: int, *, quick: bool) -> Iterator[str]:
    if queries is None:
        yield "no model is asked: a mechanical check or an unreadable table ends the review"
        return
    if rubric.checks:
        yield count(len(rubric.checks), "mechanical check")
    if rubric.judged.criteria:
        batches = len(groups(rubric.judged))
        how = "all criteria together" if batches == 1 else f"the criteria in {batches} parallel groups, by dimension"
        yield f"{'the judges alone' if quick else 'three passes'}, {how}"
    if rubric.row_questions:
        about = count(len({query.row.id for query in queries}), "row")
        yield f"{count(len(queries), 'yes/no question')} about {about}, counted by code"
    if parts > 1:
        yield f"the artifact is past a model's context, so it is read in about {parts} parts"


def _warnings(job: Job) -> Iterator[str]:
    rubric, panel = job.case.rubric, job.panel
    yield from job.precedents.notes if job.precedents else ()
    yield from (f"{name} wrote the artifact, so it is left off the panel" for name in panel.dropped)
    if len({identity(judge.model) for judge in panel.judges}) < rubric.min_judges:
        yield f"the rubric needs {rubric.min_judges} distinct judges, so this review can't be verified"
    if any(c.min_tier for c in rubric.criteria.values()) and (
        untiered := [source.name for source in job.case.artifact.sources if not source.tier]
    ):
        yield f"no tier is declared for {', '.join(untiered[:5])}, so nothing there counts as a citation: see --sources"
    if EMBEDDED in panel.judges and not all(rubric.scale_of(c).two_level for c in rubric.judged.criteria.values()):
        yield (
            "the embedded models score only yes/no checks, as in --rubric design-checklist. For this rubric name a "
            "--judge, or set ANTHROPIC_API_KEY or OPENAI_API_KEY and run `jurat init --force`"
        )
