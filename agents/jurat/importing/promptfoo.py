"""The model-graded assertions of a promptfoo configuration, list of tests, or list of assertions."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from jurat.common.base import Json, plain, several
from jurat.common.errors import InputError
from jurat.importing.draft import ZERO_TO_ONE, Draft, number
from jurat.rubric.checklist import PASS_FAIL

_GRADED = {"llm-rubric", "g-eval", "model-graded-closedqa", "factuality", "model-graded-factuality"}
_G_EVAL_THRESHOLD = Fraction(7, 10)


def from_promptfoo(data: Any, path: Path) -> Draft:
    if isinstance(data, list):
        are_tests = any(isinstance(item, dict) and "assert" in item for item in data)
        data = {"tests" if are_tests else "assert": data}
    if not isinstance(data, dict):
        raise InputError(f"{path}: not a promptfoo configuration, or a list of tests or assertions")
    draft = Draft(title=str(data.get("description") or ""), scale=PASS_FAIL)
    reader = _PromptfooReader(draft, data, path)
    default = next(iter(reader.entries(data if "assert" in data else data.get("defaultTest"), "defaultTest")), {})
    tests = reader.entries(data.get("tests"), "tests")
    marks = {reader.threshold(test.get("threshold", default.get("threshold"))) for test in tests or [default]}
    if len(marks) == 1:
        draft.pass_at = marks.pop() or None
    else:
        draft.lacks.append("threshold: the tests have different ones, so here every assertion must pass.")
    reader.read(default.get("assert"), "")
    distinct: dict[str, tuple[str, Any]] = {}
    for position, test in enumerate(tests, 1):
        distinct.setdefault(repr(test.get("assert")), (f"Test {position}", test.get("assert")))
    for name, assertions in distinct.values():
        reader.read(assertions, name if len(distinct) > 1 else "")
    if len(distinct) > 1:
        draft.lacks.append("The tests differ, so each is a dimension. Keep those that apply to every artifact.")
    draft.lacks += [f"Not imported: {key}." for key in ("scenarios", "derivedMetrics") if key in data]
    if any("assertScoringFunction" in test for test in (default, *tests)):
        draft.lacks.append("Not imported: assertScoringFunction.")
    if not draft.groups:
        raise InputError(f"{path}: holds no assertion that a judge could take ({', '.join(sorted(_GRADED))})")
    return draft


@dataclass(frozen=True)
class _PromptfooReader:
    draft: Draft
    config: Json
    path: Path

    def entries(self, value: Any, what: str) -> list[Json]:
        """The mappings of a list, with references within the file followed. Other files are not read."""
        found = []
        for entry in [value] if isinstance(value, dict) else several(value):
            target = self._follow(str(entry["$ref"])) if isinstance(entry, dict) and "$ref" in entry else entry
            if isinstance(target, dict):
                found.append(target)
            else:
                self.draft.lacks.append(f"Not imported, as it is not in this file: {what} {str(entry)[:100]}")
        return found

    def _follow(self, reference: str) -> Any:
        target: Any = self.config if reference.startswith("#/") else None
        for key in reference.split("/")[1:]:
            target = target.get(key) if isinstance(target, dict) else None
        return target

    def threshold(self, value: object) -> Fraction | None:
        found = number(value, f"{self.path}: threshold")
        if found is not None and not 0 <= found <= 1:
            raise InputError(f"{self.path}: the threshold {value} is not from 0 to 1")
        return found

    def read(self, assertions: Any, group: str, *, in_set: bool = False) -> None:
        for assertion in self.entries(assertions, "assert"):
            kind, value = str(assertion.get("type")), assertion.get("value")
            text = "; ".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()
            if kind == "assert-set" and not in_set:
                self._read_set(assertion)
            elif kind.removeprefix("not-") in _GRADED and text and not text.startswith("file://"):
                self._add(assertion, kind, text, group)
            else:
                self.draft.lacks.append(f"Not imported, so not enforced: the assertion {kind} {text[:100]}".strip())

    def _read_set(self, assertion: Json) -> None:
        name = f"{assertion.get('metric') or 'Set'} {len(self.draft.groups) + 1}"
        self.read(assertion.get("assert"), name, in_set=True)
        if group := self.draft.groups.get(name):
            weight = number(assertion.get("weight"), f"{self.path}: weight")
            group.weight = Fraction(1) if weight is None else weight
            if (mark := self.threshold(assertion.get("threshold"))) and self.draft.pass_at is None:
                self.draft.lacks.append(f"{name}: it passed at {plain(mark)}. Here, each of its assertions must pass.")

    def _add(self, assertion: Json, kind: str, text: str, group: str) -> None:
        draft, grader = self.draft, kind.removeprefix("not-")
        weight = number(assertion.get("weight"), f"{self.path}: weight")
        criterion = draft.add(
            f"Factually consistent with: {text}" if "factuality" in grader else text,
            id=str(assertion.get("metric") or ""),
            group=group,
            weight=weight,
            avoid=kind.startswith("not-"),
            mode="whole",
        )
        self._gate(criterion, grader, self.threshold(assertion.get("threshold")), weight)
        if "{{" in text:
            draft.lacks.append(f"{criterion['id']}: its {{{{variables}}}} have no values. Reword it.")
        if ignored := sorted(assertion.keys() & {"rubricPrompt", "transform", "contextTransform"}):
            draft.lacks.append(f"{criterion['id']}: not imported: {', '.join(ignored)}.")

    def _gate(self, criterion: Json, grader: str, mark: Fraction | None, weight: Fraction | None) -> None:
        """Give it the scale and the gate with which it passes when the assertion would."""
        draft = self.draft
        if grader == "g-eval" and mark is None:
            mark = _G_EVAL_THRESHOLD
            draft.lacks.append(f"{criterion['id']}: no threshold is given, so it has g-eval's default of 0.7.")
        if grader not in ("llm-rubric", "g-eval"):
            mark = None  # the others only pass or fail
        elif mark or draft.pass_at:
            criterion["scale"] = ZERO_TO_ONE
        if mark and criterion["mode"] == "prohibition":
            mark = 1 - mark
            draft.lacks.append(f"{criterion['id']}: it is reversed, so its threshold is too. Check that it is right.")
        # promptfoo passes an assertion of weight 0, and a test's threshold overrides those of its assertions.
        if weight != 0 and (draft.pass_at is None or mark):
            severity = "critical" if draft.pass_at is None else "advisory"
            criterion["gate"] = {"severity": severity, "threshold": plain(mark) if mark else 1}
