"""Runs one mechanical check."""

from jurat.artifact.checks.run import run_checks
from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.rubric.checks import Check


def check(text, name="a.md", **asks):
    return run_checks([Check(id="c", **asks)], read_artifact([Inline(text, name)]))[0]
