"""The options of a review."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from jurat.artifact.model import GitChange, Inline, Inputs
from jurat.common.base import several
from jurat.rubric.load import Rubrics, rubric_files
from jurat.verdict.findings import Risk


class PanelOptions(TypedDict, total=False):
    """Judges that are named replace the whole panel of `jurat.toml`, or of a record."""

    judges: Sequence[str]
    extractor: str | None
    challenger: str | None
    base_url: str | None


class Options(PanelOptions, total=False):
    """The keyword arguments of `review`, named after the command's options."""

    rubric: Rubrics | None
    overlays: Sequence[str | Path]
    only: Sequence[str]
    skip: Sequence[str]
    diff: str | Path | Inline | GitChange | None
    author: str | Sequence[str] | None
    input: str | Path | Inline | None
    context: Inputs | None
    reference: str | Path | Inline | None
    sources: str | Path | None
    quick: bool
    precedents: Sequence[str | Path] | None
    calibration: str | Path | None
    id: str | None
    title: str | None
    owner: str | None
    type: str | None
    risk: Risk | None
    out: str | Path | None
    cache: bool
    refresh: bool


def serving_paths(options: Options, *, strict: bool = False) -> list[Path]:
    """The files, folders and globs that the options name beside the artifact, and the files that their rubrics inherit.

    If `strict`, a rubric that doesn't load is an error.
    """
    rubrics = [*several(options.get("rubric")), *several(options.get("overlays"))]
    named = [it for name in ("context", "sources", "calibration", "precedents") for it in several(options.get(name))]
    for name in ("input", "reference"):  # where a string is the text itself
        named += [each for each in several(options.get(name)) if not isinstance(each, str)]
    paths = [Path(each) for each in named if isinstance(each, str | os.PathLike) and "\0" not in str(each)]
    return [*rubric_files(rubrics, strict=strict), *paths]
