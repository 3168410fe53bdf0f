"""Which calibration a review uses, and whether it holds for that review's rubric, prompts and models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from jurat.artifact.inputs import name_of
from jurat.common.config import Config
from jurat.common.errors import InputError
from jurat.common.files import blob_hash, read_bytes
from jurat.engine.panel import EMBEDDED, Panel
from jurat.engine.passes.screening import MODELS
from jurat.providers.base import Call
from jurat.providers.prompts import prompts_hash
from jurat.record.calibration import is_settled, load_calibration
from jurat.record.model import CalibrationStamp
from jurat.rubric.model import Rubric
from jurat.verdict.calibration import Calibration, ModelStamp
from jurat.verdict.findings import Findings

NONE = "none"


@dataclass(frozen=True)
class ChosenCalibration:
    calibration: Calibration
    stamp: CalibrationStamp
    rubric: Rubric

    def stale(self, panel: Panel, calls: Sequence[Call] = ()) -> list[str]:
        """Why it does not hold, as far as these calls show."""
        reasons = self.calibration.stale(
            self.rubric.hash, prompts_hash(), tuple(model_stamps(self.rubric, panel, calls))
        )
        if not reasons and set(panel.seat_names) != set(self.calibration.judges):
            return [f"its seats were {', '.join(self.calibration.judges)}"]
        return reasons

    def check_settings(self, *, quick: bool, precedents: bool) -> None:
        """Either one changes how the judges answer, so a guarantee does not carry over."""
        if not (bound := self.calibration.bound_to):
            return
        for option, then, now in (("--quick", bound.quick, quick), ("--precedents", bound.precedents, precedents)):
            if then != now:
                how = "with" if then else "without"
                raise InputError(
                    f"{self.stamp.name}: the calibration is stale: it was made {how} {option}. "
                    f"Review with --calibration {NONE}, and calibrate again on those records."
                )

    def turns(self, panel: Panel) -> list[Sequence[int]]:
        """The seats that are asked first, and then any others."""
        names, first = panel.seat_names, self.calibration.first_judges(self.rubric.min_judges)
        turns = ([at for at, name in enumerate(names) if (name in first) == early] for early in (True, False))
        return [turn for turn in turns if turn]

    def settles(self, findings: Findings, panel: Panel, calls: Sequence[Call]) -> bool:
        return not self.stale(panel, calls) and is_settled(self.calibration, self.rubric, findings)


def choose_fit(named: str | None, config: Config, rubric: Rubric, panel: Panel) -> ChosenCalibration | None:
    """The one that is named, else that of `jurat.toml` if it is for this rubric. A stale one is refused."""
    name = named or config.calibration
    if not name or name.strip().lower() == NONE:
        return None
    path = Path(name)
    stamp = CalibrationStamp(name=name_of(path), blob=blob_hash(read_bytes(path)))
    fit = ChosenCalibration(load_calibration(path), stamp, rubric)
    if not named and (bound := fit.calibration.bound_to):
        # A screening needs a person in any case, so nothing is waived by leaving the real panel's calibration aside.
        screening = panel.judges == (EMBEDDED,) and EMBEDDED.name not in fit.calibration.judges
        if screening or bound.rubric.rpartition("@")[0] != rubric.id:
            return None
    if not fit.calibration.bound_to:
        raise InputError(
            f"{path} was made from a sheet, so nothing ties it to this rubric, these prompts and these models. "
            "Use it with `jurat calibrate --apply`, or calibrate on Jurat's records."
        )
    if reasons := fit.stale(panel):
        raise InputError(
            f"{path}: the calibration is stale: {'; '.join(reasons)}. "
            f"Review with --calibration {NONE}, and calibrate again on those records."
        )
    return fit


def model_stamps(rubric: Rubric, panel: Panel, calls: Sequence[Call]) -> Iterator[ModelStamp]:
    for role, target in panel.roles:
        if role == "judge" or rubric.judged.criteria:
            named = {name for call in calls if (call.role, call.model) == (role, target.name) for name in call.reported}
            reported = MODELS if target == EMBEDDED else tuple(sorted(named))
            yield ModelStamp(role=role, requested=target.name, reported=reported)
