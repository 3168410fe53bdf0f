"""Evidence, as the passes join it and look into it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from jurat.verdict.findings import Candidate, Evidence, Part, Sufficiency, numbers

Found = Mapping[str, Evidence]
"""By criterion. Empty in a quick review, which has no extractor."""

NO_EVIDENCE = Evidence(supports=(), against=(), evidence_class="observed", gaps=(), sufficiency="none")
"""Where no extractor has been asked."""


def with_candidates(evidence: Evidence, candidates: Sequence[Candidate]) -> Evidence:
    """Its gaps are the candidates that have no place."""
    gaps = tuple(candidate.what for candidate in candidates if not candidate.places)
    return evidence.model_copy(update={"candidates": tuple(candidates), "gaps": gaps})


def merge(parts: Sequence[Evidence]) -> Evidence:
    """Every part's passages and defects, but the gaps of the part that had most: what one lacks, another may hold."""
    if len(parts) == 1:
        return parts[0]
    fullest = min(parts, key=lambda part: (get_args(Sufficiency).index(part.sufficiency), len(part.gaps)))
    ranges = {
        side: tuple(dict.fromkeys(span for part in parts for span in getattr(part, side)))
        for side in ("supports", "against", "sources")
    }
    candidates = [found for part in parts for found in part.candidates if found.places or part is fullest]
    return with_candidates(fullest.model_copy(update=ranges), candidates)


def pointed_at(evidence: Iterable[Evidence], part: Part = "artifact") -> set[int]:
    """The passages of the artifact, or of the sources, that are evidence or a side of a candidate."""
    passages: set[int] = set()
    for found in evidence:
        ranges = (*found.supports, *found.against) if part == "artifact" else found.sources
        passages |= numbers(ranges) | sides_of(found.candidates, part)
    return passages


def sides_of(candidates: Iterable[Candidate], part: Part) -> set[int]:
    places = (place for candidate in candidates for place in (*candidate.places, *candidate.conflicts_with))
    return {place.passage for place in places if place.part == part}
