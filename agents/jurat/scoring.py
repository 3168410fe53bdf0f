"""`jurat score`: people's scores to a verdict, by the same rules as a panel's and with no model."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path

from jurat.errors import InputError
from jurat.rubric.compose import select
from jurat.rubric.load import load_rubric
from jurat.rubric.model import Criterion, Rubric, parse_tier
from jurat.tables import Row, read_table, spelling
from jurat.verdict.decide import decide
from jurat.verdict.findings import NA, Failure, Findings, Judgement, Seat
from jurat.verdict.model import Verdict

COLUMNS = ("item", "criterion", "rater", "score")
_NA_SPELLINGS = {"na", "notapplicable"}
_AS_ASCII = str.maketrans(",\N{FULLWIDTH FULL STOP}\N{MINUS SIGN}\N{FULLWIDTH HYPHEN-MINUS}", "..--")
_NUMBER = re.compile(r"[-+]?(\d{1,20}(\.\d{0,30})?|\.\d{1,30})([eE][-+]?\d{1,2})?")


def score(
    sheet: str | Path,
    *,
    rubric: str | Path,
    overlays: Sequence[str | Path] = (),
    only: Sequence[str] = (),
    skip: Sequence[str] = (),
) -> dict[str, Verdict]:
    """A verdict for each item of the sheet, in its order. Whoever rated any criterion of an item is a seat for it."""
    loaded = load_rubric(rubric, overlays)
    chosen = select(loaded, only, skip)
    criteria = {spelling(name): criterion for name, criterion in loaded.criteria.items()}
    items: dict[str, dict[str, dict[str, Judgement | Failure]]] = defaultdict(lambda: defaultdict(dict))
    names: dict[str, str] = {}
    for row in read_table(Path(sheet), COLUMNS):
        place = f"{sheet}: line {row.line}"
        if blank := [column for column in COLUMNS[:3] if not row.cells[column]]:
            raise InputError(f"{place}: the {blank[0]} is blank")
        if (criterion := criteria.get(spelling(row.cells["criterion"]))) is None:
            close = get_close_matches(row.cells["criterion"], loaded.criteria, n=1)
            hint = f"Did you mean {close[0]}?" if close else "Is an --overlay missing?"
            raise InputError(f"{place}: {loaded.id} has no criterion {row.cells['criterion']!r}. {hint}")
        rater = names.setdefault(spelling(row.cells["rater"]), row.cells["rater"])
        answer = typed_answer(loaded, criterion, row, place)
        if items[" ".join(row.cells["item"].split())][rater].setdefault(criterion.id, answer) != answer:
            raise InputError(f"{place}: {rater} already has another score for {criterion.id} of {row.cells['item']}")
    return {
        item: decide(
            chosen,
            Findings(seats=tuple(Seat(name=n, kind="person", identity=n, answers=a) for n, a in raters.items())),
        )
        for item, raters in items.items()
    }


def worst_exit_code(verdicts: Iterable[Verdict]) -> int:
    return min((verdict.exit_code for verdict in verdicts), key=(3, 1, 4, 0).index, default=3)


def typed_answer(rubric: Rubric, criterion: Criterion, row: Row, place: str) -> Judgement | Failure:
    text, scale = row.cells["score"], rubric.scale_of(criterion)
    tier = parse_tier(row.cells.get("tier", ""), place) if criterion.min_tier else None
    words = {"pass": scale.best, "fail": scale.worst} if scale.two_level else {}
    words |= {label.lower(): level for label, level in zip(scale.labels, scale.levels, strict=False)}
    number = text.translate(_AS_ASCII)
    if re.sub(r"[\s./]", "", text.lower()) in _NA_SPELLINGS:
        return Judgement(score=NA)
    if text.lower() in words:
        return Judgement(score=words[text.lower()], tier=tier)
    if _NUMBER.fullmatch(number):
        return Judgement(score=Fraction(number), tier=tier)
    return Failure(error=f"line {row.line} has {text[:30]!r} for a score" if text else f"line {row.line} has no score")
