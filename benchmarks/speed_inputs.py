"""The files that `speed.py` times Jurat on. All are generated from seeds."""

import io
import json
import random
import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path
from textwrap import wrap

from cost_workload import FAULT, ROWS, SINGLE, TOPICS, W2

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"


def write_inputs(folder: Path, times: int) -> None:
    """All that the cases read, beside the rubric and the one document."""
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
    _write_rows(folder, times)
    (folder / "chat.json").write_text(json.dumps(_conversation(paragraphs)), encoding="utf-8")
    _write_change(folder / "checkout", paragraphs[: 30 * times])


def _write_rows(folder: Path, times: int) -> None:
    """A data set, the same with every fourth answer mended, and ten times as many rows with people's verdicts."""
    rows = replace(ROWS, documents=1_100 * times).write(folder).joinpath("rows.jsonl").read_text("utf-8").splitlines()
    rows, labelled = rows[: 100 * times], rows[100 * times :]
    files = {
        "rows": rows,
        "mended": [row.replace(FAULT, "soon") if number % 4 == 1 else row for number, row in enumerate(rows)],
        "labelled": [json.dumps(json.loads(row) | {"verdict": "fail" if FAULT in row else "pass"}) for row in labelled],
    }
    for name, lines in files.items():
        (folder / f"{name}.jsonl").write_text("\n".join(lines) + "\n", encoding="utf-8")


def _conversation(paragraphs: list[str]) -> list[object]:
    """A request, a tool call, its result and an answer, over and over."""
    turns: list[object] = []
    for number in range(0, len(paragraphs) - 2, 3):
        asked, result, said = paragraphs[number : number + 3]
        call = {"id": f"call-{number}", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
        turns += [{"role": "user", "content": asked}, {"role": "assistant", "tool_calls": [call]}]
        turns += [{"role": "tool", "tool_call_id": call["id"], "content": result}]
        turns += [{"role": "assistant", "content": said}]
    return turns


def _write_change(checkout: Path, paragraphs: list[str]) -> None:
    """A git checkout with ten paragraphs in each file, of which two have changed since the commit."""
    checkout.mkdir()
    files = {checkout / f"part-{at}.txt": paragraphs[at : at + 10] for at in range(0, len(paragraphs), 10)}
    for path, parts in files.items():
        path.write_text("\n\n".join(parts), encoding="utf-8")
    git = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *words], cwd=checkout, check=True, capture_output=True)
    for path, parts in files.items():
        path.write_text("\n\n".join(part if at % 5 else part.upper() for at, part in enumerate(parts)), "utf-8")
    (checkout / "new.txt").write_text(f"Mirrors copy it {FAULT}.\n", encoding="utf-8")  # for the judge to cite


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
