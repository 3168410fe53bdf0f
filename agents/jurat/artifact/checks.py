"""Runs a rubric's mechanical checks."""

import re

from jurat.artifact.model import Artifact
from jurat.rubric.checks import Check
from jurat.verdict.findings import CheckResult


def run_check(check: Check, artifact: Artifact) -> CheckResult:
    present = {_words(passage.heading.rpartition(" > ")[2]) for passage in artifact.passages}
    if absent := [heading for heading in check.headings if _words(heading) not in present]:
        return CheckResult(id=check.id, result="fail", detail=f"no heading {', '.join(map(repr, absent))}")
    return CheckResult(id=check.id, result="pass")


def _words(heading: str) -> str:
    """Without its number, letter case or punctuation."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"^[\d.)\s]+(?=\D)", "", heading.casefold())))
