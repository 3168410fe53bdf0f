"""Measures the CPU of each command and its Python call, at a usual size and at ten times that. See README.md here."""

import argparse
import asyncio
import json
import sys
from dataclasses import replace
from pathlib import Path

from cost import Bench, bench
from cost_workload import SINGLE
from speed_inputs import write_inputs

SEATS = "--author human --judge compat/a --base-url {url}"
PANEL = f"--rubric rubric.json {SEATS}"
SEAT_OPTIONS = "author='human', judges=['compat/a'], base_url='{url}'"
OPTIONS = f"rubric='rubric.json', {SEAT_OPTIONS}"
CASES = {
    "score": ("score people.csv --rubric rubric.json", "score('people.csv', rubric='rubric.json')"),
    "validate": ("validate {record}", "validate('{record}')"),
    "report": ("report {record} --format html", "html(jurat.load_record('{record}'))"),
    "test": ("test fixtures", "run_fixtures('fixtures')"),
    "batch": (f"batch short/documents {PANEL} --no-cache", f"batch('short/documents', {OPTIONS}, cache=False)"),
    "calibrate": (
        "calibrate --human people.csv --judges judges.csv --scale 0-4",
        "calibrate(human='people.csv', judges='judges.csv', scale='0-4')",
    ),
    "review": (f"review documents/000.md {PANEL} --no-cache", f"review('documents/000.md', {OPTIONS}, cache=False)"),
    "pdf": (f"review doc.pdf {PANEL} --dry-run", f"plan('doc.pdf', {OPTIONS})"),
    "word": (f"review doc.docx {PANEL} --dry-run", f"plan('doc.docx', {OPTIONS})"),
    "rows": (
        f"batch rows.jsonl --rubric faithfulness {SEATS} --no-cache --min-pass-rate 0.9",
        f"batch('rows.jsonl', rubric='faithfulness', {SEAT_OPTIONS}, cache=False, min_pass_rate=0.9)",
    ),
    "compare": ("compare {a} {b}", "load_batch('{a}').compare(jurat.load_batch('{b}'))"),
    "diff": (
        f"review --diff HEAD --rubric ../rubric.json {SEATS} --no-cache",
        f"review(diff='HEAD', rubric='../rubric.json', {SEAT_OPTIONS}, cache=False)",
    ),
    "conversation": (f"review chat.json {PANEL} --no-cache", f"review('chat.json', {OPTIONS}, cache=False)"),
    "precedents": (
        f"review short/documents/000.md {PANEL} --no-cache --precedents labelled.jsonl",
        f"review('short/documents/000.md', {OPTIONS}, cache=False, precedents='labelled.jsonl')",
    ),
    "embedded": (
        "review brief/documents --rubric design-checklist --author human --no-cache --report-only",
        "review('brief/documents', rubric='design-checklist', author='human', cache=False)",
    ),
}
# The first call pays for the imports, and the second is timed.
TWICE = "import jurat, time; jurat.{0}; at = time.process_time(); jurat.{0}; "
TWICE += "print(time.process_time() - at, file=open('cpu', 'w'))"


async def _saved(at: Bench, command: str, pattern: str) -> Path:
    """Run a command that a case needs to have been run, and find what it saved."""
    await at.run([sys.executable, "-m", "jurat", *command.format(url=f"{at.meter.url}/v1").split()])
    return next(at.folder.glob(pattern)).relative_to(at.folder)


async def _cpu(at: Bench, name: str, saved: dict[str, Path], models: Path | None) -> dict[str, float]:
    command, call = (text.format(url=f"{at.meter.url}/v1", **saved) for text in CASES[name])
    at = replace(at, folder=at.folder / "checkout") if name == "diff" else at
    python = ["env", f"JURAT_CACHE_DIR={models}", sys.executable] if models else [sys.executable]
    whole = await at.run([*python, "-m", "jurat", *command.split()])
    await at.run([*python, "-c", TWICE.format(call)])
    return {"command": whole["cpu_seconds"], "call": round(float((at.folder / "cpu").read_text(encoding="utf-8")), 2)}


async def measure(names: list[str], models: Path | None) -> None:
    for times in (1, 10):
        async with bench(replace(SINGLE, tokens=SINGLE.tokens * times), pace=0) as at:
            write_inputs(at.folder, times)
            saved = {"record": await _saved(at, f"review documents/000.md {PANEL} --out saved", "saved/*.json")}
            for side, rows in {"a": "rows", "b": "mended"}.items() if "compare" in names else ():
                command = f"batch {rows}.jsonl --rubric faithfulness {SEATS} --quick --out {side}"
                saved[side] = await _saved(at, command, f"{side}/batches/*.json")
            for name in names:
                print(json.dumps({"case": name, "times": times} | await _cpu(at, name, saved, models)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, help="measure just these cases")
    parser.add_argument("--models", type=Path, help="Jurat's cache folder, with the embedded models already in it")
    args = parser.parse_args()
    names = args.only or [name for name in CASES if args.models or name != "embedded"]
    asyncio.run(measure(names, args.models and args.models.absolute()))


if __name__ == "__main__":
    main()
