"""The options of a review."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from jurat.artifact.model import GitChange, Inline, Inputs
from jurat.rubric.load import Rubrics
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
