"""From verdicts on versions whose truth is known to rates with intervals, and their tables."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, get_args

from quality_cases import Kind, Version
from quality_judges import Judged
from scipy.stats import binomtest

from jurat import Rubric, Verdict
from jurat.verdict.consensus import fails_gate

Json = dict[str, Any]

COLUMNS = {
    "jurat": "Jurat",
    "unchallenged": "Jurat before challenges",
    "plain": "Plain judge",
    "careless": "Careless judges, challenged",
}


def marked_down(rubric: Rubric, verdict: Verdict) -> set[str]:
    """The criteria under their gate or, with no gate, under the best score. An open one counts at its worst."""
    found = set()
    for result in verdict.criteria:
        criterion = rubric.criteria[result.id]
        scale, score = rubric.scale_of(criterion), result.range[0] if result.range else result.score
        if score is not None and (fails_gate(criterion, scale, score) if criterion.gate else score != scale.best):
            found.add(result.id)
    return found


def is_right(version: Version, rubric: Rubric, verdict: Verdict) -> bool:
    """A sound version passes. A defective one doesn't, and for a reason that was planted."""
    if not version.defect:
        return verdict.outcome == "pass"
    return verdict.outcome != "pass" and bool(marked_down(rubric, verdict) & set(version.defect.sinks))


def rate(events: Iterable[bool]) -> Json:
    """With its 95% Wilson interval."""
    seen = list(events)
    interval = binomtest(sum(seen), len(seen)).proportion_ci(method="wilson") if seen else None
    return {"count": sum(seen), "of": len(seen), "interval": interval and [round(float(end), 4) for end in interval]}


def figures(judged: Sequence[Judged]) -> Json:
    parts = {
        part: own for part in ("development", "held-out") if (own := [j for j in judged if j.version.part == part])
    }
    if len(parts) > 1:
        parts["all"] = list(judged)
    return {
        "format_version": 1,
        "parts": {
            part: {"judges": {column: _rates(own, column) for column in COLUMNS}, "challenger": _changes(own)}
            for part, own in parts.items()
        },
        "versions": [*map(_detail, judged)],
    }


def _rates(judged: Sequence[Judged], column: str) -> Json:
    def right(one: Judged) -> bool:
        return is_right(one.version, one.rubric, getattr(one, column))

    def alarms(group: Sequence[Judged]) -> Iterator[bool]:
        for one in group:
            defect, down = one.version.defect, marked_down(one.rubric, getattr(one, column))
            touched = (*defect.sinks, *defect.touches) if defect else ()
            yield from (name in down for name in one.rubric.criteria if name not in touched)

    sound, defective = [j for j in judged if not j.version.defect], [j for j in judged if j.version.defect]
    kinds = {k: [j for j in judged if j.version.defect and j.version.defect.kind == k] for k in get_args(Kind)}
    return {
        "Defects caught": rate(map(right, defective)),
        **{f"Caught: {kind}": rate(map(right, group)) for kind, group in kinds.items()},
        "False alarms on sound versions": rate(not right(one) for one in sound),
        "Untouched criteria marked down, in all versions": rate(alarms(judged)),
        "Untouched criteria marked down, in sound versions": rate(alarms(sound)),
        "A person is asked for, in defective versions": rate(
            getattr(j, column).human_review.required for j in defective
        ),
        "A person is asked for, in sound versions": rate(getattr(j, column).human_review.required for j in sound),
    }


def _changes(judged: Sequence[Judged]) -> Json:
    gains = [is_right(j.version, j.rubric, j.jurat) - is_right(j.version, j.rubric, j.unchallenged) for j in judged]
    return {
        "Had judges who differed, of criteria": rate(differ for j in judged for differ in j.disagreements),
        "Disputed a score": rate(any(c.challenges for c in j.jurat.criteria) for j in judged),
        "Changed the status": rate(j.jurat.status != j.jurat.status_before_challenges for j in judged),
        "Made a wrong result right": rate(gain > 0 for gain in gains),
        "Made a right result wrong": rate(gain < 0 for gain in gains),
    }


def _detail(one: Judged) -> Json:
    version, defect = one.version, one.version.defect
    detail: Json = {"name": version.name, "part": version.part, "lot": version.lot}
    detail |= {"kind": defect.kind if defect else "sound", "sinks": defect.sinks if defect else ()}
    for column in COLUMNS:
        verdict = getattr(one, column)
        detail[column] = {
            "status": verdict.status,
            "right": is_right(version, one.rubric, verdict),
            "marked_down": sorted(marked_down(one.rubric, verdict)),
        }
    return detail


def tables(result: Json) -> str:
    blocks = ["Model-labelled replies. Each cell is a count, its share and the 95% Wilson interval."]
    for part, found in result["parts"].items():
        judges = found["judges"]
        blocks += [
            f"## {part.capitalize()}",
            _table(["", *COLUMNS.values()], [[n, *(_cell(judges[c][n]) for c in COLUMNS)] for n in judges["jurat"]]),
            _table(["The challenger", "Count"], [[name, _cell(its)] for name, its in found["challenger"].items()]),
        ]
    return "\n\n".join(blocks)


def _cell(found: Json) -> str:
    if not found["of"]:
        return "none"
    low, high = found["interval"]
    return f"{found['count']}/{found['of']}, {found['count'] / found['of']:.0%} ({low:.0%} to {high:.0%})"


def _table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
