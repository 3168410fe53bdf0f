"""What differs between two records of one artifact, and which evidence each moved score rests on."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from jurat.common.base import plain, plain_or_none
from jurat.record.model import CriterionResult, FileStamp, Record
from jurat.verdict.findings import numbers

Setting = Literal["context", "rubric", "models", "prompts", "release"]
Cause = Literal["evidence", "other_text", "judgement"] | Setting
"""`evidence`: passages that the criterion cites differ. `other_text`: the artifact differs, but not in those.
`judgement`: nothing that the record stamps differs, and the models answered otherwise."""

MAX_PAIRS = 400
"""Past this many pairs of passages, edits are listed as removals and additions: pairing them is quadratic."""


@dataclass(frozen=True)
class FileChange:
    change: Literal["added", "removed", "changed", "renamed", "retiered"]
    file: str
    role: str
    detail: str = ""


@dataclass(frozen=True)
class EvidenceChange:
    change: Literal["added", "removed", "changed", "retiered"]
    file: str
    text: str
    tier: str | None
    was: str | None = None
    """The earlier text of a changed passage, or the earlier tier of a retiered one."""


@dataclass(frozen=True)
class Score:
    state: str
    """A criterion's state, or `absent` where the rubric of the time lacked it."""
    score: float | None = None
    range: tuple[float, float] | None = None


@dataclass(frozen=True)
class ScoreChange:
    criterion: str
    before: Score
    after: Score
    causes: tuple[Cause, ...]
    evidence: tuple[EvidenceChange, ...]


@dataclass(frozen=True)
class _Passage:
    file: str
    text: str
    """With its white space evened out, so that rewrapping a paragraph is no change."""
    tier: str | None


def file_changes(before: Record, after: Record) -> Iterator[FileChange]:
    old, new = ({(file.role, file.name): file for file in record.stamp.files} for record in (before, after))
    gone = [file for key, file in old.items() if key not in new]
    for key, file in new.items():
        earlier = old.get(key) or next((f for f in gone if (f.role, f.blob) == (file.role, file.blob)), None)
        if earlier is None:
            yield FileChange("added", file.name, file.role, file.tier or "")
            continue
        if earlier.name != file.name:
            gone.remove(earlier)
            yield FileChange("renamed", file.name, file.role, f"from {earlier.name}")
        if earlier.blob != file.blob:
            yield FileChange("changed", file.name, file.role)
        if earlier.tier != file.tier:
            yield FileChange("retiered", file.name, file.role, f"{earlier.tier or 'none'} to {file.tier or 'none'}")
    yield from (FileChange("removed", file.name, file.role) for file in gone)


def setting_changes(before: Record, after: Record) -> tuple[Setting, ...]:
    """What differs beside the artifact."""

    def settings(record: Record) -> dict[Setting, object]:
        stamp = record.stamp
        return {
            "context": {file.blob for file in stamp.context_files},
            "rubric": stamp.rubric.hash,
            "models": sorted((model.role, model.requested) for model in stamp.models),
            "prompts": stamp.prompts,
            "release": stamp.jurat,
        }

    old, new = settings(before), settings(after)
    # One name can come to mean another snapshot. A model that never answered reported none, which is no change.
    reported = {model.requested: model.reported for model in before.stamp.models if model.reported}
    swapped = any(m.reported and reported.get(m.requested, m.reported) != m.reported for m in after.stamp.models)
    return tuple(name for name in old if old[name] != new[name] or (name == "models" and swapped))


def score_changes(before: Record, after: Record) -> Iterator[ScoreChange]:
    old, new = ({result.id: result for result in record.criteria} for record in (before, after))
    moved = [name for name in new | old if _score(old.get(name)) != _score(new.get(name))]
    if not moved:
        return
    settings = setting_changes(before, after)
    edited = _contents(before.stamp.files) != _contents(after.stamp.files)
    then, now = _Document(before), _Document(after)
    for name in moved:
        evidence = tuple(_evidence(then, now, old.get(name), new.get(name))) if edited else ()
        in_artifact: tuple[Cause, ...] = ("evidence",) if evidence else ("other_text",) if edited else ()
        causes = (*in_artifact, *settings) or ("judgement",)
        yield ScoreChange(name, _score(old.get(name)), _score(new.get(name)), causes, evidence)


def _contents(files: tuple[FileStamp, ...]) -> set[object]:
    return {(file.blob, file.tier, file.subject) for file in files if file.role in ("artifact", "image")}


def _score(result: CriterionResult | None) -> Score:
    if result is None:
        return Score("absent")
    ends = (plain(result.range[0]), plain(result.range[1])) if result.range else None
    return Score(result.state, plain_or_none(result.score), ends)


class _Document:
    def __init__(self, record: Record) -> None:
        tiers = {file.name: file.tier for file in record.stamp.artifact_files}
        self.passages = {
            number: _Passage(file.name, " ".join(file.text[start:end].split()), tiers.get(file.name))
            for file in record.document
            for number, (start, end) in enumerate(file.passages, file.first)
        }
        self.tiers: dict[str, set[str | None]] = {}
        """Of the files that hold each text."""
        for passage in self.passages.values():
            self.tiers.setdefault(passage.text, set()).add(passage.tier)

    def cited(self, result: CriterionResult | None) -> list[_Passage]:
        cited = sorted(numbers(quote.passages for quote in result.evidence)) if result else []
        return list(dict.fromkeys(self.passages[number] for number in cited if number in self.passages))


def _evidence(
    then: _Document, now: _Document, old: CriterionResult | None, new: CriterionResult | None
) -> Iterator[EvidenceChange]:
    """A passage that was there all along, and is only newly cited or no longer cited, is no change of evidence."""
    cited_then, cited_now = then.cited(old), now.cited(new)
    gone = {passage.text: passage for passage in cited_then if passage.text not in now.tiers}
    fresh = [passage for passage in cited_now if passage.text not in then.tiers]
    pairing = len(gone) * len(fresh) <= MAX_PAIRS
    for passage in fresh:
        same_file = [text for text, earlier in gone.items() if earlier.file == passage.file] if pairing else []
        if close := get_close_matches(passage.text, same_file, n=1):
            yield EvidenceChange("changed", passage.file, passage.text, passage.tier, gone.pop(close[0]).text)
        else:
            yield EvidenceChange("added", passage.file, passage.text, passage.tier)
    yield from (EvidenceChange("removed", passage.file, passage.text, passage.tier) for passage in gone.values())
    for text, passage in {passage.text: passage for passage in (*cited_then, *cited_now)}.items():
        if text in then.tiers and text in now.tiers:
            was, tier = (min(filter(None, document.tiers[text]), default=None) for document in (then, now))
            if was != tier:
                yield EvidenceChange("retiered", passage.file, text, tier, was)
