"""Defects in every output, from one review to the next, and as people rule on them."""

import asyncio
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from lxml import etree
from markdown_it import MarkdownIt
from mcp import Client

import jurat
from jurat.apps.mcp.server import create_server
from jurat.people.decisions import confirm, decide, dismiss
from jurat.record.formats import seal_of, to_data
from tests.support.replies import defect, found, scored
from tests.support.samples import DOCUMENT

ADA = {"by": "Ada", "reason": "It is meant."}
ASK = {"paths": ["doc.md"], "author": "human", "rubric": "rubric.yaml"}
FILES = ["--junit", "j.xml", "--sarif", "s.sarif"]


def edit(old, new):
    Path("doc.md").write_text(Path("doc.md").read_text().replace(old, new))


def results():
    return [
        each for each in json.loads(Path("s.sarif").read_text())["runs"][0]["results"] if "/@" not in each["ruleId"]
    ]


def line_of(location):
    return location["physicalLocation"]["region"]["startLine"]


def flaw(words, what="It is wrong.", *, against="", criterion="options", vote="minor", nth=0):
    """Raised while the artifact has these words. With None for them, something is absent."""
    return SimpleNamespace(**locals())


@pytest.fixture
def raised(models):
    """A failing review with a minor defect, an absence, and a major one that has another side."""
    flaws = []

    def find(asked, words):
        return [[number, number] for number, text in asked.whole_passages.items() if words in text]

    def candidates(asked, criterion):
        for each in (each for each in flaws if each.criterion == criterion):
            at = find(asked, each.words)[each.nth :][:1] if each.words else ""
            if at or not each.words:
                other = {"vs": str(find(asked, each.against)[0][0]), "vs_words": each.against} if each.against else {}
                yield defect(at, each.words or "", what=each.what, fix="Say what is so.", **other)

    def vote(line):
        return "major" if any(each.what in line for each in flaws if each.vote == "major") else "minor"

    def judge(asked):
        return asked.answer(lambda name: scored(4 if name == "decision" else 0, asked.find()[:1], vote=vote))

    models.when("extractor", lambda a: a.answer(lambda name: found(a.find()[:1], defects=list(candidates(a, name)))))
    models.when("judge", judge)
    flaws += [
        flaw("lacks the transactions", "It has them."),
        flaw(None, "No cost is given."),
        flaw("the MySQL replica", "No replica is kept.", against="every order", criterion="rollback", vote="major"),
    ]
    return flaws


def test_the_terminal_leads_with_them_worst_first(raised, cli, panel):
    lines = cli("review", "doc.md", *panel).stdout.strip().splitlines()
    assert lines[0].startswith("doc.md:7: major: No replica is kept. [rollback, id ")
    assert [line.strip() for line in lines[1:4]] == [
        'text: "the MySQL replica"',
        'conflicts with doc.md:3: "every order"',
        "fix: Say what is so.",
    ]
    assert [line.partition(" [")[0] for line in lines[4:] if line.startswith("doc.md")] == [
        "doc.md:5: minor: It has them.",
        "doc.md: minor: No cost is given.",
    ]


def test_ci_gets_one_result_for_each(raised, cli, panel):
    annotations = cli("review", "doc.md", *panel, *FILES, "--github").stderr
    assert [(r["ruleId"], r["level"], line_of(r["locations"][0])) for r in results()] == [
        ("small/rollback", "error", 7),
        ("small/options", "warning", 5),
        ("small/options", "warning", 1),
    ]
    assert [line_of(other) for other in results()[0]["relatedLocations"]] == [3]
    assert "::error file=doc.md,title=small/rollback,line=7,endLine=7::Major: No replica is kept." in annotations
    assert etree.parse("j.xml").find(".//failure").text.startswith("doc.md:7: Major: No replica is kept.")


def test_an_alert_keeps_its_identity_when_it_moves_and_is_quoted_otherwise(raised, cli, panel):
    cli("review", "doc.md", *panel, *FILES)
    before = [each["partialFingerprints"]["primaryLocationLineHash"] for each in results()]
    edit("# Move", "A draft.\n\n# Move")
    raised[0] = flaw("which lacks the", "Untrue.")
    cli("review", "doc.md", *panel, *FILES)
    assert [each["partialFingerprints"]["primaryLocationLineHash"] for each in results()] == before
    assert len(set(before)) == 3


def test_the_report_opens_with_a_note_in_which_text_stays_text(raised, review):
    raised += [flaw("rejected", "<img src=x> [a](b)\n# Forged")]
    note = review().saved.report.read_text().split("\n## ")[1]
    assert note.startswith("For the author\n\n1. **doc.md:7** (major): No replica is kept.")
    page = MarkdownIt().render(note)
    assert page.count("<ol>") == 1 and not any(tag in page for tag in ("<img", "<a ", "<h1"))


def test_after_an_edit_every_output_says_what_is_fixed_new_and_left(raised, review, cli, panel):
    raised += [flaw("PostgreSQL 16", "Too old.")]
    first = review()
    edit("the MySQL replica", "a fresh dump")
    edit("We rejected", "A preface.\n\nAfter a trial we rejected")
    raised[0], raised[3] = flaw("which lacks the trans", "Untrue."), flaw("a fresh dump", "Which?")
    shown = cli("review", "doc.md", *panel, *FILES).stdout
    record = jurat.load_record(first.saved.json)
    what = {each.id: each.what for each in record.defects}
    assert [each.what for each in record.since.fixed] == ["No replica is kept."]
    assert [each.what for each in record.since.not_raised] == ["Too old."]
    assert [what[id] for id in record.since.new] == ["Which?"]
    assert [what[id] for id in record.since.remaining] == ["Untrue.", "No cost is given."]
    for text in (shown, first.saved.report.read_text(), Path("j.xml").read_text()):
        assert f"Since {first.id}: 1 fixed, 1 new, 2 remain" in text
    assert [each["baselineState"] for each in results() if "defect" in each["properties"]] == [
        "unchanged",
        "new",
        "unchanged",
    ]


def test_a_defect_stays_dismissed_while_its_text_is_unchanged(raised, review, cli):
    def state():
        return next(each.state for each in review(refresh=True).defects if each.criterion == "rollback")

    first = review()
    shown = cli("dismiss", "doc.md", first.defects[0].id[:5], "--by", "Ada", "--reason", "It is meant.")
    assert "2 defects, 1 dismissed" in shown.stdout and jurat.validate(first.saved.json).valid
    raised[2] = flaw("at the MySQL", "None is kept.", against="keep every order", criterion="rollback", vote="major")
    edit("To undo", "A preface.\n\nShould we need to undo")
    assert state() == "dismissed"
    again = raised.pop()
    edit("A preface", "A foreword")
    review()
    raised.append(again)
    assert state() == "dismissed"
    edit("MySQL replica", "MySQL primary")
    assert state() == "confirmed"


def test_a_dismissal_is_for_those_words_at_that_place(raised, review):
    raised[:] = [flaw("PostgreSQL", nth=0)]
    dismiss("doc.md", review().defects[0].id, **ADA)
    raised[:] = [flaw("PostgreSQL", nth=1)]
    assert [each.state for each in review(refresh=True).defects] == ["confirmed"]


@pytest.mark.parametrize(("what", "state"), [("It gives no cost.", "dismissed"), ("No owner is given.", "confirmed")])
def test_a_dismissal_is_for_that_absence(raised, review, what, state):
    raised[:] = [flaw(None, "No cost is given.")]
    dismiss("doc.md", review().defects[0].id, **ADA)
    raised[:] = [flaw(None, what)]
    edit("MongoDB", "CouchDB")
    assert [each.state for each in review().defects] == [state]


def test_a_confirmed_defect_holds_a_pass_while_its_text_is_unchanged(raised, review, models):
    confirm("doc.md", review().defects[0].id, **ADA)
    raised.clear()
    models.script = lambda _: None
    edit("MongoDB", "CouchDB")
    assert "Ada confirmed a defect" in review().human_review.reasons[0]
    edit("the MySQL replica", "a fresh dump")
    assert review().exit_code == 0


def test_several_decisions_are_saved_all_or_none_and_once(raised, review):
    first = review()
    given = {"by": "Ada", "seen": to_data(first)["seal"], "defects": {first.defects[0].id: ("dismiss", "No.")}}
    for bad in ({"scores": {"options": (4, "")}}, {"defects": {"nothing": ("dismiss", "No.")}}):
        with pytest.raises(jurat.InputError):
            decide("doc.md", **given | bad)
    assert jurat.load_record(first.saved.json).findings.decisions == ()
    for _ in range(2):
        saved = decide("doc.md", **given, scores={"options": (4, "Fine.")}, sign_off="")
        assert [decision.kind for decision in saved.findings.decisions] == ["dismiss", "override", "sign_off"]


def move(data, **changes):
    for each in (data["defects"][0], data["findings"]["evidence"]["rollback"]["candidates"][0]):
        each["places"][0] |= changes


@pytest.mark.parametrize(
    "forge",
    [
        pytest.param(lambda data: data["defects"].pop(0), id="left-out"),
        pytest.param(lambda data: data.pop("defects"), id="all-left-out"),
        pytest.param(lambda data: data["defects"][0].update(state="dismissed"), id="dismissed"),
        pytest.param(lambda data: data["defects"].append(data["defects"][0] | {"id": "0"}), id="added"),
        pytest.param(lambda data: move(data, lines=[1, 1]), id="other-lines"),
        pytest.param(lambda data: move(data, start=0), id="other-place"),
    ],
)
def test_a_resealed_change_to_a_defect_is_found(raised, review, forge):
    path = review().saved.json
    assert jurat.validate(path).valid
    forge(data := json.loads(path.read_text()))
    path.write_text(json.dumps(data | {"seal": seal_of(data)}))
    assert jurat.validate(path).state == "altered"


def test_an_agent_is_given_the_list(raised, models):
    async def ask():
        async with Client(create_server(judges=["compat/a"], base_url=models.url)) as client:
            return (await client.call_tool("review", ASK)).structured_content["fix"]

    first, *others = asyncio.run(ask())
    assert (first["what"], first["text"], len(others)) == ("No replica is kept.", "Say what is so.", 2)
    assert [side["where"] for side in first["places"] + first["conflicts_with"]] == ["doc.md:7", "doc.md:3"]


@pytest.mark.parametrize("edited", [False, True])
def test_a_repeated_call_picks_up_the_review_that_timed_out(models, edited):
    models.when("judge", models.hang)
    told = []

    async def ask():
        judging = asyncio.Event()

        async def hear(step, total, message):
            told.append(message)
            if message == "Judging":
                judging.set()

        async with Client(create_server(judges=["compat/a"], base_url=models.url)) as client:
            first = asyncio.create_task(client.call_tool("review", ASK, progress_callback=hear))
            await asyncio.wait_for(judging.wait(), 20)
            first.cancel()
            await asyncio.gather(first, return_exceptions=True)
            Path("doc.md").write_text(DOCUMENT + "More." * edited)
            models.released.set()
            return (await client.call_tool("review", ASK)).structured_content

    answer = asyncio.run(ask())
    assert answer["next"] == "done" and jurat.validate(answer["record"]).valid and "Judging" in told
    assert jurat.load_record(answer["record"]).id == f"EVAL-SMALL-000{1 + edited}"
    assert len(models.asked("extractor")) == 1 + edited
