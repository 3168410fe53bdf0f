"""Writes a sample of each stored format with the product, for a version that has none yet.

PYTHONPATH=tests pytest tests/formats/make_samples.py
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from tests.support.replies import dispute, scored
from tests.support.samples import DOCUMENT, REPO, RUBRIC
from tests.support.stored import KEY, SAMPLES, pending_batch, pytestmark, vendors  # noqa: F401

CONFIG = """\
author = "human"
rubric = "rubric.yaml"
overlays = []
calibration = "none"

[panel]
judges = ["lab/a", "lab/b"]
extractor = "lab/a"
challenger = "lab/b"

[endpoints.lab]
base_url = "{url}"
api_key_env = "LAB_KEY"
concurrency = 2
timeout = 30

[models."lab/a"]
context = 32768
max_output = 4000
max_questions = 100
images = false
temperature = 0
effort = "low"
price = {{ input = 1, output = 5, cached_input = 0.1 }}
"""
FIXTURE = """\
format_version: 1
description: A clear decision.
rubric: rubric.yaml
artifact: doc.md
author: human
judges: [compat/a, compat/b]
expect:
  outcome: pass
  overall: {min: 3}
  scores: {decision: [3, 4]}
  must_not_raise: [rollback]
  human_review: false
"""


def test_write_the_samples(cli, models, vendors, httpx2_mock, monkeypatch):  # noqa: F811
    assert not SAMPLES.exists(), "a sample is never written again"
    httpx2_mock.route(url__startswith=models.url).pass_through()

    def run(line, *more, codes=(0,)):
        result = cli(*line.split(), *more)
        assert result.exit_code in codes, result.output
        return result.stdout

    def write(name, text):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")

    monkeypatch.setenv("LAB_KEY", "test-key")
    monkeypatch.setenv("JURAT_TRUST_CONFIG", "1")
    write("jurat.toml", CONFIG.format(url=models.url))
    write("rubric.yaml", f"format_version: 1\n{RUBRIC}")
    write(
        "table.csv", "Criterion,Weight,Poor (0),Good (1)\nNames an owner,2,No one,A person\nHas a date,1,None,A day\n"
    )
    run("rubric import table.csv --out draft.yaml")
    run("rubric import table.csv --out approved.yaml --pass-at 1")
    run("rubric approve approved.yaml --by Ada")
    run("rubric new checklist.md")
    write("doc.fixture.yaml", FIXTURE)
    run("test doc.fixture.yaml --record --save-baseline baseline.json --base-url", models.url)
    run("batch doc.md")
    run("lock doc.md --rubric rubric.yaml")
    run("label doc.md decision=4 options=3 rollback=N/A --by Ada")

    # The judges score each plan by its number, and people give one less.
    for number in range(30):
        write(f"plans/{number}.md", f"{DOCUMENT}\nThis is plan {number}, of the grade {number % 4 + 1}.\n")
    plain = models.script
    models.when("judge", lambda asked: asked.answer(lambda _: scored(grade(asked), [[1, 1]])))
    run("batch plans --no-cache --out scratch", codes=(1,))
    rows = (f"plans/{n}.md,Ada,{n % 4},{n % 4},{n % 4}\n" for n in range(30))
    write("people.csv", "item,rater,decision,options,rollback\n" + "".join(rows))
    run("calibrate --human people.csv --judges scratch --save calibration.json --report scratch/page.html")
    models.script = plain
    write("calibrated.md", f"{DOCUMENT}\nThe move takes one night, and Zoë runs it.\n")
    run("review calibrated.md --calibration calibration.json", codes=(0, 4))

    shutil.copy(REPO / "fixtures/spec-gate/password-reset.md", "spec.md")
    run("review spec.md --rubric spec-gate --judge lab/a --no-cache", codes=(0, 1, 4))

    monkeypatch.setenv("JURAT_SIGNING_KEY", KEY)
    write("decided.md", f"{DOCUMENT}\nWe have not tried the way back.\n")
    disputes = {"decision": [], "options": [dispute(3, [[2, 2]])], "rollback": [dispute(1, [[4, 4]])]}
    models.when("challenger", lambda asked: asked.answer(disputes.get))
    run("review decided.md", codes=(4,))
    run("settle decided.md rollback 3 --by Ada --reason", "The replica is there.", codes=(0, 4))
    run("override decided.md options 4 --by Bo --reason", "One is enough.", codes=(0, 4))
    (record,) = Path(".jurat/reviews").glob("decided.*.json")
    run("sign-off decided.md --by Ada --seen", record.read_text("utf-8").partition('"seal": "')[2][:12])
    monkeypatch.delenv("JURAT_SIGNING_KEY")

    write("pending.md", f"{DOCUMENT}\nThis one waits for a job.\n")
    vendors.running = True
    assert pending_batch().pending_jobs
    with closing(sqlite3.connect(".jurat/calls.sqlite")) as store:
        write("calls.sql", "\n".join(store.iterdump()) + "\n")

    write("jurat.toml", CONFIG.format(url="http://127.0.0.1:8000/v1"))
    for folder in ("plans", "scratch", "pending"):
        shutil.rmtree(folder, ignore_errors=True)
    for spare in ("people.csv", "table.csv"):
        Path(spare).unlink()
    for spare in Path(".jurat/reviews").glob("spec.*"):  # the largest record is kept once
        if spare.suffix != ".json":
            spare.unlink()
    shutil.rmtree(next(Path(".jurat/reviews/history").glob("spec.*")))
    Path(".jurat").rename("state")  # which git would ignore
    shutil.copytree(".", SAMPLES, ignore=shutil.ignore_patterns("*.lock", "*.sqlite*", "*.html", ".gitignore"))


def grade(asked):
    return int(asked.text.partition("of the grade ")[2][0])
