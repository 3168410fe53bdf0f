"""What the three passes share when a language model does them: the request, and dividing one that is too long."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import ceil
from typing import Any, TypeVar

from jurat.artifact.model import Artifact, Image, Passage
from jurat.engine.passes import forms
from jurat.engine.passes.head_start import head_start
from jurat.engine.passes.prompts import render
from jurat.engine.passes.reviewer import Case
from jurat.providers.base import IMAGE_TOKENS, Request, count_tokens
from jurat.providers.cache import Cache
from jurat.providers.caller import Caller, Question, TooLong, all_of
from jurat.providers.ledger import Role
from jurat.rubric.model import Criterion, Rubric

T = TypeVar("T")
Criteria = Sequence[Criterion]
Passages = Sequence[Passage]

MAX_CRITERIA = 24
"""In one request. Past it, later criteria get less attention and replies near the output limit."""

_PASSES: dict[forms.Section, tuple[Role, str]] = {
    "evidence": ("extractor", "extractor"),
    "changes": ("extractor", "changes"),
    "scores": ("judge", "evaluator"),
    "challenges": ("challenger", "challenger"),
}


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


def tokens_in(passages: Passages) -> int:
    return sum(count_tokens(passage.text) + 3 + IMAGE_TOKENS * len(passage.images) for passage in passages)


@dataclass(frozen=True)
class Asker:
    caller: Caller
    rereads: bool
    """The model has more than one role, so it gets one prefix for all of them and the later ones are cached."""
    store: Cache | None = None
    """Where parts of earlier reviews may be kept and reused. None if this review must start from nothing."""

    async def ask(
        self,
        section: forms.Section,
        case: Case,
        criteria: Criteria,
        passages: Passages,
        read: Callable[[Criterion, Any], T],
        shared: forms.Layout | None = None,
        **values: object,
    ) -> dict[str, T]:
        """`shared` is the layout of the reply where another pass may send this model the same prefix."""
        (role, template), target = _PASSES[section], self.caller.target
        whole = len(passages) == len(case.artifact.passages)
        own: forms.Layout = {section: criteria}
        # llama.cpp's cache ignores the schema, and a small model does best when offered its own section alone.
        layout = shared if shared and self.rereads and whole and target.provider != "local" else own
        described = [criterion for listed in layout.values() for criterion in listed]
        key = (frozenset(c.id for c in described), tuple(p.number for p in passages), target.takes_images)
        if (prefix := case.prefixes.get(key)) is None:
            prefix = case.prefixes[key] = tuple(prefix_of(case, described, passages, images=target.takes_images))

        def request(problem: str, sections: forms.Layout = own) -> Request:
            others = [other for other in sections if other != section]
            task = render(
                template, section=section, others=others, criteria=criteria, whole=whole, problem=problem, **values
            )
            return Request(render("system"), prefix, task, forms.schema(case.rubric, sections), bool(others))

        first = request("", layout)
        async with head_start(target, first):
            return await self.caller.ask(
                Question(role, first, lambda reply: forms.read_entries(reply, section, criteria, read), again=request)
            )


def prefix_of(case: Case, criteria: Criteria, passages: Passages, *, images: bool) -> Iterator[str | Image]:
    yield render("rubric", rubric=case.rubric, asked={criterion.id for criterion in criteria})
    illustrated = [passage for passage in passages if passage.images]
    yield render(
        "artifact",
        context=case.context,
        passages=passages,
        total=len(case.artifact.passages),
        whole=len(passages) == len(case.artifact.passages),
        names=_short_names(case.artifact),
        context_names=_short_names(case.context) if case.context else {},
        unseen=[] if images else [passage.number for passage in illustrated],
    )
    for passage in illustrated if images else ():
        for image in passage.images:
            yield image
            yield render("image", number=passage.number)


def _short_names(artifact: Artifact) -> dict[str, str]:
    """File names without the folder that they share, which tells a judge nothing and may tell it too much."""
    names = [source.name for source in artifact.sources]
    levels = zip(*(name.split("/")[:-1] for name in names), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return {name: "/".join(name.split("/")[shared:]) for name in names}


def halves(items: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
    return items[: len(items) // 2], items[len(items) // 2 :]


async def in_parts(
    ask: Callable[[Criteria, Passages], Awaitable[T]], criteria: Criteria, passages: Passages
) -> list[T]:
    """Ask about every criterion and every passage, halving whichever is the bulk until the requests fit."""
    try:
        return [await ask(criteria, passages)]
    except TooLong as error:
        if len(passages) > 1 and tokens_in(passages) > error.tokens / 4:
            parts = [(criteria, half) for half in halves(passages)]
        elif len(criteria) > 1:
            parts = [(half, passages) for half in halves(criteria)]
        else:
            raise
    return [result for results in await all_of(in_parts(ask, *part) for part in parts) for result in results]
