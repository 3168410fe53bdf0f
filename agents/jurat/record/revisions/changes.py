"""What differs between two records of one artifact, and which evidence each moved score rests on."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from jurat.common.base import plain, plain_or_none
from jurat.common.text import one_line
from jurat.record.model import CriterionResult, FileStamp, Record
from jurat.verdict.findings import Decision, numbers

Setting = Literal["context", "rubric", "models", "prompts", "release"]
Cause = Literal["decision", "evidence", "citations", "other_text", "judgement"] | Setting
"""`decision`: a person decided it. `evidence`: passages that the criterion cites were edited. `citations`: it cites
other passages, which were there all along. `other_text`: the artifact differs, but not in what it cites.
`judgement`: nothing that the record stamps differs, and the models answered otherwise."""

MAX_PAIRS = 250_000
"""Past this many pairs of passages, edits are listed as removals and additions: pairing them is quadratic."""
ALIKE = 0.6
"""The share of the shorter passage's words that the longer must hold, for one to be an edit of the other."""


@dataclass(frozen=True)
class FileChange:
    change: Literal["added", "removed", "changed", "renamed", "retiered"]
    file: str
    role: str
    detail: str = ""


@dataclass(frozen=True)
class EvidenceChange:
    change: Literal["added", "removed", "changed", "retiered", "newly cited", "no longer cited"]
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
    decided_by: str | None = None
    reason: str = ""
    """That person's."""

    @property
    def lacks_answer(self) -> bool:
        """Whether a judge gave no valid answer in one of the two reviews."""
        return "error" in (self.before.state, self.after.state)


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
    settings, decisions = setting_changes(before, after), new_decisions(before, after)
    edited = _contents(before.stamp.files) != _contents(after.stamp.files)
    then, now = _Document(before), _Document(after)
    edits = list(_edits(then, now))
    for name in moved:
        was, score = _score(old.get(name)), _score(new.get(name))
        if decision := _decision_on(name, decisions, after):
            yield ScoreChange(name, was, score, ("decision",), (), decision.by, decision.reason)
            continue
        cited_then, cited_now = then.cited(old.get(name)), now.cited(new.get(name))
        evidence = (*_among(edits, cited_then, cited_now), *_retiered(then, now, cited_then + cited_now))
        is_answered = "error" not in (was.state, score.state)  # a failed call cites nothing
        causes: tuple[Cause, ...] = settings
        if evidence:
            causes = ("evidence", *settings)
        elif is_answered and (evidence := tuple(_citation_changes(cited_then, cited_now))):
            causes = ("citations", *settings)
        elif edited:
            causes = ("other_text", *settings)
        yield ScoreChange(name, was, score, causes or ("judgement",), evidence)


def new_decisions(before: Record, after: Record) -> tuple[Decision, ...]:
    return tuple(decision for decision in after.findings.decisions if decision not in before.findings.decisions)


def text_changes(before: Record, after: Record) -> tuple[EvidenceChange, ...]:
    """Every passage that was added, removed or changed."""
    return tuple(_edits(_Document(before), _Document(after))) if before.document != after.document else ()


def _decision_on(criterion: str, decisions: tuple[Decision, ...], record: Record) -> Decision | None:
    defects = {defect.id for defect in record.defects if defect.criterion == criterion}
    return next((each for each in reversed(decisions) if each.criterion == criterion or each.defect in defects), None)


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
            number: _Passage(file.name, one_line(text), tiers.get(file.name))
            for file in record.document
            for number, text in file.passage_texts().items()
        }
        self.tiers: dict[str, set[str | None]] = {}
        """Of the files that hold each text."""
        for passage in self.passages.values():
            self.tiers.setdefault(passage.text, set()).add(passage.tier)

    def cited(self, result: CriterionResult | None) -> list[_Passage]:
        cited = sorted(numbers(quote.passages for quote in result.evidence)) if result else []
        return list(dict.fromkeys(self.passages[number] for number in cited if number in self.passages))


def _edits(then: _Document, now: _Document) -> Iterator[EvidenceChange]:
    gone = dict.fromkeys(passage for passage in then.passages.values() if passage.text not in now.tiers)
    fresh = dict.fromkeys(passage for passage in now.passages.values() if passage.text not in then.tiers)
    was: dict[_Passage, str] = {}
    for old, new in _likest_first(gone, fresh):
        if old in gone and new not in was:
            was[new] = old.text
            del gone[old]
    for passage in fresh:
        change: Literal["changed", "added"] = "changed" if passage in was else "added"
        yield EvidenceChange(change, passage.file, passage.text, passage.tier, was.get(passage))
    yield from (EvidenceChange("removed", passage.file, passage.text, passage.tier) for passage in gone)


def _likest_first(gone: Collection[_Passage], fresh: Collection[_Passage]) -> list[tuple[_Passage, _Passage]]:
    """The pairs of which the second may be an edit of the first."""
    if len(gone) * len(fresh) > MAX_PAIRS:
        return []
    words = {passage: _words(passage) for passage in (*gone, *fresh)}
    likeness = {(old, new): _likeness(words[old], words[new]) for old in gone for new in fresh if old.file == new.file}
    return sorted((pair for pair in likeness if likeness[pair]), key=likeness.__getitem__, reverse=True)


def _words(passage: _Passage) -> frozenset[str]:
    return frozenset(re.findall(r"[\u3040-\u9fff]|\w+", passage.text.casefold()))  # CJK has no spaces


def _likeness(these: frozenset[str], those: frozenset[str]) -> float:
    """0 unless one may be an edit of the other. A paragraph that only gained sentences holds all of its old words."""
    common = len(these & those)
    return common / len(these | those) if common and common >= ALIKE * min(len(these), len(those)) else 0


def _among(edits: list[EvidenceChange], then: list[_Passage], now: list[_Passage]) -> Iterator[EvidenceChange]:
    cited = {passage.text for passage in (*then, *now)}
    return (edit for edit in edits if edit.text in cited or edit.was in cited)


def _retiered(then: _Document, now: _Document, cited: list[_Passage]) -> Iterator[EvidenceChange]:
    for text, passage in {passage.text: passage for passage in cited}.items():
        if text in then.tiers and text in now.tiers:
            was, tier = (min(filter(None, document.tiers[text]), default=None) for document in (then, now))
            if was != tier:
                yield EvidenceChange("retiered", passage.file, text, tier, was)


def _citation_changes(then: list[_Passage], now: list[_Passage]) -> Iterator[EvidenceChange]:
    before, after = ({passage.text for passage in cited} for cited in (then, now))
    yield from (EvidenceChange("newly cited", p.file, p.text, p.tier) for p in now if p.text not in before)
    yield from (EvidenceChange("no longer cited", p.file, p.text, p.tier) for p in then if p.text not in after)
