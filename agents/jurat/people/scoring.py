"""`jurat score`: people's scores to a verdict, by the same rules as a panel's and with no model."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from jurat.common.errors import InputError
from jurat.common.tables import listed, spelling
from jurat.common.text import one_line
from jurat.people.score_sheets import (
    KnownNames,
    SheetEntry,
    did_you_mean,
    holding_scores,
    read_entries,
    under_rubric,
    unread_columns,
)
from jurat.record.labelled.label_sheet import OVERALL
from jurat.record.labelled.words import parse_score
from jurat.rubric.compose import select
from jurat.rubric.load import Rubrics, load_rubric
from jurat.rubric.model import Criterion, Rubric, parse_tier
from jurat.verdict.decide import decide
from jurat.verdict.findings import NA, Failure, Findings, Judgement, Seat
from jurat.verdict.model import Verdict


def score(
    sheet: str | Path,
    *,
    rubric: Rubrics,
    overlays: Sequence[str | Path] = (),
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
) -> dict[str, Verdict]:
    """A verdict for each item of the sheet, in its order. Whoever rated any criterion of an item is a seat for it."""
    loaded = load_rubric(rubric, overlays)
    chosen = select(loaded, only, skip)
    criteria = KnownNames(loaded.criteria)
    words = {word.lower() for criterion in loaded.criteria.values() for word in loaded.scale_of(criterion).labels}
    given = under_rubric(read_entries(Path(sheet), "rater", loaded.criteria, words), loaded.id, Path(sheet))
    if not (entries := [entry for entry in given if entry.criterion != OVERALL]):
        raise InputError(f"{sheet}: it has no scores under the rubric {loaded.id}")
    headings = entries[0].row.headings
    by_rater = entries[0].wide and "criterion" in headings
    if "rater" not in headings and not by_rater:
        raise InputError(f"{sheet}: found no column rater. The columns found are {listed(headings.values())}.")

    def unknown(name: str, place: str, otherwise: str = "") -> InputError:
        unused = loaded.criteria.keys() - {criteria.find(entry.criterion) for entry in entries}
        hint = did_you_mean(name, loaded.criteria, unused) or f" Is an --overlay missing?{otherwise}"
        return InputError(f"{place}: {loaded.id} has no criterion {name!r}.{hint}")

    if "criterion" not in headings and (
        extra := holding_scores([entry.row for entry in entries], unread_columns(entries), words)
    ):
        raise unknown(headings[extra[0]], str(sheet), " If the column holds no scores, begin its heading with 'note'.")
    items: dict[str, dict[str, dict[str, Judgement | Failure]]] = defaultdict(lambda: defaultdict(dict))
    names: dict[str, str] = {}
    for entry in entries:
        place, seats = f"{sheet}: line {entry.row.line}", items[one_line(entry.item)]
        if (name := criteria.find(entry.criterion)) is None:
            raise unknown(entry.criterion, place)
        if by_rater and not entry.text:  # as a row that a long sheet lacks
            continue
        rater = headings[entry.column] if by_rater else names.setdefault(spelling(entry.who), entry.who)
        answer = _answer(loaded, loaded.criteria[name], entry, place)
        if seats[rater].setdefault(name, answer) != answer:
            raise InputError(f"{place}: {rater} already has another score for {name} of {entry.item}")
    return {
        item: decide(
            chosen,
            Findings(seats=tuple(Seat(name=n, kind="person", identity=n, answers=a) for n, a in raters.items())),
        )
        for item, raters in items.items()
    }


def _answer(rubric: Rubric, criterion: Criterion, entry: SheetEntry, place: str) -> Judgement | Failure:
    tier = parse_tier(entry.row.cells.get("tier", ""), place) if criterion.min_tier else None
    if (given := parse_score(entry.text, rubric.scale_of(criterion))) is None:
        return Failure(error=entry.why_no_score)
    return Judgement(score=given, tier=None if given == NA else tier)
