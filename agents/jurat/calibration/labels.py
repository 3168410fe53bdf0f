"""People's sheet, matched to the judges' items and criteria."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from jurat.calibration.judge_scores import JudgeScores
from jurat.calibration.sheets import latest, read_labels, score_reader
from jurat.common.errors import InputError
from jurat.common.tables import listed
from jurat.common.text import count
from jurat.people.score_sheets import KnownNames, SheetEntry, did_you_mean, holding_scores, under_rubric, unread_columns
from jurat.record.labelled.label_sheet import OVERALL
from jurat.record.labelled.versions import NONE_REVIEWED, LabelVersionCheck
from jurat.record.labelled.words import parse_verdict

MAX_BAD_CELLS = 10
MAX_UNMATCHED = 100


@dataclass
class HumanLabels:
    ratings: dict[str, dict[str, list[float]]] = field(default_factory=lambda: defaultdict(lambda: defaultdict(list)))
    """By item and criterion."""
    verdicts: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    """By item: each person's pass or fail for the whole."""
    not_applicable: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    off_scale: int = 0
    unmatched: dict[str, set[str]] = field(default_factory=dict)
    """Each name that matched no criterion, in a sentence, and the items that lack a score because of it."""


def load_labels(
    path: Path, judged: JudgeScores, rubric_id: str | None, versions: LabelVersionCheck | None, notes: list[str]
) -> HumanLabels:
    words = {word.lower() for scale in judged.scales.values() for word in scale.labels}
    given = read_labels(path, judged.scales, words)
    sheet = under_rubric(given, judged.rubric.id if judged.rubric else rubric_id, path)
    if others := len(given) - len(sheet):
        notes.append(f"Left out {count(others, 'label')} given under another rubric.")
    entries, strange = _by_the_judges_names(sheet, judged, path)
    scored = [entry for entry in sheet if entry.criterion != OVERALL]
    labels = HumanLabels(unmatched=_unmatched(scored, entries, strange, judged.scales, notes) if scored else {})
    if versions:
        entries = _on_the_reviewed_text(entries, judged, versions, path, notes)
    _read_cells(labels, latest(entries, path), judged, path)
    if unjudged := sorted({*labels.ratings, *labels.verdicts} - {item.id for item in judged.items}):
        notes.append(
            f"No judge scored {count(len(unjudged), 'labelled item')}, such as {unjudged[0]}. "
            "Such items count only towards people's agreement with each other."
        )
    return labels


def _by_the_judges_names(
    sheet: list[SheetEntry], judged: JudgeScores, path: Path
) -> tuple[list[SheetEntry], list[SheetEntry]]:
    """The entries that are filled in for a known criterion, and those for any other."""
    criteria, entries, strange = KnownNames([*judged.scales, OVERALL]), [], []
    for entry in sheet:
        meant = judged.item_names.meant_by(entry.item) or [entry.item]
        if len(meant) > 1:
            raise InputError(
                f"{path}: line {entry.row.line}: {entry.item!r} is ambiguous. Write one of {', '.join(meant[:5])}."
            )
        if (name := criteria.find(entry.criterion)) is None:
            strange.append(entry._replace(item=meant[0]))
        elif entry.text:
            entries.append(entry._replace(item=meant[0], criterion=name))
    return entries, strange


def _on_the_reviewed_text(
    entries: list[SheetEntry], judged: JudgeScores, versions: LabelVersionCheck, path: Path, notes: list[str]
) -> list[SheetEntry]:
    found = {item.id: item.record for item in judged.items if item.record}
    current = [e for e in entries if e.item not in found or versions.is_about(found[e.item], e.row.line, e.row.cells)]
    if outdated := len(entries) - len(current):
        if not current:
            raise InputError(f"{path}: {NONE_REVIEWED}")
        notes.append(f"Left out {count(outdated, 'label')} given to another version of the text.")
    return current


def _read_cells(labels: HumanLabels, entries: list[SheetEntry], judged: JudgeScores, path: Path) -> None:
    readers, bad = {name: score_reader(scale) for name, scale in judged.scales.items()}, []
    for entry in entries:
        if entry.criterion == OVERALL:
            passed = parse_verdict(entry.text, judged.rubric, f"{path}: line {entry.row.line}")
            labels.verdicts[entry.item].append(passed)
            continue
        value, scale = readers[entry.criterion](entry.text), judged.scales[entry.criterion]
        if value is None:
            bad.append(entry)
        elif isinstance(value, str):
            labels.not_applicable[entry.item].add(entry.criterion)
        elif float(scale.min) <= value <= float(scale.max):
            labels.ratings[entry.item][entry.criterion].append(value)
        else:
            labels.off_scale += 1
    if bad:
        shown = [entry.why_no_score for entry in sorted(bad, key=lambda e: e.row.line)[:MAX_BAD_CELLS]]
        more = [f"and {len(bad) - len(shown):,} more"] if len(bad) > len(shown) else []
        raise InputError("\n  ".join([f"{path}: {count(len(bad), 'cell')} can't be read as a score:", *shown, *more]))
    (name, scale), *others = judged.scales.items()
    if scale.two_level and not others:  # the verdict is then that criterion's score
        for item in labels.verdicts.keys() - labels.ratings.keys():
            labels.ratings[item][name] = [float(scale.best if vote else scale.worst) for vote in labels.verdicts[item]]


def _unmatched(
    sheet: list[SheetEntry],
    matched: list[SheetEntry],
    strange: list[SheetEntry],
    criteria: Collection[str],
    notes: list[str],
) -> dict[str, set[str]]:
    """Notes every column and criterion that matched nothing, and returns those that may have been meant to."""
    unused, headings = set(criteria) - {entry.criterion for entry in matched}, sheet[0].row.headings
    found, others, items = dict[str, set[str]](), [], defaultdict[str, list[str]](list)
    for entry in strange:
        items[entry.criterion].append(entry.item)
    for name, labelled in [*items.items()][:MAX_UNMATCHED]:
        said = f"Left out {count(len(labelled), 'label')} for {name!r}, a criterion that no judge scored."
        found[said + did_you_mean(name, criteria, unused)] = set(labelled)
    columns, by_criterion = unread_columns(sheet), "criterion" not in headings
    scored = holding_scores([entry.row for entry in sheet], columns[:MAX_UNMATCHED]) if by_criterion else []
    for index, column in enumerate(columns):
        hint = did_you_mean(headings[column], (), unused) if by_criterion and index < MAX_UNMATCHED else ""
        if hint or (unused and column in scored):
            said = f"The column {headings[column]!r} matches no criterion, and was left out."
            found[said + (hint or f" Nobody labelled {listed(sorted(unused))}.")] = {entry.item for entry in matched}
        else:
            others.append(headings[column])
    notes += found
    if rest := [*items][MAX_UNMATCHED:]:
        notes.append(f"Left out more criteria that no judge scored: {listed(rest)}.")
    if others:
        notes.append(f"Columns that match nothing, and were left out: {listed(others)}.")
    return found
