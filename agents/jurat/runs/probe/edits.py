"""Edits to an artifact that has been read. They work on passages, so a PDF is edited as Markdown is."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from jurat.artifact.model import Artifact, Passage
from jurat.common.files import blob_hash

_PATH = " > "


def without(artifact: Artifact, numbers: Collection[int]) -> Artifact:
    """Without these passages, and without any other that says the same word for word."""
    gone = {_words(passage) for passage in artifact.select(numbers)}
    # A request names the headings above a passage, which would bring a deleted one back.
    titles = {p.heading.rpartition(_PATH)[2] for p in artifact.passages if p.is_heading and _words(p) in gone}
    kept = (
        replace(passage, heading=_PATH.join(title for title in passage.heading.split(_PATH) if title not in titles))
        for passage in artifact.passages
        if _words(passage) not in gone
    )
    return _rebuilt(artifact, kept)


def with_text(artifact: Artifact, text: str, *, early: bool = False) -> Artifact:
    """With paragraphs at the end or, `early`, under the first heading if there is one."""
    passages = artifact.passages
    before = next((passage for passage in passages if early and passage.is_heading), passages[-1])
    added = [
        Passage(0, replace(before.source, text=part, tables=()), 0, len(part), before.heading * early, page=before.page)
        for part in text.split("\n\n")
    ]
    return _rebuilt(artifact, [*passages[: before.number], *added, *passages[before.number :]])


def reordered(artifact: Artifact) -> dict[str, Artifact]:
    """Other orders of the files and of their outermost sections. What precedes a file's sections stays first."""
    files = [_sections(list(run)) for _, run in groupby(artifact.passages, lambda passage: passage.source.name)]
    orders = {
        "reversed": [p for head, *sections in files[::-1] for part in (head, *sections[::-1]) for p in part],
        "rotated": [p for head, *sections in files for part in (head, *sections[1:], *sections[:1]) for p in part],
    }
    seen, made = [[passage.number for passage in artifact.passages]], {}
    for name, order in orders.items():
        if (numbers := [passage.number for passage in order]) not in seen:
            seen.append(numbers)
            made[name] = _rebuilt(artifact, order)
    return made


def _sections(passages: Sequence[Passage]) -> list[Sequence[Passage]]:
    depths = {index: passage.heading.count(_PATH) for index, passage in enumerate(passages) if passage.is_heading}
    for depth in sorted(set(depths.values())):
        if len(starts := [index for index, found in depths.items() if found == depth]) > 1:
            return [passages[start:end] for start, end in pairwise([0, *starts, len(passages)])]
    return [passages]


def _words(passage: Passage) -> tuple[object, ...]:
    return (*passage.text.split(), *passage.images)


def _rebuilt(artifact: Artifact, passages: Iterable[Passage]) -> Artifact:
    """The artifact that has just these passages, in this order, with its files' text and places to match."""
    originals = {source.name: source for source in artifact.sources}
    sources, made = [], list[Passage]()
    for name, group in groupby(passages, lambda passage: passage.source.name):
        run, parts, starts = list(group), list[str](), [0]
        for passage, gap in zip(run, _gaps(run), strict=True):
            parts.append(passage.text + gap)
            starts.append(starts[-1] + len(parts[-1]))
        text, tables = "".join(parts), []
        for start, end in originals[name].tables:
            if inside := [i for i, p in enumerate(run) if p.number and p.start < end and start < p.end]:
                first, last = inside[0], inside[-1]
                opens = starts[first] + max(start - run[first].start, 0)
                tables.append((opens, min(starts[last] + end - run[last].start, starts[last + 1])))
        source = replace(originals[name], text=text, blob=blob_hash(text.encode()), tables=tuple(tables))
        sources.append(source)
        for passage, start in zip(run, starts, strict=False):
            end = start + len(passage.text)
            made.append(replace(passage, number=len(made) + 1, source=source, start=start, end=end, lines=None))
    return replace(artifact, sources=tuple(sources), passages=tuple(made))


def _gaps(run: Sequence[Passage]) -> Iterator[str]:
    """Neighbours keep the space between them, so that a table or a list stays one."""
    for one, other in pairwise(run):
        yield one.source.text[one.end : other.start] if one.number and one.number + 1 == other.number else "\n\n"
    yield "\n"
