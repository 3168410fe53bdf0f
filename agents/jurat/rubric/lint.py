"""`jurat rubric lint`: what would stop a rubric from loading, and what would make it judge badly."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from pathlib import Path
from typing import Literal

from jurat.common.base import plain
from jurat.common.errors import InputError
from jurat.rubric.load import read_rubric
from jurat.rubric.locate import locate
from jurat.rubric.model import Criterion, Rubric, Status, When
from jurat.rubric.rows import fold
from jurat.rubric.rules import faults
from jurat.rubric.scale import Scale
from jurat.rubric.shares import weights

MAX_ANCHORED_LEVELS = 7
MAX_TOTALS = 2_000

_DEGREE = """acceptable adequate adequately amazing appropriate appropriately average awful bad badly basic best
    better decent excellent exceptional exceptionally exemplary extremely fair fairly fine generally good great highly
    inadequate largely marginal mediocre moderate moderately mostly nice ok okay outstanding perfect poor poorly pretty
    quite rather really reasonable reasonably satisfactory slightly solid somewhat strong sufficient sufficiently
    superb terrible unacceptable unsatisfactory very weak well worse worst"""
_FILLER = """a an and answer are at document done enough is it its job level of output overall performance quality
    response the this to was work"""
_RELATIVE = "above below exceeds expectations high improvement low medium meets needs not standard"
_NO_SUBSTANCE = {*_DEGREE.split(), *_FILLER.split()}
_VAGUE = _NO_SUBSTANCE | set(_RELATIVE.split())
_SCORE = re.compile(r"-?\d+(\.\d+)?")
_RANGE = re.compile(r"(?<![\d.])(\d{1,9}(?:\.\d{1,9})?)%?\s*(?:-|\u2013|to)\s*(\d{1,9}(?:\.\d{1,9})?)\s*(%|[^\W\d]+)")


@dataclass(frozen=True)
class Problem:
    severity: Literal["error", "warning"]
    """A rubric with an error can't score."""
    rule: str
    message: str


def lint_rubric(rubric: str | Path, overlays: Sequence[str | Path] = ()) -> list[Problem]:
    """Every problem of a rubric, overlay, checklist or draft, with what it inherits. Calls no model."""
    path = locate(rubric)
    try:
        loaded, drafts = read_rubric(rubric, overlays, strict=False)
    except InputError as error:
        return [Problem("error", "invalid", line.removeprefix(f"{path}: ")) for line in str(error).splitlines()]
    errors = [Problem("error", "unsound", fault) for fault in faults(loaded)]
    found = [("draft", f"{file}: {why}") for file, why in drafts.items()]
    asked: dict[str, str] = {}
    for name, criterion in loaded.criteria.items():
        found += [(rule, f"criteria[{name}].anchors: {text}") for rule, text in _anchors(loaded, criterion)]
        wording = fold(" ".join([criterion.question, criterion.description, *criterion.anchors.values()]))
        if asked.setdefault(wording, name) != name:
            found.append(("repeated-question", f"criteria[{name}]: asks the same as {asked[wording]}"))
    found += [("unreachable-gate", message) for message in _idle_gates(loaded)]
    found += [("unreachable-status", message) for message in (() if errors else _unreachable_statuses(loaded))]
    return errors + [Problem("warning", rule, message) for rule, message in found]


def _anchors(rubric: Rubric, criterion: Criterion) -> Iterator[tuple[str, str]]:
    scale = rubric.scale_of(criterion)
    anchors = {key: text for key, text in criterion.anchors.items() if text.strip()}
    if not criterion.count and (missing := _undescribed(scale, anchors)):
        yield "missing-anchor", f"nothing says what earns {', '.join(missing)}"
    words = {key: re.findall(r"[^\W_]+|[<>=≤≥]", text.casefold()) for key, text in anchors.items()}
    vague = [key for key in anchors if set(words[key]) <= _VAGUE or fold(anchors[key]) in ("tbd", "todo")]
    for key in vague:
        yield "vague-anchor", f"{key} ({anchors[key].strip()!r}) names nothing that a judge could look for"
    substance = {key: [word for word in words[key] if word not in _NO_SUBSTANCE] for key in anchors}
    for one, other in combinations(anchors, 2):
        if words[one] == words[other]:
            yield "overlapping-anchors", f"{one} and {other} say the same"
        elif substance[one] == substance[other] and not {one, other} & set(vague):
            yield "overlapping-anchors", f"{one} and {other} differ only in words of degree"
    yield from _ranges(anchors)


def _undescribed(scale: Scale, anchors: dict[str, str]) -> list[str]:
    if scale.two_level:  # the question says what passes
        return []
    described = {Fraction(key) for key in anchors if _SCORE.fullmatch(key)}
    needed = scale.levels if 0 < len(scale.levels) <= MAX_ANCHORED_LEVELS else [scale.min, scale.max]
    return [str(plain(level)) for level in needed if level not in described]


def _ranges(anchors: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Bands of a count, such as "1-3 errors" and "3-5 errors"."""
    found = {key: ranges[0] for key, text in anchors.items() if len(ranges := _RANGE.findall(text)) == 1}
    bands = sorted((unit.lower(), Fraction(low), Fraction(high), key) for key, (low, high, unit) in found.items())
    order = sorted(anchors, key=lambda key: Fraction(key) if _SCORE.fullmatch(key) else 0)
    for (unit, _, end, one), (other_unit, start, _, other) in pairwise(bands):
        if unit == other_unit and start <= end:
            yield "overlapping-anchors", f"{one} and {other} both cover {plain(start)} {unit}"
        elif unit == other_unit and start > end + 1 and abs(order.index(one) - order.index(other)) == 1:
            yield "gap-in-anchors", f"neither {one} nor {other} covers between {plain(end)} and {plain(start)} {unit}"


def _idle_gates(rubric: Rubric) -> Iterator[str]:
    for name, criterion in rubric.criteria.items():
        scale, gate, veto = rubric.scale_of(criterion), criterion.gate, criterion.veto
        if gate and gate.threshold == scale.worst:
            yield f"criteria[{name}].gate: no score is worse than {plain(gate.threshold)}, so it can never fail"
        elif gate and veto:
            sparing = [level for level in scale.levels or [gate.threshold] if scale.worse(veto.at, level)]
            if not any(scale.continuous or scale.worse(level, gate.threshold) for level in sparing):
                yield f"criteria[{name}].gate: every score that fails it also trips the veto, so it decides nothing"


def _unreachable_statuses(rubric: Rubric) -> Iterator[str]:
    """Errs towards silence: a status that something other than the overall score could give counts as reachable."""
    if not rubric.statuses:
        return
    reached = {_by_overall(rubric, overall).name for overall in _overalls(rubric)}
    for index, status in enumerate(rubric.statuses):
        if status.name not in reached and not _has_other_way(rubric, status, rubric.statuses[:index]):
            yield f"statuses[{status.name}]: no scores lead to it"


def _by_overall(rubric: Rubric, overall: Fraction) -> Status:
    return next((status for status in rubric.statuses if status.when.bounds_met(overall)), rubric.statuses[-1])


def _has_other_way(rubric: Rubric, status: Status, earlier: Iterable[Status]) -> bool:
    """Whether a veto, a gate, weak dimensions or any rule but a bound on the overall score could give it."""
    when, before = status.when, [other.when for other in earlier]
    for criterion in rubric.criteria.values():
        gate, veto = criterion.gate, criterion.veto
        if veto and (veto.status or rubric.statuses[0].name) == status.name:
            return True
        if gate and gate.threshold != rubric.scale_of(criterion).worst:
            first = gate.severity == when.gate_failed and all(w.gate_failed != gate.severity for w in before)
            if gate.status == status.name or (gate.status is None and first):
                return True
        if gate and when.gates_lack_evidence:
            return True
    weak = when.weak_dimensions
    taken_from = min([len(rubric.dimensions) + 1, *(w.weak_dimensions for w in before if w.weak_dimensions)])
    if weak and weak < taken_from and rubric.dimension_floor != rubric.scale.worst:
        return True
    followed = {"weak_dimensions", "gate_failed", "gates_lack_evidence", *when.bounds}
    return any(value != getattr(When(), name) for name, value in when if name not in followed)


def _overalls(rubric: Rubric) -> set[Fraction]:
    """Every overall score that is possible or, if they are too many to list, one from each stretch between bounds."""
    scale, parts = rubric.scale, list[tuple[Fraction, set[Fraction]]]()
    for name, weight in weights(rubric).items():
        own = rubric.scale_of(name)
        parts.append((weight, {scale.at_merit(own.merit(level)) for level in own.levels}))
    discrete = all(scores for _, scores in parts)
    if discrete and rubric.aggregation == "all_pass":
        return set[Fraction]().union(*(scores for _, scores in parts))
    all_count = rubric.min_coverage == 1 and not any(map(rubric.offers_na, rubric.criteria.values()))
    if discrete and all_count and rubric.aggregation != "geometric":
        totals = {Fraction(0)}
        for weight, scores in parts:
            totals = {total + weight * score for total in totals for score in scores}
            if len(totals) > MAX_TOTALS:
                break
        else:
            return totals
    low, high = (end * sum(weight for weight, _ in parts) for end in (scale.min, scale.max))
    marks = sorted({low, high, *(b for s in rubric.statuses for b in s.when.bounds.values() if low <= b <= high)})
    return {*marks, *((one + other) / 2 for one, other in pairwise(marks))}
