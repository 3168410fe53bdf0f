"""Measures the embedded panel on labelled documents.

    python benchmarks/screening.py benchmarks/adrs/dev

The folder holds the documents and a `labels.csv` with the columns `file`, `criterion` and `label` (0 or 1).
A check is right only if the final record scores it as labelled, so an open or failed one is not right.
"""

import argparse
import contextlib
import csv
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jurat
from jurat.verdict.findings import Judgement


@dataclass(frozen=True)
class Result:
    file: str
    criterion: str
    label: int
    judged: object
    """The judge's score before any challenge, or None if it failed."""
    final: object
    """The record's score, or its state if it has no settled score."""
    quote: str


def results_of(file: str, record: jurat.Record, labels: dict[str, int]) -> list[Result]:
    criteria = {criterion.id: criterion for criterion in record.criteria}
    answers = record.findings.seats[0].answers if record.findings.seats else {}
    results = []
    for name, label in labels.items():
        criterion, answer = criteria[name], answers.get(name)
        judged = answer.score if isinstance(answer, Judgement) else None
        final = criterion.score if criterion.state == "scored" else criterion.state
        quote = " ".join(criterion.evidence[0].text.split()) if criterion.evidence else ""
        results.append(Result(file, name, label, judged, final, quote))
    return results


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits)}/{len(hits)} ({sum(hits) / len(hits):.1%})" if hits else "-"


def row(name: str, results: Sequence[Result]) -> str:
    right = share([r.final == r.label for r in results])
    false_passes = share([r.final == 1 for r in results if r.label == 0])
    missed = share([r.final != 1 for r in results if r.label == 1])
    return f"| {name} | {right} | {false_passes} | {missed} |"


def report(results: Sequence[Result], seconds: Sequence[float]) -> None:
    print("| Check | Right | Absent, but passed | Present, but not passed |\n|---|---|---|---|")
    for name in dict.fromkeys(result.criterion for result in results):
        print(row(f"`{name}`", [result for result in results if result.criterion == name]))
    print(row("All", results))
    opened = Counter(result.judged == result.label for result in results if result.final == "open")
    print(f"\nThe challenger opened {opened[False]} wrong scores and {opened[True]} right ones.")
    print(f"Checks with no answer: {sum(result.judged is None for result in results)}.")
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(f"Seconds per document: median {statistics.median(seconds):.1f}, longest {max(seconds):.1f}.")
    print(f"CPU seconds per document: mean {(usage.ru_utime + usage.ru_stime) / len(seconds):.1f}.")
    print(f"Peak memory: {usage.ru_maxrss * (1 if sys.platform == 'darwin' else 1024) / 1e9:.2f} GB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("--rubric", default="design-checklist", help="a built-in name or a path")
    parser.add_argument("--state", type=Path, help="keep model results here between runs, which voids the timings")
    parser.add_argument("--errors", action="store_true", help="list each check that was not right")
    arguments = parser.parse_args()
    rubric = Path(arguments.rubric).resolve() if Path(arguments.rubric).is_file() else arguments.rubric

    labels: dict[str, dict[str, int]] = {}
    with (arguments.folder / "labels.csv").open(encoding="utf-8", newline="") as sheet:
        for line in csv.DictReader(sheet):
            labels.setdefault(line["file"], {})[line["criterion"]] = int(line["label"])

    results, seconds = [], []
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(arguments.state or scratch):
        for file, expected in labels.items():
            start = time.perf_counter()
            record = jurat.review(arguments.folder / file, rubric=rubric, author="human")
            seconds.append(time.perf_counter() - start)
            results += results_of(file, record, expected)
            print(f"{file}: {seconds[-1]:.1f} s", file=sys.stderr)
    report(results, seconds)
    for result in results if arguments.errors else ():
        if result.final != result.label:
            print(f"{result.file} {result.criterion}: {result.final}, not {result.label}: {result.quote[:120]}")


if __name__ == "__main__":
    main()
