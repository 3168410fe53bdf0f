"""The queue, decisions and labels, as functions and commands."""

import csv
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jurat
from jurat.common.config import REVIEWS
from jurat.people.decisions import RecordChanged, override, settle, sign_off
from jurat.people.labels import LABELS, label, to_label
from jurat.people.queue import queue
from jurat.record.formats import seal_of
from jurat.record.labelled.label_sheet import inert
from tests.support.fakes import Raw
from tests.support.replies import scored
from tests.support.samples import DOCUMENT, REPO

ADA = {"by": "Ada", "reason": "I read it."}
ALL = {"decision": 4, "options": 3, "rollback": 2}


def gives(models, model=None, **scores):
    models.when("judge", lambda a: a.answer(lambda name: scored(scores.get(name, 4), a.find()[:1])), model=model)


def seal(review):
    return json.loads(review.saved.json.read_text(encoding="utf-8"))["seal"]


def rows():
    return list(csv.DictReader(LABELS.read_text(encoding="utf-8").splitlines()))


@pytest.fixture
def diverged(review, models):
    gives(models, "b", decision=1)
    return review()


def test_settling_keeps_the_answers_and_the_history_and_validates(diverged, cli):
    assert cli("queue").exit_code == 4 and "decision is open between 1 and 4" in cli("queue").stdout
    result = cli("settle", diverged.id.lower(), "Decision", "3,0", "--by", " Ada ", "--reason", "Clear enough.")
    assert result.exit_code == 0 and "accept" in result.stdout
    settled = jurat.load_record(diverged.saved.json)
    (made,) = settled.findings.decisions
    assert (made.by, made.score, made.reason) == ("Ada", 3, "Clear enough.") and made.date >= settled.stamp.date
    assert (settled.id, settled.findings.seats) == (diverged.id, diverged.findings.seats)
    assert jurat.validate(diverged.saved.json).valid and jurat.validate(diverged.saved.yaml).valid
    assert {jurat.load_record(p).status for p in REVIEWS.glob("history/*/*.json")} == {"DIVERGED", "accept"}
    assert "Clear enough." in diverged.saved.report.read_text() and cli("queue").exit_code == 0


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("settle", "doc.md", "options", "3"), "is not open"),
        (("override", "doc.md", "options", "-1"), "on its scale"),
        (("override", "doc.md", "optons", "1"), "Did you mean options"),
        (("override", "rubric.yaml", "options", "1"), "not a record"),
        (("sign-off", "doc.md", "--seen", "x"), "8 or more characters"),
    ],
)
def test_bad_decisions_change_nothing(diverged, cli, args, message):
    before = seal(diverged)
    result = cli(*args, "--by", "Ada", "--reason", "Why not.")
    assert (result.exit_code, seal(diverged)) == (2, before) and message in result.stderr


def test_a_sign_off_names_what_was_seen(review, cli):
    waiting = review(risk="high")
    refused = cli("sign-off", "doc.md", "--by", "Ada")
    seen = json.loads(cli("queue", "--json").stdout)["reviews"][0]["seen"]
    assert refused.exit_code == 2 and f"--seen {seen}" in refused.stderr
    override(waiting.saved.json, "options", 3, by="Bo", reason="Only one.")
    assert "Bo has scored options" in cli("sign-off", "doc.md", "--by", "Ada", "--seen", seen).stderr
    signed = cli("sign-off", waiting.saved.report, "--by", "Ada", "--seen", seal(waiting), "--json")
    assert (signed.exit_code, json.loads(signed.stdout)["human_review"]["required"]) == (0, False)


def test_a_newer_review_is_signed_off_unseen_only_if_it_is_the_same(review, models):
    seen = seal(review(risk="high"))
    review(risk="high")
    assert sign_off("doc.md", by="Ada", seen=seen).exit_code == 0
    gives(models, options=3)
    review(risk="high", cache=False)
    with pytest.raises(RecordChanged, match="not what you saw"):
        sign_off("doc.md", by="Ada", seen=seen)


@pytest.mark.parametrize("file", ["doc.md", "rubric.yaml"])
def test_a_stale_record_takes_no_decision(review, file):
    waiting = review(risk="high")
    Path(file).write_text(Path(file).read_text().replace("clear", "plain").replace("16", "17"))
    assert queue().reviews[0].stale
    with pytest.raises(jurat.InputError, match="is stale"):
        sign_off("doc.md", by="Ada", seen=seal(waiting))


def test_a_bad_record_is_never_sealed_anew(diverged):
    data = json.loads(diverged.saved.json.read_text())
    data["criteria"][0]["evidence"][0]["text"] = "Invented."
    for altered in (data, data | {"seal": seal_of(data)}):
        diverged.saved.json.write_text(json.dumps(altered))
        with pytest.raises(jurat.InputError, match="altered"):
            settle("doc.md", "decision", 4, **ADA)


def test_signatures_are_neither_gained_nor_lost(review, monkeypatch):
    sign_off("doc.md", by="Anyone", seen=seal(review(risk="high")))
    monkeypatch.setenv("JURAT_SIGNING_KEY", "a key for this test")
    with pytest.raises(jurat.InputError, match="not signed"):
        override("doc.md", "options", 3, **ADA)
    again = review(risk="high")
    assert again.exit_code == 4 and "were not kept" in again.summary.caveats[0]
    assert jurat.validate(override("doc.md", "options", 3, **ADA).saved.json).valid
    monkeypatch.delenv("JURAT_SIGNING_KEY")
    with pytest.raises(jurat.InputError, match="would lose its signature"):
        override("doc.md", "options", 2, **ADA)


def test_people_at_once_lose_nothing(diverged):
    seen = seal(diverged)
    command = [sys.executable, "-m", "jurat", "override", "doc.md", "--reason", "So.", "--seen", seen]
    others = [subprocess.Popen([*command, name, "3", "--by", name]) for name in ("options", "rollback")]

    def attempt(score):
        try:
            return settle("doc.md", "decision", score, seen=seen, **ADA) and score
        except RecordChanged:
            return None

    with ThreadPoolExecutor() as pool:
        (winner,) = filter(None, pool.map(attempt, (2, 3, 4)))
    assert {other.wait() for other in others} <= {0, 4}
    made = jurat.load_record(diverged.saved.json).findings.decisions
    assert sorted((d.criterion, d.score) for d in made) == [("decision", winner), ("options", 3), ("rollback", 3)]


def test_decisions_survive_a_rerun_and_an_outage(diverged, review, models):
    made = settle("doc.md", "decision", 4, **ADA).findings.decisions
    again = review()
    assert (again.exit_code, again.findings.decisions) == (0, made) and again.id != diverged.id
    models.when("judge", Raw(status=400))
    assert review(cache=False).findings.decisions == ()
    assert review().findings.decisions == made and jurat.validate(again.saved.json).valid


@pytest.mark.parametrize("change", ["text", "context", "answers", "risk", "cache"])
def test_decisions_never_carry_over_to_anything_else(review, models, edit_rubric, change):
    edit_rubric(cache="never" if change == "cache" else "allow")
    gives(models, "b", decision=1)
    Path("task.md").write_text("Choose a database.")
    review(context="task.md")
    settle("doc.md", "decision", 4, **ADA)
    if change == "text":
        Path("doc.md").write_text(DOCUMENT + "\nMore.\n")
    if change == "answers":
        gives(models, "b", decision=1, options=3)
    if change == "context":
        Path("task.md").write_text("Choose a queue.")
    again = review(context="task.md", **{"risk": "high"} if change == "risk" else {"cache": False})
    assert (again.status, again.findings.decisions) == ("DIVERGED", ())
    assert "What Ada decided on EVAL-SMALL-0001 (accept) does not apply" in again.summary.caveats[-1]


@pytest.mark.parametrize(("scores", "rounds"), [((1, 4), []), ((4, 1), ["reject"]), ((4, 1, 3, 0), ["reject"])])
def test_a_round_counts_once_as_people_left_it(review, edit_rubric, scores, rounds):
    edit_rubric(max_rounds=3)
    review()
    for score in scores:
        override("doc.md", "decision", score, **ADA)
    Path("doc.md").write_text(DOCUMENT + "\nMore.\n")
    assert [earlier.status for earlier in review().findings.earlier_rounds] == rounds


def test_the_queue_puts_the_most_consequential_first(review, models, edit_rubric):
    edit_rubric(rollback={"veto": {"at": 1}})
    cases = {"clean": {}, "open": {"options": 2}, "diverged": {"decision": 1}, "veto": {"rollback": 1}, "risky": {}}
    for name, scores in cases.items():
        Path(f"{name}.md").write_text(DOCUMENT + name)
        gives(models, "b", **scores)
        saved = review(f"{name}.md", risk="high" if name == "risky" else None).saved.json
    saved.write_text(json.dumps(json.loads(saved.read_text()), sort_keys=True))
    (REVIEWS / "cut.json").write_text(saved.read_text()[:900])
    (REVIEWS / "other.json").write_text("[1, 2]")
    found = queue()
    assert [each.subject for each in found.reviews] == ["risky.md", "veto.md", "diverged.md", "open.md"]
    assert (found.records, found.waiting, len(found.problems)) == (5, 4, 1)
    assert [each.subject for each in queue(everything=True, offset=4).reviews] == ["clean.md"]
    assert [each.subject for each in queue(search="VETO").reviews] == ["veto.md"]


def test_labels_reach_calibration_under_the_right_artifact(review, models, cli):
    names = {"a/doc.md": 4, "b/doc.md": 2, "=SUM(A1).md": 3, "x;@y.md": 1}
    for name, score in names.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("---\nid: same\n---\n" * ("/" in name) + DOCUMENT + name)
        gives(models, **dict.fromkeys(ALL, score))
        review(name)
        result = cli("label", name, *(f"{criterion}={score}" for criterion in ALL), "--by", "@ada", "--json")
        assert all(each["agrees"] for each in json.loads(result.stdout))
    assert not any(cell.startswith(tuple("=+-@")) or ";@" in cell for row in rows() for cell in row.values())
    measured = json.loads(cli("calibrate", "--human", LABELS, "--judges", REVIEWS, "--json").stdout)["criteria"]
    assert (measured["options"]["n"], measured["options"]["judges"]["compat/a"]["rmse"]) == (4, 0)


def test_a_label_is_for_one_version_of_the_text(review):
    review()
    label("doc.md", ALL, by="Ada")
    with pytest.raises(jurat.InputError, match="already labelled"):
        label("doc.md", {"options": 4}, by="ada")
    review()
    assert [len(each) for each in (*to_label("Ada", REVIEWS, LABELS), *to_label("Bo", REVIEWS, LABELS))] == [0, 1, 1, 0]
    Path("doc.md").write_text(DOCUMENT + "\nMore.\n")
    review()
    assert len(to_label("Ada", REVIEWS, LABELS)[0]) == 1
    label("doc.md", {"options": "n/a"}, by="Ada")
    assert len({row["text_hash"] for row in rows()}) == 2 and rows()[-1]["score"] == "N/A"


def test_a_label_is_dated_so_that_calibration_takes_the_correction(review, cli):
    review()
    label("doc.md", ALL, by="Ada")
    label("doc.md", {"options": 4}, by="Ada", replace=True)
    assert all(datetime.fromisoformat(row["date"]).tzinfo == UTC for row in rows())
    measured = json.loads(cli("calibrate", "--human", LABELS, "--judges", REVIEWS, "--json").stdout)["criteria"]
    assert [measured[name]["judges"]["compat/a"]["rmse"] for name in ("options", "rollback")] == [0, 2]


def test_everyone_is_offered_one_random_order_whatever_the_verdicts(review, models):
    def offered(rater):
        return [head.uri for head in to_label(rater, REVIEWS, LABELS)[0]]

    names, orders = [f"{number}.md" for number in range(6)], []
    for scores in ((4, 4, 4, 1, 1, 1), (1, 4, 1, 4, 1, 4)):
        for name, score in zip(names, scores, strict=True):
            Path(name).write_text(DOCUMENT + name)
            gives(models, decision=score)
            review(name, cache=False)
        orders.append(offered("Ada"))
    assert orders[0] == orders[1] != names and sorted(orders[0]) == names
    label(orders[0][0], ALL, by="Ada")
    assert (offered("Ada"), offered("Bo")) == (orders[0][1:], orders[0])


def test_a_review_that_code_counts_is_not_offered_for_labelling(review):
    review(REPO / "fixtures/spec-gate/password-reset.md", rubric="spec-gate")
    review()
    assert [head.uri for head in to_label("Ada", REVIEWS, LABELS)[0]] == ["doc.md"]


def test_what_anyone_wrote_stays_text_in_a_terminal(review, edit_rubric, cli):
    text = "[bold]{{ 7*7 }}[/nothing]"
    edit_rubric(options={"scale": {"min": 3, "max": 4, "labels": ["Poor", text]}})
    review(title=f"{text}\x1b[2J", id=f"{text}\x1b[2J", risk="high")
    overridden = ("override", "doc.md", "decision", 3, "--by", text, "--reason", text)
    for args in (("queue",), overridden, ("label", "doc.md", "options=4", "--by", text)):
        output = cli(*args, color=True).stdout
        assert text in output and "\x1b[2J" not in output


def test_labels_at_once_and_after_a_spreadsheet_saved_the_file(review):
    review()
    label("doc.md", ALL, by="Ada")
    lines = [f"{'note' if line.startswith('item') else 'mine'},{line}" for line in LABELS.read_text().splitlines()]
    LABELS.write_bytes("\r\n".join(["My labels", *lines]).replace(",", ";").encode("utf-8-sig"))
    shutil.copy(LABELS, "before.csv")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: label("doc.md", ALL, by=name), ["Bo", "Cy", "Di"]))
    assert sorted(row["rater"] for row in rows()) == sorted(["Ada", "Bo", "Cy", "Di"] * 3)
    assert [row["note"] for row in rows()[:4]] == ["mine"] * 3 + [""]
    assert [path.read_bytes() for path in LABELS.parent.glob("*.bak")] == [Path("before.csv").read_bytes()]


@given(st.text('=+-@;,| "a'))
def test_no_name_starts_a_formula_under_any_separator(name):
    for separator in ",;|":
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in inert(name).split(separator))
