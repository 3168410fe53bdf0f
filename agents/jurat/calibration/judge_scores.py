"""What the judges said, from sheets or from records."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean

from jurat.calibration import records
from jurat.calibration.data import CalibrationItem
from jurat.calibration.sheets import Value, probabilities_of, score_reader
from jurat.common.errors import InputError
from jurat.common.tables import spelling
from jurat.people.score_sheets import read_entries
from jurat.record.calibration import answers_of
from jurat.record.model import Record
from jurat.rubric.model import Rubric
from jurat.rubric.scale import Scale
from jurat.verdict.calibration import Answer

Key = tuple[str, str, str]
"""Item, criterion and judge."""


@dataclass
class JudgeScores:
    items: list[CalibrationItem]
    scales: dict[str, Scale]
    rubric: Rubric | None = None
    """Records have one, and sheets none."""
    answers: dict[Key, list[Answer]] = field(default_factory=lambda: defaultdict(list))
    """A judge that failed has an empty list, and one that was run several times has several answers."""
    counts: Counter[str] = field(default_factory=Counter)

    @cached_property
    def judges(self) -> tuple[str, ...]:
        return tuple(sorted({judge for _, _, judge in self.answers}))

    @cached_property
    def item_names(self) -> records.ItemNames:
        return records.ItemNames(self.items)

    def means(self, *, keep_off_scale: bool = False) -> Iterator[tuple[Key, Answer]]:
        ends = {name: (float(scale.min), float(scale.max)) for name, scale in self.scales.items()}
        for key, answers in self.answers.items():
            low, high = ends[key[1]]
            valid = [answer for answer in answers if keep_off_scale or low <= answer.score <= high]
            if len(valid) == 1:
                yield key, valid[0]
            elif valid:
                given = [answer.probabilities for answer in valid if answer.probabilities]
                levels = {level for each in given for level in each}
                chances = {level: fmean(each.get(level, 0) for each in given) for level in levels}
                yield key, Answer(fmean(answer.score for answer in valid), chances)


def from_sheets(paths: Sequence[Path], scale_of: Callable[[str], Scale], criteria: Collection[str] = ()) -> JudgeScores:
    judged = JudgeScores([], {})
    readers: dict[str, tuple[Callable[[str], Value], float, float]] = {}
    criterion_names: dict[str, str] = {}
    judge_names: dict[str, str] = {}
    plain_answer = cache(Answer)
    for path in paths:
        for entry in read_entries(path, "judge", criteria):
            name = criterion_names.setdefault(spelling(entry.criterion), entry.criterion)
            judge = path.stem if entry.who == "judge" and len(paths) > 1 else entry.who
            if name not in readers:
                scale = judged.scales[name] = scale_of(name)
                readers[name] = score_reader(scale), float(scale.min), float(scale.max)
            read, low, high = readers[name]
            value = read(entry.text)
            if isinstance(value, str) or (entry.wide and not entry.text):
                continue
            answers = judged.answers[entry.item, name, judge_names.setdefault(spelling(judge), judge)]
            if value is None:
                judged.counts["unreadable"] += 1
                continue
            judged.counts["repeated"] += bool(answers)
            judged.counts["off_scale"] += not low <= value <= high
            chances = probabilities_of(entry, path)
            answers.append(Answer(value, chances) if chances else plain_answer(value))
    if not any(judged.answers.values()):
        raise InputError(f"{', '.join(map(str, paths))}: holds no score")
    judged.items = [CalibrationItem(name) for name in dict.fromkeys(item for item, _, _ in judged.answers)]
    return judged


def from_records(found: Sequence[Record]) -> JudgeScores:
    rubric = found[0].rubric
    scales = {name: rubric.scale_of(criterion) for name, criterion in rubric.criteria.items()}
    judged = JudgeScores(records.items_of(found), scales, rubric)
    for item, record in zip(judged.items, found, strict=True):
        for name, judge, answer in answers_of(record.rubric, record.findings.seats):
            judged.answers[item.id, name, judge] += [answer] if answer else []
            judged.counts["unreadable"] += answer is None
    if not any(judged.answers.values()):
        raise InputError(f"no judge gave a score in any record of {rubric.id}")
    return judged


def all_records(paths: Sequence[Path]) -> bool:
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(
            f"{missing[0]}: no such file or folder. Review the labelled items first, as with `jurat batch`."
        )
    kinds = {path.is_dir() or path.suffix.lower() in (".json", ".yaml", ".yml") for path in paths}
    if len(kinds) != 1:
        raise InputError("--judges takes records or sheets: at least one, and not both kinds at once")
    return kinds.pop()
