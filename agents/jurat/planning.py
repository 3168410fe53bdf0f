"""Sizes up a review before it runs."""

from collections.abc import Iterator
from math import ceil

from jurat.intake import Intake
from jurat.panel import EMBEDDED
from jurat.passes.asking import groups, tokens_in
from jurat.passes.prompts import render
from jurat.progress import Plan
from jurat.providers import prices
from jurat.providers.base import Usage, count_tokens
from jurat.providers.caller import room_for_input
from jurat.providers.identity import identity

INSTRUCTION_TOKENS = 1_500
OUTPUT_PER_CRITERION = {"extractor": 60, "judge": 150, "challenger": 30}


def make_plan(intake: Intake) -> Plan:
    rubric, artifact, panel = intake.case.rubric, intake.case.artifact, intake.panel
    tokens, batches = tokens_in(artifact.passages), len(groups(rubric))
    context = tokens_in(intake.case.context.passages) if intake.case.context else 0
    questions = count_tokens(render("rubric", rubric=rubric, asked=rubric.criteria)) // batches
    overhead = questions + context + INSTRUCTION_TOKENS
    calls, most_parts, costs = 0, 1, []
    for role, target in panel.roles:
        if target != EMBEDDED:
            room = max(room_for_input(target) - overhead, overhead // 3)
            parts = 1 << max(ceil(tokens / room) - 1, 0).bit_length()  # a request that is too long is halved
            usage = Usage(
                input=tokens // parts + overhead, output=OUTPUT_PER_CRITERION[role] * len(rubric.criteria) // batches
            )
            price = prices.cost(target, usage)
            costs.append(None if price is None else price * parts * batches)
            calls, most_parts = calls + parts * batches, max(most_parts, parts)
    strategy = "all criteria together" if batches == 1 else f"the criteria in {batches} parallel groups, by dimension"
    if most_parts > 1:
        strategy += f"; the artifact is past a model's context, so it is read in about {most_parts} parts"
    return Plan(
        title=intake.subject.title,
        files=len(artifact.sources),
        passages=len(artifact.passages),
        images=sum(len(passage.images) for passage in artifact.passages),
        tokens=tokens,
        rubric=" + ".join([f"{rubric.id}@{rubric.version}", *rubric.overlays]),
        rubric_suggested_for=intake.subject.type if intake.rubric_was_suggested else None,
        criteria=len(rubric.criteria),
        authors=panel.authors,
        extractor=panel.extractor.name,
        judges=tuple(judge.name for judge in panel.judges),
        challenger=panel.challenger.name,
        strategy=strategy,
        calls=calls,
        usd=None if None in costs else sum(filter(None, costs)),
        warnings=tuple(_warnings(intake)),
    )


def _warnings(intake: Intake) -> Iterator[str]:
    rubric, panel = intake.case.rubric, intake.panel
    yield from (f"{name} wrote the artifact, so it is left off the panel" for name in panel.dropped)
    if len({identity(judge.model) for judge in panel.judges}) < rubric.min_judges:
        yield f"the rubric needs {rubric.min_judges} distinct judges, so this review can't be verified"
    if any(c.min_tier for c in rubric.criteria.values()) and (
        untiered := [source.name for source in intake.case.artifact.sources if not source.tier]
    ):
        yield f"no tier is declared for {', '.join(untiered[:5])}, so nothing there counts as a citation: see --sources"
    if EMBEDDED in panel.judges and not all(rubric.scale_of(c).two_level for c in rubric.criteria.values()):
        yield "the embedded models score only yes/no checks: name a stronger judge with --judge, or run `jurat init`"
