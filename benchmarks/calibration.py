"""The figures on calibration in README.md. DATA holds hanna, basse, devai and llm-rubric, as that page describes.

python benchmarks/calibration.py DATA [references] [fit] [few] [resplits] [time]
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from jurat.calibration.agreement import Bootstrap, agreement, alpha, levels_of
from jurat.calibration.automation import LabelSample, automate, pass_rate
from jurat.calibration.data import Array, CalibrationData, Scores, mean_of
from jurat.calibration.loading import load_data
from jurat.calibration.selection import folds, learn, rmse
from jurat.calibration.sheets import parse_scale
from jurat.people.score_sheets import read_entries

SCALES = {"hanna": "1-5", "basse": "1-5", "llm-rubric": "1-4", "devai": "0-1"}
BEST = {"hanna": "OrcaPlatypus/p2", "basse": "gpt-4o"}
PUBLISHED_ALPHAS = {"es": (0.2938, 0.1870, 0.3381, 0.2036, 0.3933), "eu": (0.6557, 0.4443, 0.6953, 0.6258, 0.7197)}
RESPLITS = 200


def load(data: Path, name: str, pass_at: float | None = None) -> CalibrationData:
    files = [data / name / file for file in ("human.csv", "judges.csv", "items.jsonl")]
    scale = parse_scale(SCALES[name])
    return load_data(files[0], [files[1]], scale=scale, items=files[2], pass_at=pass_at, keep_off_scale=True)


def reference_gaps(data: Path, name: str) -> Iterator[float]:
    """Ours less each reference value in the set's README."""
    study, readme = load(data, name), (data / name / "README.md").read_text(encoding="utf-8")
    scores, levels = study.scores, levels_of(parse_scale(SCALES[name]))
    bootstrap = Bootstrap(np.zeros(len(study.items)), 0.95)
    table = re.findall(r"^\| ([^|]+) \|((?: -?[\d.]+ \|)+)$", readme.partition("## Reference values")[2], re.MULTILINE)
    stated = {label: [float(cell) for cell in cells.split("|")[:-1]] for label, cells in table}
    if name == "devai":
        a = agreement(scores.panel, scores.people, bootstrap, levels, 0.5, 1)
        rates = np.nanstd(scores.people), mean_of(scores.people), mean_of(scores.panel)
        found = np.array([a.exact, a.qwk, a.macro_f1, a.rmse, a.spearman, *rates], float)
        yield from found - np.ravel(list(stated.values()))
        return
    for c, criterion in enumerate(scores.criteria):
        people, scorers = scores.people[:, c], [mean_of(study.recorded[:, c], 1)]
        if name in BEST:
            scorers.insert(0, study.recorded[:, c, scores.judges.index(BEST[name])])
        paired = people[scores.paired[:, c]]
        ours = [len(paired), alpha(study.ratings[criterion]), paired.std()]
        for a in (agreement(given, people, bootstrap, levels, 3, 1) for given in scorers):
            ours += [a.rmse, a.spearman, a.qwk]
        yield from np.array(ours, float) - stated[criterion]


def published_gaps(data: Path) -> Iterator[float]:
    items = [json.loads(line) for line in (data / "basse/items.jsonl").read_bytes().splitlines()]
    ratings: dict[tuple[str, str], list[float]] = {}
    for entry in read_entries(data / "basse/human.csv", "rater"):
        ratings.setdefault((entry.item, entry.criterion), []).append(float(entry.text))
    for language, values in PUBLISHED_ALPHAS.items():
        chosen = [item["id"] for item in items if (item["language"], item["round"]) == (language, 2)]
        for name, value in zip(("coherence", "consistency", "fluency", "relevance", "5w1h"), values, strict=True):
            yield (alpha([ratings[item, name] for item in chosen]) or 0) - value


def references(data: Path) -> None:
    for name, gaps in [*((n, reference_gaps(data, n)) for n in SCALES), ("BASSE's alphas", published_gaps(data))]:
        found = np.abs(list(gaps))
        print(f"{name}: {len(found)} values, the furthest off by {found.max():.5f}")


def ridge(train: Scores, test: Scores) -> Array:
    """The baseline: each criterion on all judges' scores for all criteria, with its penalty by leave-one-out."""
    usual = np.nan_to_num(mean_of(train.judged, 0))
    x, new = (np.nan_to_num(s.judged - usual).reshape(len(s.groups), -1) for s in (train, test))
    predicted = np.full_like(test.people, np.nan)
    for c, known in enumerate(train.paired.T):
        y, centre = train.people[known, c], x[known].mean(0)
        u, s, v = np.linalg.svd(x[known] - centre, full_matrices=False)
        penalties = np.logspace(-1, 4, 21)
        shrink, rotated = s**2 / (s**2 + penalties[:, None]), u.T @ (y - y.mean())
        left_out = (y - y.mean() - (shrink * rotated) @ u.T) / (1 - 1 / len(y) - shrink @ (u**2).T)
        penalty = penalties[(left_out**2).mean(1).argmin()]
        predicted[:, c] = y.mean() + (new - centre) @ v.T @ (s / (s**2 + penalty) * rotated)
    return np.asarray(np.clip(predicted, train.each("min"), train.each("max")))


def fit(data: Path) -> None:
    for name in SCALES:
        scores = load(data, name).scores
        scores = scores.take(scores.labelled)
        result, baseline = learn(scores).result, np.full_like(scores.people, np.nan)
        for held in folds(scores.groups) if name != "devai" else ():  # its criteria differ from task to task
            baseline[held] = ridge(scores.take(~held), scores.take(held))
        print(
            f"{name}: panel {result.panel_rmse:.3f}, constant {result.constant_rmse:.3f}, "
            f"ridge {rmse(baseline, scores):.3f}, fit {result.rmse:.3f} ({result.method})"
        )


def few(data: Path, draws: int = 50) -> None:
    """Thirty items from two thirds of the groups are labelled, and the other groups are the test."""
    for name in BEST:
        scores, random, errors = load(data, name).scores, np.random.default_rng(0), []
        for _ in range(draws):
            held = random.permutation(scores.groups.max() + 1)[scores.groups] % 3 == 0
            train, test = scores.take(random.choice(np.flatnonzero(~held), 30, replace=False)), scores.take(held)
            errors.append([rmse(p, test) for p in (test.panel, ridge(train, test), learn(train).fit.predict(test))])
        panel, baseline, ours = np.array(errors).T
        print(
            f"{name}, 30 labelled: panel {panel.mean():.3f}, ridge {baseline.mean():.3f}, fit {ours.mean():.3f}; "
            f"better than ridge in {(ours < baseline).sum()} of {draws} draws"
        )


def resplits(data: Path) -> None:
    """Half the groups are labelled and the rest test the threshold. The interval must hold the whole set's rate."""
    for name, mark, tolerated in (("hanna", 2.5, 0.1), ("hanna", 2.5, 0.2), ("basse", 3.5, 0.1), ("basse", 4, 0.3)):
        study, random, rows = load(data, name, mark), np.random.default_rng(0), []
        scores, passes = study.scores, study.panel_pass == 1
        for _ in range(RESPLITS):
            held = random.permutation(scores.groups.max() + 1)[scores.groups] % 2 == 0
            result, _, signal = automate(_hiding(study, held, tolerated), passes)
            stands = passes & (signal > (1 if result.threshold is None else result.threshold))
            over = [(study.people_pass[s] == 0).sum() > tolerated * s.sum() for s in (stands & held, stands)]
            rows.append([result.threshold is not None, *over, stands[held].mean()])
        found, broken, in_all, share = np.sum(rows, 0)
        print(
            f"{name}, pass at {mark}, tolerating {tolerated:.0%}: the panel's false passes are "
            f"{1 - study.people_pass[passes].mean():.1%}; a threshold in {found:.0f} of {RESPLITS}, exceeded in "
            f"{broken:.0f} held-out halves and on the whole set in {in_all:.0f}; {share / RESPLITS:.0%} automated"
        )
    for name, mark in (("hanna", 2.5), ("basse", 4)):
        study, random = load(data, name, mark), np.random.default_rng(0)
        groups, truth = study.scores.groups, study.people_pass.mean()
        for how in ("60 items", "10 groups"):
            rows = []
            for _ in range(RESPLITS):
                order = random.permutation(len(groups) if how == "60 items" else groups.max() + 1)
                held = order >= 60 if how == "60 items" else order[groups] >= 10
                rate = pass_rate(_hiding(study, held, 0.1), study.panel_pass)
                (low, high), (least, most) = rate.interval or (np.nan, np.nan), rate.labels_only or (np.nan, np.nan)
                rows.append([low <= truth <= high, high - low, most - least])
            held_in, width, plain = np.nanmean(rows, 0)
            print(
                f"{name}, pass at {mark}, {how} labelled: holds {truth:.3f} in {held_in * RESPLITS:.0f} of {RESPLITS}; "
                f"width {width:.3f}, and {plain:.3f} from the labels alone"
            )


def _hiding(study: CalibrationData, held: Array, tolerated: float) -> LabelSample:
    scores = replace(study.scores, people=np.where(held[:, None], np.nan, study.scores.people))
    return LabelSample(scores, np.where(held, np.nan, study.people_pass), tolerated, 0.95)


def timing(data: Path) -> None:
    hanna = data.resolve() / "hanna"
    inputs = [f"--{name.partition('.')[0]}={hanna / name}" for name in ("human.csv", "judges.csv", "items.jsonl")]
    with TemporaryDirectory() as folder:
        for arguments in ([*inputs, "--scale=1-5", "--save=fit.json"], ["--apply=fit.json", inputs[1]]):
            start, command = time.perf_counter(), [sys.executable, "-m", "jurat", "calibrate", *arguments]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            print(f"HANNA, {arguments[0].partition('=')[0]}: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {"references": references, "fit": fit, "few": few, "resplits": resplits, "time": timing}
    for part in sys.argv[2:] or parts:
        parts[part](Path(sys.argv[1]))
