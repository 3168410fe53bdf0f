"""Damaged input gives a result or an `InputError`, and nothing else. Set FUZZ_ROUNDS for a longer search."""

import json
import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import jurat
from jurat.artifact.declarations import read_manifest
from jurat.artifact.read import read_artifact
from jurat.calibration import sheets
from jurat.common.config import load_config
from jurat.common.errors import InputError
from jurat.importing import import_rubric
from jurat.people.score_sheets import read_entries
from jurat.people.scoring import score
from jurat.record.formats import seal_of
from jurat.rubric.lint import lint_rubric
from jurat.rubric.load import load_rubric
from jurat.runs.fixtures.suite import run_fixtures
from tests.support import pdf, word
from tests.support.mutations import mutated
from tests.support.samples import DOCUMENT, REPO, RUBRIC
from tests.support.workbooks import workbook

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "30"))

SCORES = "item,criterion,rater,score,date,p_1\na,decision,Ann,3,2026-01-02,0.5\na,options,Ann,N/A,2026-01-03,\n"
TABLE = "ID,Criterion,Category,Weight,Poor (1),Good (3)\nC1,Is it clear?,Style,1.5,No,Yes\nC2,Risks?,Scope,25%,No,All\n"
CHECKLIST = """---\nversion: 1.2\n---\n# Notice\n\n## A. When\n\n| ID | Check | Pass if |
|---|---|---|\n| A1 | Date | Stated |
\n## Tasks\n\n- [ ] **B1** Names a contact (mode: presence)\n  - by email\n- [x] Is finished\n"""
MARKDOWN = (
    f"---\ntitle: A\nversion: 1.10\nauthor_model: [a, b]\n---\n{DOCUMENT}\n| A | B |\n|---|---|\n| 1 | ![a](a.png) |\n"
)
HTML = """<html><head><meta charset="utf-8"><title>A</title><meta name="author_model" content="a"></head><body>
<h1>B</h1>
<ol start="3"><li value="2">One <a href="http://a.example/b">link</a><sup>2</sup></li></ol><pre>x</pre><img src="a.png">
<table><tr><th colspan="2">A</th></tr>
<tr><td rowspan="2">1</td><td><img src="data:image/png;base64,aGk="></td></tr></table>"""
PROMPTFOO = (
    "tests:\n  - threshold: 0.5\n    assert:\n      - type: llm-rubric\n        value: Is polite\n        weight: 2\n"
)
AUTORUBRIC = "- name: a\n  weight: 10\n  requirement: Is polite\n- weight: -5\n  requirement: Is long\n"
FIXTURE = """rubric: rubric.yaml\nartifact: doc.md\ncontext: {text: Why}\nauthor: human\njudges: [compat/a]\nrepeats: 1
expect:\n  outcome: pass\n  overall: [3, 4]\n  scores: {options: {min: 2}}\n  must_not_raise: [decision]\n"""
CONFIG = 'rubric = "rubric.yaml"\noverlays = ["security"]\n[models."compat/a"]\ncontext = 9000\ntemperature = 0.5\n'
NUMBERED = '<numPr><ilvl w:val="0"/><numId w:val="1"/></numPr>'
WORD = word.build(
    word.para("Title", properties='<pStyle w:val="h"/>')
    + word.para("Item", '<r><footnoteReference w:id="1"/><sym w:char="F0B7"/></r>', NUMBERED)
    + f'<tbl><tr><tc><tcPr><gridSpan w:val="2"/></tcPr>{word.para("Cell")}</tc></tr></tbl>',
    styles='<style w:styleId="h"><name w:val="heading 1"/><pPr><outlineLvl w:val="0"/></pPr></style>',
    numbering='<abstractNum w:abstractNumId="0"><lvl w:ilvl="0"><start w:val="1"/><numFmt w:val="upperRoman"/>'
    '<lvlText w:val="%1."/></lvl></abstractNum><num w:numId="1"><abstractNumId w:val="0"/></num>',
    footnotes=f'<footnote w:id="1">{word.para("Note")}</footnote>',
)
PDF = pdf.build(pdf.line("Title", 740, 20) + pdf.line() + pdf.line(y=688) + pdf.DIAGRAM, pdf.line() + pdf.FIGURE)


def document(path):
    read_artifact([path])


def rubric(path):
    with suppress(InputError):
        lint_rubric(path)
    load_rubric(path)


def imported(path):
    import_rubric(path, "draft.yaml", force=True)


def sheet(path):
    for entry in sheets.latest(read_entries(path, "rater"), path):
        sheets.probabilities_of(entry, path)
        sheets.score_reader(sheets.parse_scale("0-4"))(entry.text)
    for verdict in score(path, rubric="rubric.yaml").values():
        verdict.model_dump_json()


def manifest(path):
    jurat.estimate_batch(str(path), rubric="rubric.yaml", judges=["compat/a"], base_url="http://127.0.0.1:9/v1")


def spec(path):
    jurat.plan(path, rubric="spec-gate", author="human", judges=["compat/a"], base_url="http://127.0.0.1:9/v1")


CASES = {
    "a.docx": (WORD, document),
    "a.pdf": (PDF, document),
    "a.html": (HTML, document),
    "a.md": (MARKDOWN, document),
    "a.yaml": (RUBRIC, document),
    "spec.md": ((REPO / "fixtures/spec-gate/order-export.md").read_bytes(), spec),
    "own.yaml": (RUBRIC, rubric),
    "checklist.md": (CHECKLIST, rubric),
    "table.csv": (TABLE, imported),
    "table.xlsx": (workbook(TABLE), imported),
    "promptfoo.yaml": (PROMPTFOO, imported),
    "autorubric.yaml": (AUTORUBRIC, imported),
    "scores.csv": (SCORES, sheet),
    "items.jsonl": (
        '{"id": 1, "group": "a", "author": "b", "text": "c"}\n',
        lambda path: list(sheets.read_items(path)),
    ),
    "sources.csv": ("file,tier\n*.md,T1\ndoc.md,T1\n", lambda path: read_manifest(path, read_artifact(["doc.md"]))),
    "manifest.csv": ("id,path,text,rubric,author\n1,doc.md,,rubric.yaml,human\n2,,Words,,human\n", manifest),
    "manifest.jsonl": (
        '{"id": 1, "path": ["doc.md"], "context": "Why", "author": "human", "risk": "high"}\n',
        manifest,
    ),
    "a.fixture.yaml": (FIXTURE, run_fixtures),
    "jurat.toml": (CONFIG, lambda path: load_config()),
}


def fuzz(path, clean, read):
    faults = {}
    for seed in range(-1, ROUNDS):
        path.write_bytes(clean if seed < 0 else mutated(random.Random(seed), clean, path.name))
        try:
            read(path)
        except InputError:
            assert seed >= 0, "the clean file must be read"
        except Exception as error:
            place = pytest.ExceptionInfo.from_exception(error).traceback.filter(lambda e: "jurat" in str(e.path))[-1]
            faults.setdefault(
                f"{Path(place.path).name}:{place.lineno + 1} {type(error)}", f"seed {seed}: {error}"[:120]
            )
    assert not faults, "\n".join(map(str, faults.items()))


@pytest.mark.parametrize("name", CASES)
def test_what_users_write(project, name):
    clean, read = CASES[name]
    fuzz(Path(name), clean if isinstance(clean, bytes) else clean.encode(), read)


def test_a_recording(project):
    shutil.copytree(REPO / "fixtures/checklist", "fixtures")
    path = Path("fixtures/invoicing.fixture.recording.json")
    fuzz(path, path.read_bytes(), lambda _: run_fixtures("fixtures/invoicing.fixture.yaml"))


@pytest.mark.parametrize("resealed", [False, True])
def test_a_record(review, cli, resealed):
    def read(path):
        if resealed:
            with suppress(ValueError):
                data = json.loads(path.read_bytes())
                path.write_text(json.dumps(data | {"seal": seal_of(data)}), encoding="utf-8")
        cli("validate", path)
        for form in ("md", "html", "earos", "sarif", "junit"):
            cli("report", path, "--format", form)

    path = review().saved.json
    fuzz(path, path.read_bytes(), read)


def test_a_shards_summary(options, cli):
    path = jurat.batch("doc.md", **options).saved
    fuzz(path, path.read_bytes(), lambda _: cli("merge", path, "--out", "merged"))
