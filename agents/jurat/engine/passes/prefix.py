"""The beginning of a request, which every pass sends unchanged: what varies least comes first, to be cached."""

from collections.abc import Iterator
from itertools import takewhile

from jurat.artifact.model import Artifact, Image
from jurat.engine.passes.case import Precedent
from jurat.engine.passes.scope import Scope
from jurat.providers.prompts import render
from jurat.rubric.model import Rubric

_MARKS = {"own": "", "background": ", context", "hidden": ", hidden"}
_RUBRICS_KEPT = 64

_rubrics: dict[tuple[str, frozenset[str]], str] = {}


def prefix_of(scope: Scope, *, images: bool) -> tuple[str | Image, ...]:
    """First what other reviews send too, which is the rubric and any common precedents. Then the rest."""
    case, precedents = scope.case, _precedents_for(scope)
    shown = (tuple(passage.number for passage in listed) for listed in (scope.passages, scope.sources))
    key = (*shown, tuple(map(id, precedents)), images)  # the groups of a long rubric share one copy of the artifact
    if key not in case.materials:
        case.materials[key] = tuple(material(scope, images=images))
    head, parts = rubric_text(case.rubric, frozenset(c.id for c in scope.described)), case.materials[key]
    return (f"{head}\n\n{parts[0]}", *parts[1:]) if case.common_precedents and precedents else (head, *parts)


def rubric_text(rubric: Rubric, asked: frozenset[str]) -> str:
    """Rendered once for all the reviews of a batch."""
    if len(_rubrics) > _RUBRICS_KEPT:
        _rubrics.clear()
    key = (rubric.hash, asked)
    return _rubrics.get(key) or _rubrics.setdefault(key, render("rubric", rubric=rubric, asked=asked))


def material(scope: Scope, *, images: bool) -> Iterator[str | Image]:
    """People's verdicts, the context, the artifact and its images."""
    case, passages = scope.case, scope.passages
    precedents = _precedents_for(scope)
    if elsewhere := [precedent for precedent in precedents if not precedent.same_input]:
        yield render("precedents", precedents=elsewhere, same_input=False)
    if case.input or case.context:
        yield render("context", case=case, sources=scope.sources, names=_short_names(case.context))
    if here := [precedent for precedent in precedents if precedent.same_input]:
        yield render("precedents", precedents=here, same_input=True)
    illustrated = [passage for passage in passages if passage.images]
    yield render(
        "artifact",
        passages=passages,
        total=len(case.artifact.passages),
        whole=scope.whole,
        names=_short_names(case.artifact),
        marks=_MARKS,
        unseen=[] if images else [passage.number for passage in illustrated],
    )
    for passage in illustrated if images else ():
        for image in passage.images:
            yield image
            yield render("image", number=passage.number)


def _precedents_for(scope: Scope) -> list[Precedent]:
    about = {None, *(criterion.id for criterion in scope.described)}
    return [precedent for precedent in scope.case.precedents if precedent.criterion in about]


def _short_names(artifact: Artifact | None) -> dict[str, str]:
    """File names without the folder that they share, which tells a judge nothing and may tell it too much."""
    names = [source.name for source in artifact.sources] if artifact else []
    levels = zip(*(name.split("/")[:-1] for name in names), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return {name: "/".join(name.split("/")[shared:]) for name in names}
