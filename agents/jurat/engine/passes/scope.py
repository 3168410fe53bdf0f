"""What one request asks about and shows, and how one that is too long is divided."""

from collections.abc import Awaitable, Callable, Container, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import ceil
from operator import attrgetter
from typing import Any, Self, TypeVar

from jurat.artifact.model import Passage
from jurat.engine.passes.case import Case, tokens_in
from jurat.engine.passes.forms import DefectForm
from jurat.engine.passes.places import PointedRanges, cut, read_ranges
from jurat.providers.base import TooLong, tokens_for
from jurat.providers.caller import Caller
from jurat.providers.session import all_of
from jurat.providers.targets import Target
from jurat.rubric.model import Criterion, Rubric
from jurat.verdict.findings import Candidate, Place, Role, Span, numbers, spans

T = TypeVar("T")
Criteria = Sequence[Criterion]
Passages = Sequence[Passage]

MAX_CRITERIA = 24
"""In one request. Past it, later criteria get less attention and replies near the output limit."""
MAX_SCRAPS = 100
"""Requests for one pass, where not even the rubric fits in one. No judge could then be shown the evidence."""


@dataclass(frozen=True)
class Scope:
    case: Case
    criteria: Criteria
    described: Criteria
    """The part of the rubric that is shown. Requests that show the same share a cached prefix."""
    passages: Passages
    sources: Passages

    @classmethod
    def everything(cls, case: Case) -> list[Self]:
        """The whole case: one scope, unless the rubric is long or only some criteria may see the reference."""
        sources = case.context.passages if case.context else ()
        return [
            cls(case, criteria, group, case.artifact.passages, sources)
            for group in groups(case.rubric)
            for uses in (False, True)
            if (criteria := [criterion for criterion in group if criterion.uses_reference == uses])
        ]

    @property
    def whole(self) -> bool:
        return len(self.passages) == len(self.case.artifact.passages)

    @property
    def all_sources(self) -> bool:
        return not self.case.context or len(self.sources) == len(self.case.context.passages)

    @cached_property
    def ids(self) -> list[str]:
        return [criterion.id for criterion in self.criteria]

    @property
    def least_tokens(self) -> int:
        """No request that shows it is shorter."""
        return tokens_for(sum(map(attrgetter("size"), chain(self.passages, self.sources))))

    @cached_property
    def _shown(self) -> tuple[set[int], set[int]]:
        return {passage.number for passage in self.passages}, {passage.number for passage in self.sources}

    def about(self, ids: Container[str]) -> Self:
        """Asking about these criteria alone."""
        return replace(self, criteria=[criterion for criterion in self.criteria if criterion.id in ids])

    def showing(self, passages: set[int], *, headings: bool = False) -> Self:
        """Showing these passages alone, each with what leads in to it."""
        artifact = self.case.artifact
        outline = {passage.number for passage in artifact.passages if passage.is_heading} if headings else set()
        return replace(self, passages=artifact.with_lead_ins(passages | outline))

    def pointed(self, ranges: str) -> PointedRanges:
        return read_ranges(ranges, *self._shown)

    def cited(self, ranges: str, *, in_favour: bool) -> tuple[Span, ...]:
        """Context backs a score only beside the artifact's own text, and hidden text only counts against it."""
        named = self.pointed(ranges).artifact
        kinds = {passage.number: passage.kind for passage in self.case.artifact.select(numbers(named))}
        counted = {number for number, kind in kinds.items() if kind != "hidden" or not in_favour}
        if all(kinds[number] == "background" for number in counted):
            return ()
        return tuple(run for span in named for run in spans(numbers([span]) & counted))

    def candidate(self, criterion: Criterion, entry: Any, raised_by: Role) -> Candidate:
        form = DefectForm.model_validate(entry)
        here, there = self._places(form.at, form.words), self._places(form.vs, form.vs_words)
        if here and not any(map(self._can_be_blamed, here)):  # the model gave the two sides the other way round
            here, there = there, here
        return Candidate(
            criterion=criterion.id,
            what=form.what,
            fix=form.fix,
            places=tuple(filter(self._can_be_blamed, here)),
            conflicts_with=(*there, *(place for place in here if not self._can_be_blamed(place))),
            raised_by=raised_by,
            severity=form.severity,
        )

    def _places(self, ranges: str, words: str) -> tuple[Place, ...]:
        pointed, context = self.pointed(ranges), self.case.context
        in_sources = cut(context.passages, pointed.sources, words, "source") if context else ()
        return (*cut(self.case.artifact.passages, pointed.artifact, words), *in_sources)

    def _can_be_blamed(self, place: Place) -> bool:
        return place.part == "artifact" and self.case.artifact.passages[place.passage - 1].kind != "background"

    def halves(self, error: TooLong) -> list[Self]:
        """Smaller scopes that cover this one, halving whatever is the bulk. None if it can't be divided."""
        if error.reply_too_long and len(self.criteria) > 1:
            return [replace(self, criteria=half) for half in halves(self.criteria)]
        own, sources = (tokens_in(listed) if len(listed) > 1 else 0 for listed in (self.passages, self.sources))
        if not error.reply_too_long and sources > max(own, error.tokens / 4):
            return [replace(self, sources=half) for half in halves(self.sources)]
        if own > (0 if error.reply_too_long else error.tokens / 4):
            return [replace(self, passages=half) for half in halves(self.passages)]
        return self.fewer_criteria()

    def fewer_criteria(self) -> list[Self]:
        if len(self.described) > len(self.criteria):
            return [replace(self, described=self.criteria)]
        parts = halves(self.criteria) if len(self.criteria) > 1 else ()
        return [replace(self, criteria=half, described=half) for half in parts]

    def side_by_side(self, calls: int) -> list[Self]:
        """The same prefix with a share of the criteria each, so that their replies are written at the same time."""
        size = ceil(len(self.criteria) / calls)
        return [replace(self, criteria=self.criteria[at : at + size]) for at in range(0, len(self.criteria), size)]


def groups(rubric: Rubric) -> list[list[Criterion]]:
    """The criteria in groups of about equal size, each dimension kept together where it fits."""
    size = ceil(len(rubric.criteria) / ceil(len(rubric.criteria) / MAX_CRITERIA))
    found: list[list[Criterion]] = [[]]
    for dimension in rubric.dimensions:
        for start in range(0, len(dimension.criteria), MAX_CRITERIA):
            criteria = dimension.criteria[start : start + MAX_CRITERIA]
            if len(found[-1]) >= size or len(found[-1]) + len(criteria) > MAX_CRITERIA:
                found.append([])
            found[-1] += criteria
    return found


def illustrated(passages: Passages) -> set[int]:
    """Those with an image large enough to hold something that the text does not say."""
    return {passage.number for passage in passages if any(image.sizeable for image in passage.images)}


def images_left_to(judge: Target, case: Case) -> set[int]:
    """The passages that go to this judge however little else does, or nobody might see their images."""
    return illustrated(case.artifact.passages) if judge.takes_images and case.extractor_is_blind else set()


def halves(items: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
    return items[: len(items) // 2], items[len(items) // 2 :]


async def in_parts(caller: Caller, ask: Callable[[Scope], Awaitable[T]], scope: Scope) -> list[T]:
    """Ask about every criterion, every passage and every source, halving until the requests fit."""
    given_up: list[TooLong] = []

    async def cover(part: Scope) -> list[T]:
        if given_up:
            raise given_up[0]
        try:
            caller.check_room(part.least_tokens)
            return [await ask(part)]
        except TooLong as error:
            smaller = part.halves(error)
            if not smaller or (not error.reply_too_long and _is_hopeless(smaller[0], scope)):
                given_up.append(error)
                raise
        return [result for results in await all_of(map(cover, smaller)) for result in results]

    return await cover(scope)


def _is_hopeless(part: Scope, whole: Scope) -> bool:
    """Whether the context has so little room that each scrap of a long text must be sent several times over."""
    rereadings = len(whole.criteria) / len(part.criteria)
    return rereadings > 3 and rereadings * tokens_in(whole.passages) > MAX_SCRAPS * tokens_in(part.passages)
