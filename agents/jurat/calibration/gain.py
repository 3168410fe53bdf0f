"""Whether a change to the review makes fewer errors, measured on the same items before and after."""

import numpy as np

from jurat.calibration.agreement import Bootstrap, widened
from jurat.calibration.data import Array
from jurat.common.base import Model
from jurat.common.rates import Interval, paired_interval
from jurat.common.text import count


class PairedGain(Model):
    """An error is a verdict unlike people's, or no verdict."""

    n: int
    errors_before: int
    errors_after: int
    false_passes_before: int
    false_passes_after: int
    mended: int
    spoilt: int
    difference: float
    """In agreement with people: after less before."""
    interval: Interval | None
    """Paired, from a bootstrap of whole groups, and no narrower than Bonett and Price's."""
    helps: bool
    """The whole interval is above zero."""
    statement: str


def paired_gain(what: str, before: Array, after: Array, people: Array, groups: Array, confidence: float) -> PairedGain:
    """Each array has 1 for a pass, 0 for any other verdict, and NaN for none. `what` opens the statement."""
    was, now = before == people, after == people
    rows, bootstrap = np.arange(len(people)), Bootstrap(groups, confidence)
    (changes,) = bootstrap.means(rows, [now * 1.0 - was])
    mended, spoilt = int((now & ~was).sum()), int((was & ~now).sum())
    if interval := bootstrap.interval(rows, changes):
        interval = widened(interval, paired_interval(mended, spoilt, len(people), bootstrap.z))
    helps, harms = (interval is not None and interval[0] > 0), (interval is not None and interval[1] < 0)
    spread = f"{100 * interval[0]:+.0f} to {100 * interval[1]:+.0f}" if interval else "too few for an interval"
    statement = (
        f"{what}, errors on {count(len(people), 'held-out item')} go from {(~was).sum()} to {(~now).sum()}. "
        f"Agreement moves by {100 * changes[0]:+.0f} points ({spread}), "
        f"{'a clear gain' if helps else 'a clear loss' if harms else 'which could be chance'}."
    )
    return PairedGain(
        n=len(people),
        errors_before=int((~was).sum()),
        errors_after=int((~now).sum()),
        false_passes_before=int(((before == 1) & (people == 0)).sum()),
        false_passes_after=int(((after == 1) & (people == 0)).sum()),
        mended=mended,
        spoilt=spoilt,
        difference=float(changes[0]),
        interval=interval,
        helps=helps,
        statement=statement,
    )
