"""Review documents and model output against rubrics with a panel of LLM judges."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jurat.artifact.check_custom import add_check
    from jurat.artifact.formats import add_reader
    from jurat.artifact.model import Inline
    from jurat.calibration.applying import apply_calibration
    from jurat.calibration.calibrating import calibrate
    from jurat.common.errors import InputError
    from jurat.engine.progress import Plan
    from jurat.engine.review import Review, areview, plan, review
    from jurat.improving.run import improve
    from jurat.people.scoring import score
    from jurat.record.calibration_file import load_calibration
    from jurat.record.formats import load_record
    from jurat.record.locks import lock, verify_lock
    from jurat.record.model import Record
    from jurat.record.validation import Validation, validate
    from jurat.report.html import html
    from jurat.report.markdown import markdown
    from jurat.rubric.load import load_rubric
    from jurat.rubric.model import Rubric
    from jurat.runs.batch.merging import merge
    from jurat.runs.batch.run import abatch, batch, estimate_batch
    from jurat.runs.batch.summary import Batch, load_batch
    from jurat.runs.fixtures.run import run_fixtures
    from jurat.runs.probe.run import probe
    from jurat.verdict.model import Verdict

__all__ = [
    "Batch",
    "Inline",
    "InputError",
    "Plan",
    "Record",
    "Review",
    "Rubric",
    "Validation",
    "Verdict",
    "abatch",
    "add_check",
    "add_reader",
    "apply_calibration",
    "areview",
    "batch",
    "calibrate",
    "estimate_batch",
    "html",
    "improve",
    "load_batch",
    "load_calibration",
    "load_record",
    "load_rubric",
    "lock",
    "markdown",
    "merge",
    "plan",
    "probe",
    "review",
    "run_fixtures",
    "score",
    "validate",
    "verify_lock",
]

# Each name is imported on first use, so that `jurat --help` and `import jurat` are instant.
_HOMES = {
    "artifact.check_custom": ["add_check"],
    "artifact.formats": ["add_reader"],
    "artifact.model": ["Inline"],
    "runs.batch.merging": ["merge"],
    "runs.batch.run": ["abatch", "batch", "estimate_batch"],
    "runs.batch.summary": ["Batch", "load_batch"],
    "record.calibration_file": ["load_calibration"],
    "calibration.applying": ["apply_calibration"],
    "calibration.calibrating": ["calibrate"],
    "common.errors": ["InputError"],
    "improving.run": ["improve"],
    "record.locks": ["lock", "verify_lock"],
    "runs.probe.run": ["probe"],
    "engine.progress": ["Plan"],
    "record.formats": ["load_record"],
    "record.model": ["Record"],
    "report.html": ["html"],
    "report.markdown": ["markdown"],
    "engine.review": ["Review", "areview", "plan", "review"],
    "rubric.load": ["load_rubric"],
    "rubric.model": ["Rubric"],
    "people.scoring": ["score"],
    "runs.fixtures.run": ["run_fixtures"],
    "record.validation": ["Validation", "validate"],
    "verdict.model": ["Verdict"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"jurat.{home}"), name)
        raise AttributeError(f"module 'jurat' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
