"""Pass 1: point at the evidence for and against each criterion. No scores."""

from typing import Any, get_args

from jurat.passes import forms
from jurat.passes.asking import Asker, Criteria, Passages, all_of, groups, in_parts
from jurat.passes.reviewer import Case
from jurat.rubric.model import Criterion
from jurat.verdict.findings import Evidence, Sufficiency


async def extract(asker: Asker, case: Case) -> dict[str, Evidence]:
    async def ask(criteria: Criteria, passages: Passages) -> dict[str, Evidence]:
        shown = {passage.number for passage in passages}

        def read(_: Criterion, entry: Any) -> Evidence:
            found = forms.Found.model_validate(entry)
            return Evidence(
                supports=forms.cited(found.supports, shown),
                against=forms.cited(found.against, shown),
                evidence_class=found.evidence_class,
                gaps=forms.phrases(found.gaps),
                sufficiency=found.sufficiency,
            )

        return await asker.ask("extractor", case, criteria, passages, read)

    results = await all_of(in_parts(ask, group, case.artifact.passages) for group in groups(case.rubric))
    parts = [part for result in results for part in result]
    return {name: _merge([part[name] for part in parts if name in part]) for name in case.rubric.criteria}


def _merge(parts: list[Evidence]) -> Evidence:
    """Every part's passages, with the gaps of the part that had most: what one part lacks, another may hold."""
    fullest = min(parts, key=lambda part: (get_args(Sufficiency).index(part.sufficiency), len(part.gaps)))
    supports = tuple(span for part in parts for span in part.supports)
    against = tuple(span for part in parts for span in part.against)
    return fullest.model_copy(update={"supports": supports, "against": against})
