"""`jurat compare`, `track` and `rescore`, and the event log."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jurat import Inline, InputError
from jurat.comparing import compare
from jurat.record.formats import seal_of
from jurat.rescoring import rescore
from jurat.tracking import track
from tests.support.fakes import Raw
from tests.support.replies import found, scored
from tests.support.samples import DOCUMENT

REVIEWS = Path(".jurat/reviews")
WORDS = {"decision": "We will keep", "options": "We rejected", "rollback": "To undo"}
BANDS = [{"name": "no", "outcome": "fail", "when": {"gate_failed": "critical"}}, {"name": "yes", "outcome": "pass"}]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def judge(review, models):
    """Review with these three scores, each citing the passages that are about its criterion."""

    def run(path, *scores, **options):
        if isinstance(path, str) and not Path(path).exists():
            write(path, f"{DOCUMENT}\nThis is {path}.\n")
        given = dict(zip(WORDS, scores, strict=True))
        models.when("extractor", lambda asked: asked.answer(lambda name: found(asked.find(WORDS[name]))))
        models.when("judge", lambda asked: asked.answer(lambda name: scored(given[name], asked.find(WORDS[name]))))
        return review(path, **{"judges": ["compat/a"], "cache": False} | options)

    return run


@pytest.mark.parametrize(
    ("normalization", "expected"), [("min_max", [1, 0.5, 0]), ("z_score", [1.5**0.5, 0, -(1.5**0.5)])]
)
def test_compare_normalises_as_the_rubric_says(judge, edit_rubric, cli, normalization, expected):
    edit_rubric(normalization=normalization)
    judge("b.md", 3, 3, 3), judge("a.md", 2, 2, 2), judge("c.md", 4, 4, 4)
    entries = json.loads(cli("compare", REVIEWS, "--json").stdout)["entries"]
    assert [(e["rank"], e["subject"], e["coverage"]) for e in entries] == [
        (1, "c.md", 1),
        (2, "b.md", 1),
        (3, "a.md", 1),
    ]
    assert [e["overall"]["normalized"] for e in entries] == pytest.approx(expected)
    assert [e["dimensions"]["delivery"]["normalized"] for e in entries] == pytest.approx(expected)
    assert compare(sorted(REVIEWS.glob("[!.]*"))).entries == compare(REVIEWS).entries


def test_only_sound_records_are_ranked_or_set_the_scale(judge, edit_rubric, cli):
    edit_rubric(options={"veto": {"at": 0}})
    judge("vetoed.md", 4, 0, 4), judge("stale.md", 4, 4, 4), judge("unverified.md", 4, 99, 4)
    judge("gated.md", 1, 4, 4), judge("low.md", 2, 2, 2), judge("tied.md", 2, 2, 2)
    write("stale.md", "Rewritten.")
    assert [(e.rank, e.subject, e.standing, e.overall.normalized) for e in compare(REVIEWS).entries] == [
        (1, "low.md", "sound", 0),
        (1, "tied.md", "sound", 0),
        (3, "gated.md", "sound", 1),
        (None, "unverified.md", "unverified", None),
        (None, "stale.md", "stale", None),
        (None, "vetoed.md", "vetoed", None),
    ]
    assert "stale.md is stale, so it has no rank: stale.md has changed" in cli("compare", REVIEWS).stdout


def test_less_risk_ranks_first_and_differences_are_noted(judge, edit_rubric):
    edit_rubric(scale={"min": 0, "max": 4, "higher_is_worse": True}, statuses=BANDS)
    judge("a.md", 2, 3, 1), judge("b.md", 1, 1, 1, judges=["compat/b"], context="doc.md")
    comparison = compare(REVIEWS)
    assert [(e.subject, e.overall.normalized) for e in comparison.entries] == [("b.md", 1), ("a.md", 0)]
    assert comparison.entries[0].criteria["rollback"].normalized is None
    assert "different context" in comparison.notes[0]
    assert "models or prompts differ" in comparison.notes[1]


def test_compare_refuses_mixed_rubrics_and_forged_records(judge, edit_rubric, cli):
    first = judge("a.md", 2, 2, 2)
    edit_rubric(version="1.1.0")
    judge("b.md", 3, 3, 3)
    with pytest.raises(InputError, match="different forms of small"):
        compare(REVIEWS)
    edit_rubric(id="other")
    judge("c.md", 3, 3, 3)
    assert cli("compare", REVIEWS).exit_code == 2
    assert [entry.subject for entry in compare(REVIEWS, rubric="Other").entries] == ["c.md"]
    data = json.loads(first.saved.json.read_text(encoding="utf-8")) | {"overall": 4}
    write("forged.json", json.dumps(data | {"seal": seal_of(data)}))
    with pytest.raises(InputError, match="altered: overall is stated as 4"):
        compare("forged.json")


@pytest.mark.parametrize("command", ["compare .", "compare doc.md", "compare gone", "track", "track doc.md", "rescore"])
def test_no_records_is_bad_input(cli, command):
    result = cli(*command.split())
    assert (result.exit_code, result.stdout) == (2, "")


def test_track_ties_each_change_to_its_evidence(judge, cli):
    write("docs/a.md", DOCUMENT)
    write("docs/old.md", "To undo it, pray.")
    judge("docs", 2, 2, 2)
    write("docs/a.md", DOCUMENT.replace("16", "17").replace("MongoDB, which", "MongoDB,\nwhich"))
    write("docs/new.md", "To undo it, restore last night's snapshot.")
    Path("docs/old.md").unlink()
    latest = judge("docs", 3, 3, 4)
    (timeline,) = track("docs")
    assert [step.overall for step in timeline.steps] == [2, 3.5]
    step = timeline.steps[1]
    assert [f"{file.change} {file.file}" for file in step.files] == [
        "changed docs/a.md",
        "added docs/new.md",
        "removed docs/old.md",
    ]
    assert [(c.criterion, c.causes, [(e.change, e.file) for e in c.evidence]) for c in step.changes] == [
        ("decision", ("evidence",), [("changed", "docs/a.md")]),
        ("options", ("other_text",), []),
        ("rollback", ("evidence",), [("added", "docs/new.md"), ("removed", "docs/old.md")]),
    ]
    assert track() == track(latest.saved.json) == track(REVIEWS) == track("docs/a.md") == [timeline]
    assert "was: We will keep every order in PostgreSQL 16" in cli("track").stdout
    assert lines(cli("track", "--json").stdout)[0]["steps"][1]["criteria"] == {
        "decision": 3,
        "options": 3,
        "rollback": 4,
    }


def test_track_says_when_the_evidence_was_the_same(judge, edit_rubric, monkeypatch, cli):
    judge("doc.md", 2, 2, 2), judge("doc.md", 2, 2, 3)
    edit_rubric(version="1.1.0")
    judge("doc.md", 2, 2, 4)
    monkeypatch.setattr("jurat.engine.runner.prompts_hash", lambda: "another")
    judge("doc.md", 2, 2, 1, judges=["compat/b"])
    causes = [change.causes for step in track()[0].steps for change in step.changes]
    assert causes == [("judgement",), ("rubric",), ("models", "prompts")]
    assert "rollback: 3 -> 4: the evidence is the same, but the rubric differs" in cli("track", "doc.md").stdout


def test_track_shows_a_change_of_tier(judge, edit_rubric):
    edit_rubric(rollback={"min_tier": "T2"})
    for tier in ("T4", "T1"):
        write("sources.csv", f"file,tier\ndoc.md,{tier}\n")
        judge("doc.md", 4, 4, 4, sources="sources.csv")
    (change,) = track()[0].steps[1].changes
    assert (change.before.state, change.after.score) == ("below_min_tier", 4)
    assert [(e.change, e.was, e.tier) for e in change.evidence] == [("retiered", "T4", "T1")]


def test_rescore_reviews_only_what_is_stale_as_it_was_reviewed(judge, models, cli):
    write("task.md", "Decide where orders live.")
    judge("fresh.md", 0, 0, 0, out="records")
    given = {"context": "task.md", "challenger": "compat/c", "title": "Orders", "risk": "high", "skip": ["options"]}
    before = judge("doc.md", 4, 4, 4, author="gpt-6", out="records", **given)
    write("doc.md", f"{DOCUMENT}\nMore.\n")
    models.requests.clear()
    command = ("rescore", "records", "--base-url", models.url, "--json")
    dry = cli(*command, "--dry-run")
    assert ([r["action"] for r in lines(dry.stdout)], dry.exit_code, models.requests) == (["due", "current"], 3, [])
    result = cli(*command)
    assert [(r["subject"], r["action"]) for r in lines(result.stdout)] == [
        ("doc.md", "rescored"),
        ("fresh.md", "current"),
    ]
    assert result.exit_code == 1, "a failure that is up to date is still a failure"
    after = json.loads(before.saved.json.read_text(encoding="utf-8"))
    assert after["id"] != before.id
    assert after["artifact"] == before.artifact.model_dump(mode="json")
    assert after["stamp"]["rubric"] == before.stamp.rubric.model_dump(mode="json")
    assert [(a.role, a.model) for a in models.requests] == [("extractor", "a"), ("judge", "a"), ("challenger", "c")]
    assert "Decide where orders live." in models.asked("judge")[0].text
    assert "2 up to date" in cli(*command[:-1]).stdout
    assert {result.action for result in rescore(sorted(Path("records/history").iterdir()))} == {"current"}


def test_a_record_stamped_for_reassessment_is_always_due(judge, edit_rubric, models):
    edit_rubric(cache="never")
    judge("doc.md", 4, 4, 4, cache=True)
    for _ in range(2):
        models.requests.clear()
        assert [result.action for result in rescore(base_url=models.url)] == ["rescored"]
        assert len(models.requests) == 3


def test_overrides_replace_the_panel_and_the_author_still_never_judges(judge, models):
    judge("doc.md", 4, 4, 4, author="writer")
    again = {"everything": True, "base_url": models.url}
    assert rescore(judges=["compat/z"], **again)[0].models == ("compat/z",)
    assert "is the artifact's author" in rescore(judges=["compat/writer"], **again)[0].error
    assert "is the artifact's author" in rescore(author="z", **again)[0].error


def test_an_outage_is_retried_and_one_bad_record_stops_no_other(judge, models, cli):
    judge("gone.md", 4, 4, 4), judge("doc.md", 4, 4, 4)
    Path("gone.md").unlink()
    write("doc.md", DOCUMENT.replace("Move orders", "Shift orders"))
    working = models.script
    models.when("judge", Raw("no", status=400))
    assert [(r.action, r.status) for r in rescore(base_url=models.url)] == [
        ("rescored", "UNVERIFIED"),
        ("error", "accept"),
    ]
    models.script = working
    result = cli("rescore", "--base-url", models.url)
    assert result.exit_code == 2
    assert "UNVERIFIED -> accept" in result.stdout
    assert "not rescored: gone.md: no such file" in result.stdout
    assert json.loads(next(REVIEWS.glob("doc.*.json")).read_bytes())["artifact"]["title"].startswith("Shift")


@pytest.mark.parametrize(("author", "status"), [("human", "accept"), ("writer", "UNVERIFIED"), (None, "UNVERIFIED")])
def test_rescore_neither_gains_nor_loses_a_tier_from_front_matter(judge, edit_rubric, models, author, status):
    edit_rubric(rollback={"min_tier": "T2"})
    write("docs/a.md", f"---\ntier: T1\n---\n{DOCUMENT}")
    write("docs/b.md", "---\nauthor_model: writer\n---\nA summary.")
    write("docs/c.md", "---\nauthor_model: human\n---\nA note.")
    assert judge("docs", 4, 4, 4, author=author).status == status
    write("docs/d.md", "Another note.")
    assert [(result.action, result.status) for result in rescore(base_url=models.url)] == [("rescored", status)]


def test_rescore_says_what_it_cannot_repeat(judge, project, monkeypatch):
    judge(Inline(DOCUMENT), 4, 4, 4), judge("doc.md", 4, 4, 4)
    assert [entry.standing for entry in compare(REVIEWS).entries] == ["sound", "sound"]
    (project / "elsewhere").mkdir()
    monkeypatch.chdir(project / "elsewhere")
    first, second = rescore(project / REVIEWS, everything=True)
    assert "so run this there" in first.error
    assert "given in memory" in second.error


def test_an_event_points_at_a_record_that_stays(judge):
    log = REVIEWS / "events.jsonl"
    REVIEWS.mkdir(parents=True)
    log.write_text('{"cut sho', encoding="utf-8")
    first, second = judge("doc.md", 2, 2, 2), judge("doc.md", 4, 4, 4)
    events = lines(log.read_text(encoding="utf-8").partition("\n")[2])
    assert [(e["record"], e["status"], e["overall"]) for e in events] == [
        (first.id, "amend", 2),
        (second.id, "accept", 4),
    ]
    assert [json.loads((REVIEWS / e["path"]).read_bytes())["seal"] for e in events] == [e["seal"] for e in events]


def test_a_record_that_is_already_stale_gets_no_event(review, models):
    models.when("challenger", lambda asked: write("doc.md", "Rewritten.") and None)
    assert (review().outcome, (REVIEWS / "events.jsonl").exists()) == ("pass", False)


def test_processes_append_whole_lines(judge):
    saved = judge("doc.md", 4, 4, 4).saved.json
    script = (
        "import sys, jurat, pathlib; from jurat.record.store.save import save; path = pathlib.Path(sys.argv[1])\n"
        "from jurat.record.store.history import lock_of, locked\n"
        "for _ in range(20):\n"
        "    with locked(lock_of(path.parent)): save(jurat.load_record(path), str, path.parent)"
    )
    children = [subprocess.Popen([sys.executable, "-c", script, saved]) for _ in range(2)]
    assert [child.wait() for child in children] == [0, 0]
    assert [event["status"] for event in lines((REVIEWS / "events.jsonl").read_text("utf-8"))] == ["accept"] * 41


def test_a_loose_copy_stands_for_the_newest_review(judge, models):
    shutil.copy(judge("doc.md", 4, 4, 4).saved.json, "copy.json")
    write("doc.md", f"{DOCUMENT}\nMore.\n")
    assert [rescore("copy.json", base_url=models.url)[0].action for _ in range(2)] == ["rescored", "current"]


@pytest.mark.parametrize(
    "command", [["track", "--html"], ["compare", REVIEWS, "--html"], ["calibrate", "--judges", REVIEWS, "--report"]]
)
@pytest.mark.parametrize("name", ["a.md", "mine.html"])
def test_a_page_replaces_only_an_earlier_page(judge, cli, command, name):
    judge("a.md", 3, 3, 3), judge("b.md", 4, 4, 4)
    write("mine.html", "<!doctype html><h1>Mine</h1>")
    before = Path(name).read_bytes()
    refused = cli(*command, name)
    assert (refused.exit_code, Path(name).read_bytes()) == (2, before) and "would overwrite" in refused.stderr
    assert [cli("track", "--html", "page.html").exit_code for _ in range(2)] == [0, 0]
