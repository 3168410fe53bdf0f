"""The benchmark's figures, from the saved results and people's labels."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np
from quality_cases import Lines, Sample
from scipy.stats import binomtest

from jurat.common.base import Json

Results = Mapping[str, Json]
"""By case."""
NEAR = 1
"""A place may be this many lines from a planted edit, since a sentence is wrapped over several."""


def share(count: int, total: int) -> str:
    """With its 95% Wilson interval."""
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count}/{total}, {count / total:.0%} ({low:.0%} to {high:.0%})"


def is_wrong(sample: Sample, result: Json) -> bool:
    """A review that diverged or went unverified is not right."""
    return bool(result["outcome"] != ("pass" if sample.passes else "fail"))


def error_ratio(samples: Sequence[Sample], results: Results, baselines: Sequence[Results]) -> str:
    """Against the mean of the one-call judge's runs, with a paired 95% bootstrap interval."""
    own = np.array([is_wrong(sample, results[sample.id]) for sample in samples])
    theirs = np.array([fmean(is_wrong(sample, run[sample.id]) for run in baselines) for sample in samples])
    drawn = np.random.default_rng(0).integers(len(samples), size=(10_000, len(samples)))
    low, high = np.quantile(own[drawn].sum(1) / np.maximum(theirs[drawn].sum(1), 0.5), [0.025, 0.975])
    return f"{own.sum() / max(theirs.sum(), 0.5):.2f} ({low:.2f} to {high:.2f})"


def verdict_figures(samples: Sequence[Sample], results: Results, baselines: Sequence[Results]) -> Json:
    wrong = [results[sample.id]["outcome"] for sample in samples if is_wrong(sample, results[sample.id])]
    return {
        "errors": share(len(wrong), len(samples)),
        "false passes": wrong.count("pass"),
        "false fails": wrong.count("fail"),
        "undecided": len(wrong) - wrong.count("pass") - wrong.count("fail"),
        "against one call": error_ratio(samples, results, baselines) if baselines else "",
        "units a row": round(fmean(results[sample.id]["units"] for sample in samples)),
    }


def place_figures(samples: Sequence[Sample], results: Results) -> Json:
    """Where people and the judge both fail an answer: does a defect meet their marks, and how much is marked?"""
    met, covered = [], []
    for sample in (sample for sample in samples if sample.marks and results[sample.id]["outcome"] == "fail"):
        spans = [span for defect in _standing(results[sample.id]) for span in defect.get("characters", ())]
        met.append(any(start < last and first < end for start, end in spans for first, last in sample.marks))
        covered.append(len({at for start, end in spans for at in range(start, end)}) / len(sample.artifact[0].text))
    return (
        {"meets people's marks": share(sum(met), len(met)), "text marked": f"{fmean(covered):.0%}"} if any(met) else {}
    )


def document_figures(samples: Sequence[Sample], results: Results) -> Json:
    reported = [hit for sample in samples for hit in _reported_alone(sample, results[sample.id])]
    defects = [defect for sample in samples for defect in _standing(results[sample.id])]
    outputs = [results[sample.id]["output"] for sample in samples]
    return ({"reported by itself, at its lines": share(sum(reported), len(reported))} if reported else {}) | {
        "confirmed": sum(defect["state"] == "confirmed" for defect in defects),
        "disputed": sum(defect["state"] == "disputed" for defect in defects),
        "output tokens": f"{fmean(outputs):,.0f} (at most {max(outputs):,})",
        "units": round(fmean(results[sample.id]["units"] for sample in samples)),
    }


def real_figures(results: Results, readings: Sequence[Mapping[str, str]]) -> Json:
    """Of the confirmed defects that a second reading covers, how many it found to be real."""
    confirmed = {
        (name, d.get("id")) for name, result in results.items() for d in result["defects"] if d["state"] == "confirmed"
    }
    real = [row["real"] == "yes" for row in readings if (row["document"], row["defect"]) in confirmed]
    return {"real": share(sum(real), len(real))} if real else {}


def _standing(result: Json) -> list[Json]:
    return [defect for defect in result["defects"] if defect["state"] != "dismissed"]


def _reported_alone(sample: Sample, result: Json) -> Iterator[bool]:
    """Each planted edit needs a defect of its own, with one of its two sides on the edited line."""
    unused = _standing(result)
    for line, _ in sample.planted:
        match = next((defect for defect in unused if _holds([*defect["lines"], *defect["against"]], line)), None)
        unused = [defect for defect in unused if defect is not match]
        yield match is not None


def _holds(places: Sequence[Lines], line: int) -> bool:
    return any(first - NEAR <= line <= last + NEAR for first, last in places)
