"""`jurat score`: people's scores to a verdict, by the same rules as a panel's and with no model."""

import re
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from jurat.common.errors import InputError
from jurat.common.tables import TableRow, listed, spelling
from jurat.people.score_sheets import Names, did_you_mean, read_entries, strays, under_rubric, unread
from jurat.record.labelled.label_sheet import OVERALL
from jurat.rubric.compose import select
from jurat.rubric.load import Rubrics, load_rubric
from jurat.rubric.model import Criterion, Rubric, parse_tier
from jurat.verdict.decide import decide
from jurat.verdict.findings import NA, Failure, Findings, Judgement, Seat
from jurat.verdict.model import Verdict

_NA_SPELLINGS = {"na", "notapplicable"}
_AS_ASCII = str.maketrans(",\N{FULLWIDTH FULL STOP}\N{MINUS SIGN}\N{FULLWIDTH HYPHEN-MINUS}", "..--")
_NUMBER = re.compile(r"[-+]?(\d{1,20}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,2})?")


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
    criteria = Names(loaded.criteria)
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

    if "criterion" not in headings and (extra := strays([entry.row for entry in entries], unread(entries), words)):
        raise unknown(headings[extra[0]], str(sheet), " If the column holds no scores, begin its heading with 'note'.")
    items: dict[str, dict[str, dict[str, Judgement | Failure]]] = defaultdict(lambda: defaultdict(dict))
    names: dict[str, str] = {}
    for entry in entries:
        place, seats = f"{sheet}: line {entry.row.line}", items[" ".join(entry.item.split())]
        if (name := criteria.find(entry.criterion)) is None:
            raise unknown(entry.criterion, place)
        if by_rater and not entry.text:  # as a row that a long sheet lacks
            continue
        rater = headings[entry.column] if by_rater else names.setdefault(spelling(entry.who), entry.who)
        answer = typed_answer(loaded, loaded.criteria[name], entry.row, place, entry.column)
        if seats[rater].setdefault(name, answer) != answer:
            raise InputError(f"{place}: {rater} already has another score for {name} of {entry.item}")
    return {
        item: decide(
            chosen,
            Findings(seats=tuple(Seat(name=n, kind="person", identity=n, answers=a) for n, a in raters.items())),
        )
        for item, raters in items.items()
    }


def typed_answer(
    rubric: Rubric, criterion: Criterion, row: TableRow, place: str, column: str = "score"
) -> Judgement | Failure:
    text, scale = row.cells[column], rubric.scale_of(criterion)
    tier = parse_tier(row.cells.get("tier", ""), place) if criterion.min_tier else None
    words = {"pass": scale.best, "fail": scale.worst} if scale.two_level else {}
    words |= {label.lower(): level for label, level in zip(scale.labels, scale.levels, strict=False)}
    number, *top = (
        part.strip() for part in re.split(r"[/\N{FULLWIDTH SOLIDUS}]|out of", text.translate(_AS_ASCII), maxsplit=1)
    )
    if re.sub(r"[\s./]", "", text.lower()) in _NA_SPELLINGS:
        return Judgement(score=NA)
    if text.lower() in words:
        return Judgement(score=words[text.lower()], tier=tier)
    if all(map(_NUMBER.fullmatch, (number, *top))) and (not top or Fraction(top[0]) == scale.max):
        return Judgement(score=Fraction(number), tier=tier)
    return Failure(error=no_score(row, column))


def no_score(row: TableRow, column: str) -> str:
    has = f"{row.cells[column][:30]!r} for a score" if row.cells[column] else "no score"
    return f"line {row.line} has {has}, in the column {row.headings.get(column, column)[:40]!r}"
