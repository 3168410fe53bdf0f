"""`jurat rubric lint`: what would stop a rubric from loading, and what would make it judge badly."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from pathlib import Path
from typing import Literal

from jurat.common.base import plain
from jurat.common.errors import InputError
from jurat.rubric.load import read_rubric
from jurat.rubric.locate import locate
from jurat.rubric.model import Criterion, Rubric
from jurat.rubric.reachability import idle_gates, unreachable_statuses
from jurat.rubric.rows import fold
from jurat.rubric.rules import faults
from jurat.rubric.scale import Scale

MAX_ANCHORED_LEVELS = 7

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
    found += [("unreachable-gate", message) for message in idle_gates(loaded)]
    found += [("unreachable-status", message) for message in (() if errors else unreachable_statuses(loaded))]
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
