"""Gates on a whole run: floors under its pass rates, and no regression from a baseline."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from jurat.artifact.dataset.values import as_text
from jurat.common.errors import InputError
from jurat.common.rates import Flips
from jurat.runs.batch.counts import codes_on
from jurat.runs.batch.pairing import NO_VERDICT, key_of, paired
from jurat.runs.batch.result import DECISIVE_FIRST, ItemResult


@dataclass(frozen=True)
class RunGate:
    name: str
    """`pass rate`, `baseline`, or a criterion."""
    exit_code: int
    detail: str
    floor: float | None = None


def share(given: object, option: str) -> Fraction:
    """0.9 or 90%, exactly."""
    text = as_text(given).strip()
    try:
        number = float(text.removesuffix("%"))
        value = Fraction(repr(number)) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = Fraction(-1)
    if not 0 <= value <= 1:
        raise InputError(f"{option} must be from 0 to 1, such as 0.9 or 90%, and is {text[:30]!r}")
    return value


def floor_gate(name: str, exit_codes: Sequence[int], floor: Fraction) -> RunGate:
    """0 if the passes reach the floor, and 1 if no undecided row could make them. Else as those rows are."""
    total, passed, failed = len(exit_codes), exit_codes.count(0), exit_codes.count(1)
    counted = f"{passed:,} of {total:,} pass, and the floor is {float(floor * 100):g}%"
    if total and passed >= floor * total:
        return RunGate(name, 0, counted, float(floor))
    if total - failed < floor * total:
        return RunGate(name, 1, counted, float(floor))
    undecided = f". It depends on {total - passed - failed:,} with no final verdict" if total else ""
    return RunGate(name, _waiting_code(exit_codes), counted + undecided, float(floor))


def _waiting_code(exit_codes: Collection[int]) -> int:
    return 4 if 4 in exit_codes and 3 not in exit_codes and 2 not in exit_codes else 3


def baseline_gate(before: Sequence[ItemResult], after: Sequence[ItemResult]) -> RunGate:
    """1 on a regression. 3 or 4 if there would be one, were the undecided rows to fail."""
    pairs = [(was, now) for was, now in paired(before, after) if was.exit_code not in NO_VERDICT]
    if all(now.exit_code in NO_VERDICT for _, now in pairs):
        return RunGate("baseline", 3, "no row has a verdict both in the baseline and now")
    decided = Flips.of([(was.passed, now.passed if now.exit_code in (0, 1) else was.passed) for was, now in pairs])
    at_worst = Flips.of([(was.passed, now.passed) for was, now in pairs])
    detail = f"{decided.regressed:,} regressed and {decided.improved:,} improved, of {decided.pairs:,}"
    if decided.regressed > decided.improved and decided.too_few:
        detail += ". These are too few rows to tell a fall from chance, so any counts"
    elif decided.regressed != decided.improved:
        detail += f" (p = {decided.p_value:.2g})"
    for number, what in ((len(after) - len(pairs), "now"), (len(before) - len(pairs), "in the baseline")):
        detail += f". {number:,} {what} had nothing to be compared with" if number else ""
    rows = {key_of(result) for result in before if result.row}
    gone = rows - set(map(key_of, after))
    if not decided.is_regression and 2 * len(gone) > len(rows):  # as when whatever wrote the rows stopped early
        return RunGate("baseline", 3, f"{detail}. That is most of its rows: restore them, or save a new baseline")
    if decided.is_regression or not at_worst.is_regression:
        return RunGate("baseline", int(decided.is_regression), detail)
    waiting = [now.exit_code for was, now in pairs if was.passed and now.exit_code > 1]
    return RunGate(
        "baseline", _waiting_code(waiting), f"{detail}. It depends on {len(waiting):,} with no final verdict"
    )


@dataclass(frozen=True)
class Gates:
    """What the user asked of the run."""

    min_pass_rate: Fraction | None = None
    floors: Mapping[str, Fraction] = field(default_factory=dict)
    baseline: Sequence[ItemResult] | None = None

    def __bool__(self) -> bool:
        return self.min_pass_rate is not None or bool(self.floors) or self.baseline is not None

    def check(self, criteria: Collection[str], keys: Collection[str], *, scores_only: bool) -> None:
        """Before anything is spent. `keys` pair the artifacts, and `scores_only` is a rubric with no verdict."""
        if criteria and (unknown := [name for name in self.floors if name not in criteria]):
            raise InputError(
                f"There is no criterion {unknown[0]!r} to put a floor under: {', '.join([*criteria][:20])}"
            )
        if scores_only and (self.min_pass_rate is not None or self.baseline is not None):
            raise InputError(
                "The rubric gives scores and no verdict, so no row could fail. Put a floor under a criterion."
            )
        if keys and self.baseline is not None and not any(key_of(result) in keys for result in self.baseline):
            raise InputError("No row is in the baseline too. Rows are paired by id, or else by their input.")

    def apply(self, results: Sequence[ItemResult]) -> tuple[RunGate, ...]:
        if not results:  # no file has changed
            return ()
        gates = [floor_gate(name, codes_on(name, results), floor) for name, floor in self.floors.items()]
        if self.min_pass_rate is not None:
            gates.insert(0, floor_gate("pass rate", [result.exit_code for result in results], self.min_pass_rate))
        if self.baseline is not None:
            gates.append(baseline_gate(self.baseline, results))
        return tuple(gates)


def gated_exit_code(gates: Sequence[RunGate], results: Sequence[ItemResult]) -> int:
    """Single failures don't fail a gated run, but a veto or bad input does."""
    single = {result.exit_code for result in results if result.exit_code == 2 or result.tripped == "veto"}
    return min({*(gate.exit_code for gate in gates), *single}, key=DECISIVE_FIRST.index)
