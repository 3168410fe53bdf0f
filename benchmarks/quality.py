"""Is Jurat right more often than one call, and does it say where the fault is? See benchmarks/README.md.

python benchmarks/quality.py report                            the figures, from the saved results
python benchmarks/quality.py run JUDGE SET... --base-url URL   ask the models, and save what each case came to
"""

import argparse
import asyncio
import csv
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from prompt_cache import PromptCache
from quality_cases import COLUMNS, DATA, ROW_SETS, SETS, SPLITS, Sample, samples, write_precedents
from quality_figures import Results, document_figures, place_figures, real_figures, verdict_figures
from quality_judges import JUDGES, judge

from jurat.common.base import Json
from jurat.common.errors import CallError
from jurat.engine.job import JobBuilder
from jurat.engine.runner import Runner
from jurat.record.labelled.rows import DatasetsUnderReview

# The only settings that differ from the defaults: many calls may wait at once, and for half an hour.
SETTINGS = "[endpoints.compat]\ntimeout = 1830\nconcurrency = 64\n"
REPORTED = (("faithbench",), ("ragtruth",), ("faithbench", "ragtruth"), ("airline",), ("planted",), ("unedited",))


async def run(name: str, set_name: str, split: str, shared: Path, base_url: str) -> list[Json]:
    """The results of the cases that every model answered."""
    options: Json = {"base_url": base_url}
    if kind := JUDGES[name].precedents:
        sheet = write_precedents(shared / "data" / set_name, split, kind, Path(set_name))
        options["precedents"] = [sheet, DatasetsUnderReview(columns=tuple(COLUMNS.get(set_name, {}).items()))]
    builder, prompts = JobBuilder(), PromptCache()
    async with Runner(cache=False) as runner:

        async def one(sample: Sample) -> Json | None:
            try:
                return await judge(sample, name, options, builder, runner, prompts)
            except CallError:
                return None

        results = await runner.each(samples(shared, set_name, split), one, at_once=16)
    return [result for result in results if result and result["outcome"] != "unverified"]


def load(folder: Path, name: str) -> Results:
    path = folder / f"{name}.jsonl"
    lines = map(json.loads, path.read_text("utf-8").splitlines()) if path.exists() else ()
    return {f"{line['set']} {line['id']}": line for line in lines}


def save(folder: Path, name: str, set_name: str, results: Sequence[Json]) -> None:
    kept = [line for line in load(folder, name).values() if line["set"] != set_name]
    ordered = sorted([*kept, *results], key=lambda line: (line["set"], line["id"]))
    folder.mkdir(parents=True, exist_ok=True)
    text = "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in ordered)
    (folder / f"{name}.jsonl").write_text(text, encoding="utf-8")


def figures(shared: Path, folder: Path, split: str) -> Iterator[tuple[str, dict[str, Json]]]:
    """For each group of sets, the figures of every judge that has a result for each of its cases."""
    saved = {name: load(folder, name) for name in JUDGES}
    for sets in REPORTED:
        if not any(line["set"] in sets for results in saved.values() for line in results.values()):
            continue
        cases = [sample for set_name in sets for sample in samples(shared, set_name, split)]
        whole = {
            name: {sample.id: results[f"{sample.set} {sample.id}"] for sample in cases}
            for name, results in saved.items()
            if all(f"{sample.set} {sample.id}" in results for sample in cases)
        }
        baselines = [results for name, results in whole.items() if JUDGES[name].plain and not JUDGES[name].brief]
        if sets[0] in ROW_SETS:
            table = {n: verdict_figures(cases, r, baselines) | place_figures(cases, r) for n, r in whole.items()}
        else:
            readings = _readings(folder) if sets == ("unedited",) else []
            table = {n: document_figures(cases, r) | real_figures(r, readings) for n, r in whole.items()}
        yield " and ".join(sets), table


def _readings(folder: Path) -> list[dict[str, str]]:
    path = folder / "real.csv"
    return list(csv.DictReader(path.read_text("utf-8").splitlines())) if path.exists() else []


def as_table(title: str, rows: dict[str, Json]) -> str:
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    lines = [[title, *columns], ["---"] * (len(columns) + 1)]
    lines += [[name, *(str(row.get(column, "")) for column in columns)] for name, row in rows.items()]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("verb", choices=("report", "run"))
    parser.add_argument("judge", nargs="?", choices=list(JUDGES))
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--split", choices=SPLITS, default="held-out")
    parser.add_argument("--shared", type=Path, default=DATA.parents[2] / "shared", help="holds data/ and documents/")
    parser.add_argument("--results", type=Path, default=DATA / "results")
    parser.add_argument("--base-url", help="a Chat Completions server that answers as relay-JUDGE-a and relay-JUDGE-b")
    args = parser.parse_args()
    shared, folder = args.shared.resolve(), args.results.resolve() / args.split
    if not (shared / "data").is_dir():
        sys.exit(f"{shared} has no data folder. Give the folder that holds the public sets with --shared.")
    if args.verb == "report":
        print("\n".join(as_table(title, rows) for title, rows in figures(shared, folder, args.split) if rows))
        return
    if not (args.judge and args.sets and args.base_url) or set(args.sets) - set(SETS):
        parser.error(f"run needs a judge, --base-url, and some of these sets: {', '.join(SETS)}")
    with TemporaryDirectory() as empty, chdir(empty):  # away from any other jurat.toml
        Path("jurat.toml").write_text(SETTINGS, encoding="utf-8")
        for set_name in args.sets:
            results = asyncio.run(run(args.judge, set_name, args.split, shared, args.base_url))
            save(folder, args.judge, set_name, results)
            print(f"{set_name}: {len(results)} of {len(samples(shared, set_name, args.split))} cases are answered")


if __name__ == "__main__":
    main()
