"""Sizes up a review before it runs."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from jurat.common.text import count
from jurat.engine.job import Job
from jurat.engine.orchestrator import check
from jurat.engine.panel import EMBEDDED
from jurat.engine.passes import challenger, deciding, extractor, judge, rows
from jurat.engine.passes.case import Case
from jurat.engine.passes.request import Planned
from jurat.engine.passes.rows import RowQuery
from jurat.engine.passes.scope import Scope, groups
from jurat.engine.progress import Plan, Prompt
from jurat.providers import prices
from jurat.providers.base import Request, Usage, total_usd
from jurat.providers.identity import identity
from jurat.providers.targets import Target
from jurat.rubric.model import Rubric
from jurat.verdict.findings import Role


@dataclass(frozen=True)
class _PlannedCall:
    role: Role
    target: Target
    usage: Usage
    request: Request | None = None
    """None for a model that decides, whose requests are made from the evidence."""
    about_rows: bool = False


def make_plan(job: Job, *, show_prompts: bool = False) -> Plan:
    case, panel = job.case, job.panel
    rubric, artifact = case.rubric, case.artifact
    _, queries = check(case)
    passes = () if queries is None else job.passes()
    calls = [] if queries is None else list(_calls(job, queries))
    costs = [prices.cost_range(call.target, call.usage) for call in calls]
    return Plan(
        sent=files_sent(case),
        not_sent=tuple(f"{unread.file}: {unread.what}" for part in case.parts for unread in part.unread),
        title=job.subject.title,
        files=len(artifact.sources),
        passages=len(artifact.passages),
        images=sum(len(passage.images) for passage in artifact.passages),
        tokens=case.tokens,
        rubric=" + ".join([f"{rubric.id}@{rubric.version}", *rubric.overlays]),
        rubric_suggested_for=job.subject.type if job.rubric_was_suggested else None,
        criteria=len(rubric.criteria),
        authors=panel.authors,
        extractor=panel.extractor.name,
        judges=tuple(seat.name for seat in panel.judges),
        challenger=panel.challenger.name,
        passes=passes,
        strategy="; ".join(_strategy(rubric, queries, _most_parts(calls), quick=case.quick)),
        calls=len(calls),
        usd=total_usd([each[0] if each else None for each in costs]),
        most_usd=total_usd([each[1] if each else None for each in costs]),
        warnings=tuple(_warnings(job)),
        prompts=tuple(_prompts(calls, passes)) if show_prompts else (),
    )


def files_sent(case: Case) -> tuple[str, ...]:
    names = (name for part in case.parts for name in (*(source.name for source in part.sources), *part.attachments))
    return tuple(dict.fromkeys(names))


def _calls(job: Job, queries: Sequence[RowQuery]) -> Iterator[_PlannedCall]:
    """Made by the passes' own code. The later passes' requests lack what the earlier will find."""
    case, cached_by = job.case_for_models(), set[str]()
    scopes = Scope.everything(case) if case.rubric.criteria else []
    for role, target in job.panel.roles:
        if target == EMBEDDED or role not in job.passes():
            continue
        if target.decides:
            yield from (_PlannedCall(role, target, usage) for usage in deciding.planned(target, case, queries))
            continue
        planned: dict[Role, Callable[[Scope, Target], Planned]] = {
            "extractor": extractor.planned,
            "judge": partial(judge.planned, has_cached=target.name in cached_by),
            "challenger": challenger.planned,
        }
        for request, output in (each for scope in scopes for each in planned[role](scope, target)):
            yield _PlannedCall(role, target, Usage(input=request.tokens, output=output), request)
            if role == "extractor" and request.cache:
                cached_by.add(target.name)
        for request, output in rows.planned(target, case, queries) if role == "judge" else ():
            yield _PlannedCall(role, target, Usage(input=request.tokens, output=output), request, about_rows=True)


def _most_parts(calls: Sequence[_PlannedCall]) -> int:
    """Of the artifact, that any one model reads in one role."""
    parts = defaultdict(set)
    for call in calls:
        if call.request and not call.about_rows:
            parts[call.role, call.target.name].add(call.request.prefix[1:])
    return max(map(len, parts.values()), default=1)


def _prompts(calls: Sequence[_PlannedCall], passes: Sequence[Role]) -> Iterator[Prompt]:
    for call in calls:
        if request := call.request:
            parts = (part if isinstance(part, str) else "[image]" for part in (*request.prefix, request.task))
            complete = call.role == passes[0] or call.about_rows
            yield Prompt(call.role, call.target.name, request.system, "\n\n".join(parts), request.schema, complete)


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
    if len({identity(seat.underlying) for seat in panel.judges}) < rubric.min_judges:
        yield f"the rubric needs {rubric.min_judges} distinct judges, so this review can't be verified"
    untiered = [source.name for source in job.case.artifact.sources if not source.tier]
    if untiered and any(c.min_tier for c in rubric.criteria.values()):
        yield f"no tier is declared for {', '.join(untiered[:5])}, so nothing there counts as a citation: see --sources"
    if EMBEDDED in panel.judges and not all(rubric.scale_of(c).two_level for c in rubric.judged.criteria.values()):
        yield (
            "the embedded models score only yes/no checks, as in --rubric design-checklist. For this rubric name a "
            "--judge, or set ANTHROPIC_API_KEY or OPENAI_API_KEY and run `jurat init --force`"
        )
