"""Review documents and model output against rubrics with a panel of LLM judges."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jurat.artifact.checks.text import add_check
    from jurat.artifact.model import Inline
    from jurat.artifact.readers.formats import add_reader
    from jurat.calibration.apply import CalibratedScores, apply_calibration
    from jurat.calibration.result import CalibrationResult
    from jurat.calibration.run import calibrate
    from jurat.common.errors import InputError
    from jurat.engine.progress import Plan, Prompt
    from jurat.engine.review import Review, areview, plan, review
    from jurat.improving.run import Improvement, improve
    from jurat.people.scoring import score
    from jurat.providers.base import Request
    from jurat.providers.table import add_provider
    from jurat.record.calibration import load_calibration
    from jurat.record.formats import load_record
    from jurat.record.locks import Lock, lock, verify_lock
    from jurat.record.model import Record
    from jurat.record.validation import Validation, validate
    from jurat.report.html import html
    from jurat.report.markdown import markdown
    from jurat.rubric.load import load_rubric
    from jurat.rubric.model import Rubric
    from jurat.runs.batch.estimate import Estimate
    from jurat.runs.batch.merging import merge
    from jurat.runs.batch.run import abatch, batch, estimate_batch
    from jurat.runs.batch.summary import Batch, load_batch
    from jurat.runs.fixtures.suite import Suite, run_fixtures
    from jurat.runs.probe.result import Probe
    from jurat.runs.probe.run import probe
    from jurat.verdict.calibration import Calibration
    from jurat.verdict.model import Defect, Verdict

__all__ = [
    "Batch",
    "CalibratedScores",
    "Calibration",
    "CalibrationResult",
    "Defect",
    "Estimate",
    "Improvement",
    "Inline",
    "InputError",
    "Lock",
    "Plan",
    "Probe",
    "Prompt",
    "Record",
    "Request",
    "Review",
    "Rubric",
    "Suite",
    "Validation",
    "Verdict",
    "abatch",
    "add_check",
    "add_provider",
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
    "artifact.checks.text": ["add_check"],
    "artifact.readers.formats": ["add_reader"],
    "artifact.model": ["Inline"],
    "providers.base": ["Request"],
    "providers.table": ["add_provider"],
    "calibration.apply": ["CalibratedScores", "apply_calibration"],
    "calibration.run": ["calibrate"],
    "calibration.result": ["CalibrationResult"],
    "common.errors": ["InputError"],
    "engine.progress": ["Plan", "Prompt"],
    "engine.review": ["Review", "areview", "plan", "review"],
    "improving.run": ["Improvement", "improve"],
    "people.scoring": ["score"],
    "record.calibration": ["load_calibration"],
    "record.formats": ["load_record"],
    "record.locks": ["Lock", "lock", "verify_lock"],
    "record.model": ["Record"],
    "record.validation": ["Validation", "validate"],
    "report.html": ["html"],
    "report.markdown": ["markdown"],
    "rubric.load": ["load_rubric"],
    "rubric.model": ["Rubric"],
    "runs.batch.merging": ["merge"],
    "runs.batch.run": ["abatch", "batch", "estimate_batch"],
    "runs.batch.summary": ["Batch", "load_batch"],
    "runs.batch.estimate": ["Estimate"],
    "runs.fixtures.suite": ["Suite", "run_fixtures"],
    "runs.probe.result": ["Probe"],
    "runs.probe.run": ["probe"],
    "verdict.calibration": ["Calibration"],
    "verdict.model": ["Defect", "Verdict"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, _public(getattr(import_module(f"jurat.{home}"), name)))
        raise AttributeError(f"module 'jurat' has no attribute {name!r}")

    def _public(found: object) -> object:
        if isinstance(found, type) or hasattr(found, "__signature__"):
            return found
        function = import_module("jurat.common.arguments").checked(found)
        function.__module__ = __name__  # where pickle will look for it
        return function

    def __dir__() -> list[str]:
        return __all__
