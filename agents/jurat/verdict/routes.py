"""What would it take to pass? The fewest changes that reach a better status, tried on the code that decides.

No better score ever gives a worse status. So a criterion that changes may as well reach its best while the fewest are
chosen, and is then lowered as far as the status allows.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice

from jurat.rubric.model import Rubric, Status
from jurat.verdict.consensus import EXCLUDED, trips_veto
from jurat.verdict.decide import decide
from jurat.verdict.findings import NA, Findings, Judgement
from jurat.verdict.model import Verdict
from jurat.verdict.rollup import Facts, RollUp, roll_up

Scores = Mapping[str, Fraction]

MAX_CHOICES = 100
"""Of which weak dimensions to leave weak. Past this, a route still works but may not be the shortest."""
CONTINUOUS_STEPS = 20


@dataclass(frozen=True)
class Route:
    status: Status
    overall: Fraction | None
    scores: dict[str, Fraction]
    """The new score of each criterion that must change."""
    rows: tuple[str, ...]
    """The flagged rows that must be mended."""
    needs_evidence: bool
    """Better scores are not enough while the gated criteria lack evidence."""
    fewest: bool
    """It is certain that no fewer changes would do."""


@dataclass(frozen=True)
class Outlook:
    routes: tuple[Route, ...] = ()
    """To the next better status, and on to a pass if that is not one."""
    at_worst: tuple[str, ...] = ()
    """Open and excluded criteria. A route counts each at its worst, so it holds however they are settled."""
    obstacles: tuple[str, ...] = ()
    """Why no change of scores would do."""


def outlook(rubric: Rubric, findings: Findings) -> Outlook:
    verdict = decide(rubric, findings)
    if verdict.outcome == "unverified" or not findings.seats:
        return Outlook(obstacles=verdict.reasons)
    if errors := tuple(f"{c.id} has no valid score: {c.note}" for c in verdict.criteria if c.state == "error"):
        return Outlook(obstacles=errors)
    if verdict.raw and verdict.raw.status != verdict.status and verdict.outcome != "pass":
        return Outlook(obstacles=(f"the calibration gives this status, where raw scores give {verdict.raw.status}",))
    if rubric.parts or not rubric.statuses or verdict.status == rubric.statuses[-1].name:
        return Outlook()
    search = _RouteSearch(rubric, findings, verdict)
    ideal = search.suppose(search.best, search.flagged)
    if ideal.outcome == "unverified" or (ideal.outcome == "fail" and rubric.statuses[-1].outcome != "fail"):
        return Outlook(obstacles=ideal.reasons)
    now = search.rank(search.suppose({}, (), keep_evidence=True) if verdict.outcome == "diverged" else verdict)
    passing = next((rank for rank, status in enumerate(rubric.statuses) if status.outcome == "pass"), 0)
    routes: list[Route] = []
    for goal in (now + 1, passing):
        if now < goal <= search.rank(ideal):
            routes.append(search.route(goal))
            now = rubric.statuses.index(routes[-1].status)
    at_worst = tuple(result.id for result in verdict.criteria if result.state in ("open", *EXCLUDED))
    return Outlook(tuple(routes), at_worst, () if routes or verdict.outcome == "pass" else verdict.reasons)


class _RouteSearch:
    def __init__(self, rubric: Rubric, findings: Findings, verdict: Verdict) -> None:
        self.rubric, self.findings = rubric, findings
        self.start = {
            c.id: rubric.scale_of(c.id).worst if c.score_at_worst is None else c.score_at_worst
            for c in verdict.criteria
            if c.state != "na"
        }
        counted = {name for name, criterion in rubric.criteria.items() if criterion.count and not findings.from_sheet}
        self.best = {name: rubric.scale_of(name).best for name in self.start if name not in counted}
        self.flags = [(reading.question, reading.row) for reading in verdict.rows if reading.flagged]
        self.flagged = list(dict.fromkeys(row for _, row in self.flags))

    def rank(self, verdict: Verdict) -> int:
        return next((rank for rank, status in enumerate(self.rubric.statuses) if status.name == verdict.status), -1)

    def suppose(self, changed: Scores, mended: Collection[str], *, keep_evidence: bool = False) -> Verdict:
        """The verdict of a review whose judges all give these scores, with evidence, and meet no challenge."""
        found, scores = self.findings, {**self.start, **changed}
        answers = {n: Judgement(score=scores.get(n, NA), cited=((1, 1),), tier="T1") for n in self.rubric.criteria}
        flags = {flag for flag in self.flags if flag[1] not in mended}
        row_answers = {
            q.id: {row.id: float(((q.id, row.id) in flags) == (q.flag_on == "yes")) for row in found.rows}
            for q in self.rubric.row_questions
        }
        seats = [seat.model_copy(update={"answers": answers, "row_answers": row_answers}) for seat in found.seats]
        supposed = Findings(
            checks=found.checks,
            unread=found.unread,
            evidence=found.evidence if keep_evidence else {},
            extractor_failure=found.extractor_failure,
            seats=tuple(seats),
            challenger_failure=found.challenger_failure,
            rows=found.rows,
        )
        return decide(self.rubric, supposed)

    def route(self, goal: int) -> Route:
        rows, rows_proven = self._rows(goal)
        base = self.suppose({}, rows)
        start = {result.id: result.score for result in base.criteria if result.score is not None}
        search = _ScoreSearch(self.rubric, start, self.best, goal)
        names, proven = search.fewest()
        scores = search.smallest(names)
        reached = self.suppose(scores, rows)
        return Route(
            status=self.rubric.statuses[self.rank(reached)],
            overall=reached.overall,
            scores=scores,
            rows=tuple(rows),
            needs_evidence=self.suppose(scores, rows, keep_evidence=True).status != reached.status,
            fewest=proven and rows_proven and not (self.flagged and scores),
        )

    def _rows(self, goal: int) -> tuple[list[str], bool]:
        """Rows of which none can be spared. They are the fewest if each is needed whatever else is mended."""

        def can_spare(row: str, mended: list[str]) -> bool:
            return self.rank(self.suppose(self.best, set(mended) - {row})) >= goal

        needed = [row for row in self.flagged if not can_spare(row, self.flagged)]
        others = [row for row in self.flagged if row not in needed]
        enough = bisect_left(
            range(len(others)), True, key=lambda n: self.rank(self.suppose(self.best, needed + others[:n])) >= goal
        )
        mended = needed + others[:enough]
        for row in others[: max(enough - 1, 0)]:
            if can_spare(row, mended):
                mended.remove(row)
        return [row for row in self.flagged if row in mended], len(mended) <= len(needed) + 1


@dataclass(frozen=True)
class _ScoreSearch:
    rubric: Rubric
    start: Scores
    best: Scores
    """Of the criteria that may change."""
    goal: int

    def _roll_up(self, changed: Scores) -> RollUp:
        return roll_up(self.rubric, {**self.start, **changed}, Facts())

    def _good_enough(self, result: RollUp) -> bool:
        return result.status in self.rubric.statuses[self.goal :]

    def _vetoed(self, name: str, score: Fraction) -> bool:
        criterion = self.rubric.criteria[name]
        return trips_veto(criterion, self.rubric.scale_of(criterion), score)

    def _raised(self, names: Collection[str]) -> dict[str, Fraction]:
        return {name: best for name, best in self.best.items() if name in names}

    def fewest(self) -> tuple[Collection[str], bool]:
        """First what is needed whatever else changes, then what mends weak dimensions, then what adds the most.

        Under every aggregation, the criterion that costs most when it alone falls short adds most when it is raised,
        to the overall score and to its dimension's. That makes this order exact.
        """
        short = [name for name, best in self.best.items() if self.start[name] != best]
        alone = {name: self._roll_up({**self.best, name: self.start[name]}) for name in short}
        needed = {n for n in short if self._vetoed(n, self.start[n]) or not self._good_enough(alone[n])}
        merit = self.rubric.scale.merit
        dimension_of = {c.id: d.id for d in self.rubric.dimensions for c in d.criteria}
        order = sorted(
            (name for name in short if name not in needed),
            key=lambda n: (merit(alone[n].overall or Fraction(0)), merit(alone[n].dimensions[dimension_of[n]])),
        )
        choices, fewest = list(islice(self._mending(needed, order), MAX_CHOICES + 1)), short
        for chosen in choices:
            fewest = self._shortest([*chosen, *(n for n in order if n not in chosen)], len(chosen), fewest)
        return fewest, len(choices) <= MAX_CHOICES

    def _shortest(self, names: list[str], at_least: int, so_far: list[str]) -> list[str]:
        """The shortest start of `names` that is enough, if it is shorter than what has been found so far."""

        def enough(length: int) -> bool:
            return self._good_enough(self._roll_up(self._raised(names[:length])))

        if at_least >= len(so_far) or not enough(len(so_far) - 1):
            return so_far
        return names[: bisect_left(range(len(so_far)), True, lo=at_least, key=enough)]

    def _mending(self, needed: set[str], order: Sequence[str]) -> Iterator[set[str]]:
        """For each choice of the dimensions that stay weak, the criteria that mend the others."""
        limits = [status.when.weak_dimensions for status in self.rubric.statuses[: self.goal]]
        weak = self._roll_up(self._raised(needed)).weak
        may_stay_weak = min((limit - 1 for limit in limits if limit), default=len(weak))
        too_many = max(len(weak) - may_stay_weak, 0)
        cures: list[list[str]] = []
        for dimension in (d for d in self.rubric.dimensions if d.id in weak and too_many):
            own = sorted({c.id for c in dimension.criteria}.intersection(order), key=order.index)
            for length in range(1, len(own) + 1):
                if dimension.id not in self._roll_up(self._raised({*needed, *own[:length]})).weak:
                    cures.append(own[:length])
                    break
        for chosen in combinations(sorted(cures, key=len), too_many):
            yield needed.union(*chosen)

    def smallest(self, names: Collection[str]) -> dict[str, Fraction]:
        """Scores for these criteria, none of which could be lower. Asking for a perfect score comes last."""
        scores = self._raised(names)
        levels = {name: self._levels(name) for name in scores}
        for floor in (Fraction(3, 4), Fraction(0)):
            for name in scores:
                merit = self.rubric.scale_of(name).merit
                lower = [level for level in levels[name] if floor <= merit(level) < merit(scores[name])]
                at = bisect_left(lower, True, key=lambda to: self._good_enough(self._roll_up(scores | {name: to})))
                scores[name] = [*lower, scores[name]][at]
        return scores

    def _levels(self, name: str) -> list[Fraction]:
        scale = self.rubric.scale_of(name)
        grid = (scale.min + (scale.max - scale.min) * step / CONTINUOUS_STEPS for step in range(CONTINUOUS_STEPS + 1))
        better = (score for score in scale.levels or grid if scale.worse(self.start[name], score))
        return sorted((score for score in better if not self._vetoed(name, score)), key=scale.merit)
