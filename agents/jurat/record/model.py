"""The record of a review. It holds its rubric and findings, so its verdict can be recomputed from it alone."""

import re
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Literal

from pydantic import Field

from jurat.artifact.model import GitChange, Quote
from jurat.common.base import Model, digest
from jurat.providers.base import Call, Cost
from jurat.record.document import DocumentFile
from jurat.rubric.model import Rubric, Tier
from jurat.verdict.calibration import ModelStamp
from jurat.verdict.consensus import State
from jurat.verdict.findings import EvidenceClass, Findings, Risk, Role, Round, Sufficiency
from jurat.verdict.model import CriterionVerdict, Defect, DimensionVerdict, Verdict

_FILE_STEM = re.compile(r"^\w[\w.-]*$")
"""Compiled, so that pydantic uses Python's `\\w`, by which names are made. Its own lacks ² and ½."""


@cache
def this_release() -> str:
    return version("jurat")


def now() -> str:
    """As records, decisions and labels are dated."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class Subject(Model):
    id: str
    title: str
    type: str | None
    version: str | None
    owner: str | None
    risk: Risk
    uri: str
    authors: tuple[str, ...]


class Citation(Quote):
    stance: Literal["for", "against"] | None
    """As the extractor saw it, if it pointed here."""
    cited_by: tuple[Role, ...]
    shortened: bool = False
    """`text` is only the start of the cited passages. The record's `document` has the rest."""


class CriterionResult(CriterionVerdict):
    question: str
    rationale: str
    """That of the judge whose score stood, or the challenger's argument where it was adopted."""
    evidence: tuple[Citation, ...]
    evidence_class: EvidenceClass | None
    sufficiency: Sufficiency | None
    missing: tuple[str, ...]
    actions: tuple[str, ...]


class DimensionResult(DimensionVerdict):
    name: str
    summary: str
    failed: tuple[str, ...] = ()
    """Its pass-or-fail criteria that failed."""


class Point(Model):
    criterion: str
    text: str


class Action(Point):
    priority: Literal["blocking", "high", "normal"]


class Summary(Model):
    """Put together by code from the verdict and the judges' own sentences."""

    narrative: str
    strengths: tuple[Point, ...]
    weaknesses: tuple[Point, ...]
    risks: tuple[Point, ...]
    next_actions: tuple[Action, ...]
    """What to fix first comes first."""
    caveats: tuple[str, ...] = ()
    counts: dict[State, int]
    """How many criteria are in each state."""


class FileStamp(Model):
    name: str
    role: Literal["artifact", "context", "input", "reference", "image", "manifest"]
    blob: str
    """The git blob hash of the file's bytes."""
    inline: bool = False
    """The text was given in memory, and no file holds it."""
    in_change: bool = False
    """The artifact is a change, and `blob` is of this file's part of the patch."""
    version: str | None = None
    """As the file states it."""
    tier: Tier | None = None
    subject: str | None = None
    found_in: str | None = None
    """For context: the folder or glob that was given, which may since have gained files."""


class RubricStamp(Model):
    id: str
    version: str
    hash: str
    """Of the composed rubric."""
    sources: tuple[str, ...]
    """The rubric's name or path, then each overlay's. Empty if it was given in memory."""
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    """With `only`, the criteria or dimensions that the user chose or left out."""


class CalibrationStamp(Model):
    name: str
    blob: str


class ShownPrecedent(Model):
    id: str
    criterion: str | None = None
    verdict: str
    same_input: bool = False
    hash: str
    """Of its text, its context and what people said."""


class PrecedentsStamp(Model):
    sources: tuple[str, ...]
    """The files and folders that were named."""
    rows: tuple[str, ...] = ()
    """The data sets under review in which a sheet's ids were found."""
    columns: dict[str, str] = Field(default_factory=dict)
    """As given with `--column`."""
    shown: tuple[ShownPrecedent, ...] = ()


class Given(Model):
    """The options that the rest of the stamp does not tell apart from what the files and `jurat.toml` said."""

    author: tuple[str, ...] = ()
    id: str | None = None
    title: str | None = None
    owner: str | None = None
    type: str | None = None
    calibration: str | None = None
    no_sources: bool = False
    """The context was an empty list: the artifact is known to have had no sources."""
    diff: GitChange | None = None


class RowStamp(Model):
    """Where the artifact is a row of a data set. The row's id is the artifact's."""

    dataset: str
    """Its file, from the working folder, or a name for rows that were given in memory."""
    columns: tuple[tuple[str, str], ...] = ()
    """Each role for which the user named a column, with that column."""
    in_memory: bool = False
    rubric: RubricStamp | None = None
    """The batch's own, as it was before the row added to it."""


class Stamp(Model):
    date: str
    jurat: str
    inputs: tuple[str, ...]
    """The paths, folders and globs as given, from the working folder."""
    files: tuple[FileStamp, ...]
    rubric: RubricStamp
    prompts: str
    models: tuple[ModelStamp, ...]
    reassess: bool = False
    """The rubric says `cache: never`: this verdict describes one moment, and must not stand in for a new review."""
    given: Given = Given()
    calibration: CalibrationStamp | None = None
    precedents: PrecedentsStamp | None = None
    row: RowStamp | None = None

    @property
    def artifact_files(self) -> list[FileStamp]:
        return [file for file in self.files if file.role == "artifact"]

    @property
    def is_change(self) -> bool:
        """Whether the artifact is a patch, or the change in a git checkout."""
        return any(file.in_change for file in self.files)

    @property
    def context_files(self) -> list[FileStamp]:
        """The input, the sources and the reference."""
        return [file for file in self.files if file.role in ("input", "context", "reference")]

    @property
    def manifest(self) -> str | None:
        return next((file.name for file in self.files if file.role == "manifest"), None)


class Since(Model):
    """What became of the defects of the artifact's last review."""

    record: str
    edited: bool
    """Whether any word has changed since."""
    fixed: tuple[Defect, ...]
    """As that review gave them. Their words were edited, and no one raises them now."""
    not_raised: tuple[Defect, ...]
    """No one raises them now, though their words are unchanged."""
    new: tuple[str, ...]
    remaining: tuple[str, ...]
    """With `new`, the ids of this review's defects that are not dismissed."""


class _Head(Model):
    format_version: Literal[1] = 1
    id: str
    artifact: Subject


class Record(Verdict, _Head):
    """One review: its verdict, and all that the verdict was computed from."""

    dimensions: tuple[DimensionResult, ...]
    criteria: tuple[CriterionResult, ...]
    since: Since | None = None
    summary: Summary
    cost: Cost
    calls: tuple[Call, ...]
    stamp: Stamp
    saved_as: str | None = Field(default=None, pattern=_FILE_STEM)
    """The name of its files and its history, which outlives a rename of the artifact."""
    findings: Findings
    rubric: Rubric
    document: tuple[DocumentFile, ...]
    context: tuple[DocumentFile, ...] = ()
    """The input, the sources and the reference, as they were shown."""

    def as_round(self) -> Round:
        files = self.stamp.artifact_files
        return Round(
            record=self.id,
            version=self.artifact.version,
            blob=files[0].blob if len(files) == 1 else digest([file.blob for file in files]),
            status=self.status,
            overall=self.overall,
            reason=self.reasons[0],
        )
