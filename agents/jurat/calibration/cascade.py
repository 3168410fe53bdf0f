"""When a cheap judge is enough, and the others need not be asked."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from jurat.calibration import records
from jurat.calibration.automation import LabelSample, percent
from jurat.calibration.data import Array, CalibrationData, Scores
from jurat.common.base import Model
from jurat.common.errors import InputError
from jurat.people.score_sheets import KnownNames
from jurat.record.model import Record
from jurat.verdict.calibration import Cascade


class CascadeResult(Model):
    first: tuple[str, ...]
    pass_above: float | None
    fail_below: float | None
    share_settled: float
    cost_saved: float
    """A share of the judges' cost. Where prices are unknown, all judges count alike."""
    statement: str


def find_cascade(
    data: CalibrationData, sample: LabelSample, named: Sequence[str], min_judges: int
) -> tuple[CascadeResult | None, Cascade | None]:
    """The judges that are `named` go first, with as many of the cheapest as it takes to settle an item."""
    scores, prices = data.scores, _prices(data.records)
    known = [KnownNames(scores.judges).find(name) for name in named]
    if None in known:
        raise InputError(f"--first: {named[known.index(None)]} is not one of {', '.join(scores.judges)}")
    chosen = set(filter(None, known))
    order = _cheapest_first(scores, prices, chosen)
    panels = (tuple(sorted(order[:size])) for size in range(len(chosen) or 1, len(order)))
    if not (first := next((panel for panel in panels if data.are_enough(panel, min_judges)), None)):
        return None, None
    verdict = scores.passes(scores.with_judges(first).panel)
    passes, fails = verdict == 1, verdict == 0
    if rubric := data.rubric:
        codes = np.array([records.decide_again(record, first, challenged=False).exit_code for record in data.records])
        passes, fails = (codes == 0, codes == 1) if rubric.statuses else (passes & (codes == 0), fails & (codes == 0))
        passes &= not rubric.pass_needs_every_judge
    return cascade(sample, first, passes, fails, prices)


def _prices(found: Sequence[Record]) -> dict[str, float]:
    """Each judge's mean price per review, if all of them are known."""
    judges = dict.fromkeys(seat.name for record in found for seat in record.findings.seats)
    known = {name: usd for name in judges if (usd := records.price_of(found, [name], only_judges=True)[0]) is not None}
    return known if len(known) == len(judges) else {}


def _cheapest_first(scores: Scores, prices: Mapping[str, float], named: Collection[str]) -> list[str]:
    """Those named, then the cheapest, then those closest to the whole panel. It uses no label, for the guarantee."""
    gaps = np.nan_to_num(scores.judged - scores.panel[:, :, None], nan=0) / scores.each("span")[:, None]
    gaps = (gaps**2 + np.isnan(scores.judged)).mean((0, 1))
    return sorted(scores.judges, key=lambda j: (j not in named, prices.get(j, 0), gaps[scores.judges.index(j)]))


def cascade(
    sample: LabelSample, first: tuple[str, ...], passes: Array, fails: Array, prices: Mapping[str, float]
) -> tuple[CascadeResult, Cascade | None]:
    """`passes` and `fails` mark the verdicts of the first judges that could end a review."""
    signal, values = sample.signal(first)
    above = sample.threshold(values, passes, sample.truth)
    doubt = sample.threshold(1 - values, fails, 1 - sample.truth)
    below = None if doubt is None else 1 - doubt
    settled = passes & (values > (np.inf if above is None else above)) | fails & (values < (below or 0))
    share = float(settled[~sample.training].mean())
    costs = {judge: prices.get(judge, 1) for judge in sample.scores.judges}
    saved = share * (1 - sum(costs[judge] for judge in first) / total) if (total := sum(costs.values())) else 0
    names = " and ".join(first)
    statement = (
        f"Asked first, {names} can settle {share:.0%} of items, with at most {percent(sample.tolerated)} of those "
        f"passes or fails wrong. That saves {saved:.0%} of the judges' {'cost' if prices else 'calls'}."
        if share
        else f"Asking {names} first, and the others only in doubt, is not shown to save anything safely."
    )
    result = CascadeResult(
        first=first, pass_above=above, fail_below=below, share_settled=share, cost_saved=saved, statement=statement
    )
    return result, Cascade(pass_above=above, fail_below=below, signal=signal) if share else None
