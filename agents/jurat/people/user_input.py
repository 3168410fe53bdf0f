"""What a person types: a name, a reason, a criterion and a score."""

from fractions import Fraction

from jurat.artifact.document import clean
from jurat.common.errors import InputError
from jurat.common.text import one_line, printable
from jurat.people.score_sheets import did_you_mean
from jurat.record.labelled.words import Score, parse_score
from jurat.record.model import Record
from jurat.rubric.model import Criterion, Rubric
from jurat.verdict.findings import NA
from jurat.verdict.model import Defect

MAX_NAME = 100
MAX_REASON = 10_000

Typed = str | int | float | Fraction


def person(name: str) -> str:
    name = printable(one_line(clean(name)))
    if not any(map(str.isalnum, name)) or len(name) > MAX_NAME:
        raise InputError(f"Give your name, in at most {MAX_NAME} characters.")
    return name


def reason_of(text: str) -> str:
    if len(text) > MAX_REASON:
        raise InputError(f"The reason is past the limit of {MAX_REASON:,} characters.")
    return clean(text).replace("\r\n", "\n").strip()


def criterion_of(rubric: Rubric, name: str) -> Criterion:
    alike = [criterion for id, criterion in rubric.criteria.items() if id.casefold() == name.strip().casefold()]
    if name in rubric.criteria or len(alike) == 1:
        return rubric.criteria.get(name) or alike[0]
    hint = did_you_mean(name, rubric.criteria) or f" It has {', '.join(rubric.criteria)}."
    raise InputError(f"{rubric.id} has no criterion {name!r}.{hint}")


def defect_of(record: Record, name: str) -> Defect:
    """By its id, or by any start of it that no other has."""
    start = name.strip().strip("[]").casefold()
    alike = [defect for defect in record.defects if start and defect.id.casefold().startswith(start)]
    if exact := [defect for defect in alike if defect.id.casefold() == start or len(alike) == 1]:
        return exact[0]
    if alike:
        raise InputError(f"{name!r} could be the defect {' or '.join(defect.id for defect in alike[:5])}.")
    known = ", ".join(defect.id for defect in record.defects[:20]) or "none"
    raise InputError(f"{record.id} has no defect {name[:40]!r}. It has {known}.")


def score_of(rubric: Rubric, criterion: Criterion, typed: Typed) -> Score:
    """Read as a sheet's cell is, so `3`, `3,0`, `n/a` and `Pass` all do."""
    text = str(float(typed) if isinstance(typed, Fraction) else typed).strip()
    scale, takes_na = rubric.scale_of(criterion), rubric.offers_na(criterion)
    score = parse_score(text, scale)
    if score is None or not (takes_na if score == NA else score in scale):
        offered = (", ".join(scale.labels) or str(scale)) + (", or N/A" if takes_na else "")
        raise InputError(f"{criterion.id} needs a score on its scale ({offered}), and {text[:30]!r} is not one.")
    return score
