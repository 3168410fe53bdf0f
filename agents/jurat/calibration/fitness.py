"""Whether the panel's verdict is fit to gate, in plain words, and the thresholds that fail a CI run."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from jurat.calibration import bounds
from jurat.calibration.agreement import Agreement, Bootstrap, verdict_agreement
from jurat.calibration.automation import percent
from jurat.calibration.data import Array
from jurat.common.base import Model
from jurat.common.text import count

KAPPA = 0.6
EACH_KIND = 10
"""People's passes, and their fails, without which a panel that says the same of everything could look right."""
ENOUGH_TO_REJECT = 30
MAX_MORE = 10_000


class Fitness(Model):
    status: Literal["fit", "unfit", "too_few_labels"]
    statement: str
    more_labels: int | None = None
    """Roughly how many more items to label, if the rates stay as they are."""

    @property
    def answer(self) -> str:
        """The statement's first sentence."""
        return self.statement.partition(". ")[0].removesuffix(".") + "."


@dataclass(frozen=True)
class Limits:
    """Kappa and the two rates are the final verdict's. The others are the panel's, on every criterion."""

    min_kappa: float | None = None
    max_false_pass: float | None = None
    max_unverified: float | None = None
    min_qwk: float | None = None
    min_spearman: float | None = None
    max_rmse: float | None = None
    require_fit: bool = False


def fitness(panel: Array, people: Array, bootstrap: Bootstrap, tolerated: float, mismatch: str = "") -> Fitness:
    """From the panel's verdicts and people's. `mismatch` says why some labels gave no verdict."""
    verdict = verdict_agreement(panel, people, bootstrap)
    n = verdict.n
    (right_fails, false_passes), (false_fails, right_passes) = verdict.confusion or ((0, 0), (0, 0))
    passes, failed, passed = false_passes + right_passes, right_fails + false_passes, false_fails + right_passes
    (errors, size), risk = bounds.effective_passes(panel, people, bootstrap.group), 1 - bootstrap.confidence
    kappa, (low, high) = verdict.qwk, verdict.intervals.get("qwk", (-1, 1))
    facts = (
        f"It agrees with people on {verdict.exact or 0:.0%} of {count(n, 'verdict')}, with kappa "
        f"{'undefined' if kappa is None else f'{kappa:.2f} ({low:.2f} to {high:.2f})'}. People failed {false_passes} "
        f"of its {count(passes, 'pass', 'passes')}, and passed {false_fails} of its {count(n - passes, 'fail')}. "
        f"It caught {right_fails} of the {failed} that people failed, and left {verdict.unverified} unverified."
    )
    faults = []
    if n >= ENOUGH_TO_REJECT and high < KAPPA and failed and passed:
        faults.append(f"its agreement beyond chance (kappa) is under {KAPPA}")
    if bounds.lower_bound(errors, size, risk) > tolerated:
        faults.append(f"over {percent(tolerated)} of its passes are false")
    if bounds.lower_bound(verdict.unverified, n + verdict.unverified, risk) > 0.2:
        faults.append("it gives no verdict on over a fifth of the items")
    if faults:
        return Fitness(status="unfit", statement=f"Not fit to gate: {', and '.join(faults)}. {facts}")
    proven = low >= KAPPA and bounds.upper_bound(errors, size, risk) <= tolerated
    if proven and min(failed, passed) >= EACH_KIND and verdict.unverified <= n / 4:
        return Fitness(status="fit", statement=f"Fit to gate. {facts}")
    if mismatch:  # more labels under the same names would not help
        return Fitness(status="too_few_labels", statement=mismatch + (f" {facts}" if n else ""))

    def would_tell(times: float) -> bool:
        """Whether this many times the labels, at the same rates, would show it to be fit or unfit."""
        least, most = ((kappa or 0) + (end - (kappa or 0)) / math.sqrt(times) for end in (low, high))
        if bounds.lower_bound(errors * times, size * times, risk) > tolerated:
            return True
        if kappa is not None and failed and passed and most < KAPPA:
            return n * times >= ENOUGH_TO_REJECT
        clean = bounds.upper_bound(errors * times, max(size, 1) * times, risk) <= tolerated
        return clean and (kappa is None or least >= KAPPA) and max(min(failed, passed), 1) * times >= EACH_KIND

    more = ENOUGH_TO_REJECT
    if n:
        more = next((more for more in range(5, MAX_MORE, 5) if would_tell(1 + more / n)), MAX_MORE)
    advice = f"Label about {more:,} more items" if more < MAX_MORE else f"It could take over {MAX_MORE:,} more items"
    if min(failed, passed) < EACH_KIND:
        advice += (
            f": people must have passed {EACH_KIND} and failed {EACH_KIND}, and so far it is {passed} and {failed}"
        )
    statement = f"Too few labels to know whether it is fit to gate. {advice}." + (f" {facts}" if n else "")
    return Fitness(status="too_few_labels", statement=statement, more_labels=more)


def breaches(limits: Limits, verdict: Agreement, panel: dict[str, Agreement], judged: Collection[str]) -> Iterator[str]:
    """A figure that can't be computed meets no threshold, as where nobody labelled one of the `judged` criteria."""
    unverified = verdict.unverified / total if (total := verdict.n + verdict.unverified) else None
    checks = [
        ("the verdict's kappa", verdict.qwk, limits.min_kappa, 1),
        ("the false-pass rate", verdict.false_pass_rate, limits.max_false_pass, -1),
        ("the unverified share", unverified, limits.max_unverified, -1),
    ]
    no_figures = Agreement(n=0, unverified=0, intervals={})
    unlabelled = [name for name in judged if name not in panel] if panel else ["any criterion"]
    for name, figures in (panel | dict.fromkeys(unlabelled, no_figures)).items():
        checks += [
            (f"the weighted kappa of {name}", figures.qwk, limits.min_qwk, 1),
            (f"the Spearman correlation of {name}", figures.spearman, limits.min_spearman, 1),
            (f"the RMSE of {name}", figures.rmse, limits.max_rmse, -1),
        ]
    for what, value, limit, sign in checks:
        if limit is not None and value is None:
            yield f"{what} can't be computed from these scores"
        elif limit is not None and value is not None and not (value - limit) * sign >= -1e-12:
            yield f"{what} is {value:.3f}, {'under' if sign > 0 else 'over'} {limit:g}"
