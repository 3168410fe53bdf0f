"""Review documents and model output against rubrics with a panel of LLM judges."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jurat.artifact.checks.text import add_check as add_check
    from jurat.artifact.model import Inline as Inline
    from jurat.artifact.readers.formats import add_reader as add_reader
    from jurat.calibration.apply import CalibratedScores as CalibratedScores
    from jurat.calibration.apply import apply_calibration as apply_calibration
    from jurat.calibration.result import CalibrationResult as CalibrationResult
    from jurat.calibration.run import calibrate as calibrate
    from jurat.common.errors import InputError as InputError
    from jurat.engine.progress import Plan as Plan
    from jurat.engine.progress import Prompt as Prompt
    from jurat.engine.review import Review as Review
    from jurat.engine.review import areview as areview
    from jurat.engine.review import plan as plan
    from jurat.engine.review import review as review
    from jurat.improving.run import Improvement as Improvement
    from jurat.improving.run import improve as improve
    from jurat.people.scoring import score as score
    from jurat.providers.base import Request as Request
    from jurat.providers.table import add_provider as add_provider
    from jurat.record.calibration import load_calibration as load_calibration
    from jurat.record.formats import load_record as load_record
    from jurat.record.locks import Lock as Lock
    from jurat.record.locks import lock as lock
    from jurat.record.locks import verify_lock as verify_lock
    from jurat.record.model import Record as Record
    from jurat.record.validation import Validation as Validation
    from jurat.record.validation import validate as validate
    from jurat.report.html import html as html
    from jurat.report.markdown import markdown as markdown
    from jurat.rubric.load import load_rubric as load_rubric
    from jurat.rubric.model import Rubric as Rubric
    from jurat.runs.batch.estimate import Estimate as Estimate
    from jurat.runs.batch.merging import merge as merge
    from jurat.runs.batch.run import abatch as abatch
    from jurat.runs.batch.run import batch as batch
    from jurat.runs.batch.run import estimate_batch as estimate_batch
    from jurat.runs.batch.summary import Batch as Batch
    from jurat.runs.batch.summary import load_batch as load_batch
    from jurat.runs.fixtures.suite import Suite as Suite
    from jurat.runs.fixtures.suite import run_fixtures as run_fixtures
    from jurat.runs.probe.result import Probe as Probe
    from jurat.runs.probe.run import probe as probe
    from jurat.verdict.calibration import Calibration as Calibration
    from jurat.verdict.model import Defect as Defect
    from jurat.verdict.model import Verdict as Verdict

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
    __all__ = sorted(name for names in _HOMES.values() for name in names)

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
