"""Measures the CPU of each command and its Python call, at a usual size and at ten times that. See docs/cost.md."""

import argparse
import asyncio
import io
import json
import random
import shutil
import sys
import zipfile
from dataclasses import replace
from pathlib import Path
from textwrap import wrap

from cost import Bench, bench
from cost_workload import SINGLE, TOPICS, W2

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
PANEL = "--rubric rubric.json --author human --judge compat/a --base-url {url}"
OPTIONS = "rubric='rubric.json', author='human', judges=['compat/a'], base_url='{url}'"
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
    "embedded": (
        "review brief/documents --rubric design-checklist --author human --no-cache --report-only",
        "review('brief/documents', rubric='design-checklist', author='human', cache=False)",
    ),
}
# The first call pays for the imports, and the second is timed.
TWICE = "import jurat, time; jurat.{0}; at = time.process_time(); jurat.{0}; "
TWICE += "print(time.process_time() - at, file=open('cpu', 'w'))"


def write_inputs(folder: Path, times: int) -> None:
    """Beside the rubric and the one document: two sheets, the fixtures, short documents, a PDF and a Word file."""
    chance = random.Random(0)
    truth = {(item, topic): chance.gauss(2.5, 1) for item in range(100 * times) for topic in TOPICS[: SINGLE.criteria]}
    for name, raters in {"people": ("ada", "bo"), "judges": ("a", "b")}.items():
        rows = (
            f"{item},{topic},{rater},{min(max(round(chance.gauss(level, 0.6)), 0), 4)}\n"
            for (item, topic), level in truth.items()
            for rater in raters
        )
        (folder / f"{name}.csv").write_text("item,criterion,rater,score\n" + "".join(rows), encoding="utf-8")
    for copy in range(times):
        shutil.copytree(FIXTURES, folder / "fixtures" / str(copy))
    replace(W2, documents=50 * times).write(folder / "short")
    replace(SINGLE, tokens=500 * times).write(folder / "brief")
    paragraphs = (folder / "documents/000.md").read_text(encoding="utf-8").split("\n\n")
    (folder / "doc.pdf").write_bytes(_pdf(paragraphs))
    (folder / "doc.docx").write_bytes(_word(paragraphs))


def _pdf(paragraphs: list[str]) -> bytes:
    lines = [line for paragraph in paragraphs for line in (*wrap(paragraph, 90), "")]
    pages = [" ".join(f"({line})'" for line in lines[at : at + 50]) for at in range(0, len(lines), 50)]
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    shared = "/MediaBox [0 0 612 792] /Resources <</Font <</F <</Subtype /Type1 /BaseFont /Helvetica>>>>>>"
    objects = ["<</Type /Catalog /Pages 2 0 R>>", f"<</Type /Pages /Kids [{kids}] /Count {len(pages)} {shared}>>"]
    for page in (f"BT /F 10 Tf 12 TL 72 720 Td {page} ET" for page in pages):
        objects.append(f"<</Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(page)}>> stream\n{page}\nendstream")
    text, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    return f"{text}{table}trailer <</Size {len(objects) + 1} /Root 1 0 R>>\nstartxref\n{len(text)}\n%%EOF".encode()


def _word(paragraphs: list[str]) -> bytes:
    office = "http://schemas.openxmlformats.org"
    link = f'<Relationship Id="a" Type="{office}/officeDocument/2006/relationships/officeDocument" Target="main.xml"/>'
    body = "".join(f"<p><r><t>{paragraph}</t></r></p>" for paragraph in paragraphs)
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        archive.writestr(
            "main.xml", f'<document xmlns="{office}/wordprocessingml/2006/main"><body>{body}</body></document>'
        )
    return data.getvalue()


async def _cpu(at: Bench, name: str, models: Path | None) -> dict[str, float]:
    record = next(at.folder.glob("saved/*.json")).relative_to(at.folder)
    command, call = (text.format(url=f"{at.meter.url}/v1", record=record) for text in CASES[name])
    python = ["env", f"JURAT_CACHE_DIR={models}", sys.executable] if models else [sys.executable]
    whole = await at.run([*python, "-m", "jurat", *command.split()])
    await at.run([*python, "-c", TWICE.format(call)])
    return {"command": whole["cpu_seconds"], "call": round(float((at.folder / "cpu").read_text(encoding="utf-8")), 2)}


async def measure(names: list[str], models: Path | None) -> None:
    for times in (1, 10):
        async with bench(replace(SINGLE, tokens=SINGLE.tokens * times), pace=0) as at:
            write_inputs(at.folder, times)
            panel = PANEL.format(url=f"{at.meter.url}/v1").split()
            await at.run([sys.executable, "-m", "jurat", "review", "documents/000.md", *panel, "--out", "saved"])
            for name in names:
                print(json.dumps({"case": name, "times": times} | await _cpu(at, name, models)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, help="measure just these cases")
    parser.add_argument("--models", type=Path, help="Jurat's cache folder, with the embedded models already in it")
    args = parser.parse_args()
    names = args.only or [name for name in CASES if args.models or name != "embedded"]
    asyncio.run(measure(names, args.models and args.models.absolute()))


if __name__ == "__main__":
    main()
