"""What the user declares about each file of an artifact: its evidence tier, its subject and its author."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jurat.artifact.inputs import gather
from jurat.artifact.model import Artifact, Input, Source
from jurat.common.errors import InputError
from jurat.common.tables import read_table
from jurat.rubric.model import Rubric, parse_tier


@dataclass(frozen=True)
class Declared:
    line: int = 0
    tier: str = ""
    subject: str = ""
    author: str = ""


def read_manifest(path: Path, artifact: Artifact) -> dict[str, Declared]:
    """By file name. The manifest's `file` is a path or a glob, from the manifest's own folder."""
    names = {Path(source.name).resolve(): source.name for source in artifact.sources}
    found: dict[str, Declared] = {}
    for row in read_table(path, ["file"]):
        cells, pattern = row.cells, row.cells["file"].replace("\\", "/")
        if not cells.keys() & {"tier", "subject", "author", "author_model"}:
            raise InputError(f"{path}: it needs a column tier, subject or author_model beside file")
        author = cells.get("author_model") or cells.get("author", "")
        declared = Declared(row.line, cells.get("tier", ""), cells.get("subject", ""), author)
        if "\0" in pattern:
            raise InputError(f"{path}: line {row.line}: {pattern!r} is not a path")
        matches = [pattern, *glob.glob(pattern, root_dir=path.parent, recursive=True)]  # noqa: PTH207 (may be absolute)
        files = {names[file] for match in matches if (file := (path.parent / match).resolve()) in names}
        if not files:
            raise InputError(f"{path}: line {row.line}: {pattern!r} is none of the files under review")
        for name in files:
            earlier = found.setdefault(name, declared)
            if replace(earlier, line=row.line) != declared:
                raise InputError(f"{path}: lines {earlier.line} and {row.line} say different things about {name}")
    return found


def declare(
    artifact: Artifact,
    rubric: Rubric,
    manifest: dict[str, Declared],
    inputs: Sequence[Input],
    general_authors: Sequence[str],
) -> Artifact:
    """The artifact with each source's tier and subject, where the rubric has a use for them."""
    tiered = any(criterion.min_tier for criterion in rubric.criteria.values())
    if not tiered and rubric.subjects == 1:
        return artifact
    subjects = _subjects(artifact, rubric, manifest, inputs) if rubric.subjects > 1 else {}
    sources: dict[str, Source] = {}
    for source in artifact.sources:
        declared = manifest.get(source.name, Declared())
        writers = [*source.authors, *filter(None, [declared.author]), *general_authors]
        # A model could rate its own text as first-hand, so only a person's file may state its tier.
        by_a_person = bool(writers) and all(writer.casefold() == "human" for writer in writers)
        stated = declared.tier or (source.metadata.get("tier", "") if by_a_person else "")
        tier = parse_tier(stated, source.name) if tiered else None
        sources[source.name] = replace(source, tier=tier, subject=subjects.get(source.name))
    return artifact.with_sources(sources)


def _subjects(
    artifact: Artifact, rubric: Rubric, manifest: dict[str, Declared], inputs: Sequence[Input]
) -> dict[str, str]:
    stated = {
        s.name: manifest.get(s.name, Declared()).subject or s.metadata.get("subject", "") for s in artifact.sources
    }
    spellings = {subject.casefold(): subject for subject in stated.values() if subject}
    if len(spellings) == rubric.subjects:
        return {name: spellings[subject.casefold()] for name, subject in stated.items() if subject}
    if not spellings and len(inputs) == rubric.subjects:
        by_input = {file.name: str(number) for number, given in enumerate(inputs, 1) for file in gather([given])}
        if len(set(by_input.values())) == rubric.subjects:
            return by_input
    found = f"and the files name {len(spellings)}" if spellings else "so give one file or folder for each"
    raise InputError(
        f"{rubric.id} judges {rubric.subjects} subjects together, {found}. "
        "A file's subject can be stated as `subject` in its front matter, or in --sources."
    )
