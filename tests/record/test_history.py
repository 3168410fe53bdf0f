"""A record's identity, and what one review takes over from another."""

import json
import os
import shutil
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test
from PIL import Image

import jurat
from jurat.common.config import REVIEWS
from jurat.common.files import write_whole
from jurat.engine.review import keep
from jurat.people.decisions import decide, override, settle, sign_off
from jurat.people.queue import queue
from jurat.record.build import amend
from jurat.record.formats import to_data
from jurat.record.model import Record, RowStamp
from jurat.tracking import track
from tests.support.replies import scored
from tests.support.samples import DOCUMENT

ADA = {"by": "Ada", "reason": "I read it."}
DOC = Path("doc.md")
EXAMPLES = int(os.environ.get("SEQUENCES", 8))


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """Stop just before this write of a record's files, from 0."""
    steps = count()

    def write(path, data):
        if next(steps) == step:
            raise Killed
        write_whole(path, data)

    with patch("jurat.record.store.save.write_whole", write), suppress(Killed):
        yield


def edit(old, new):
    DOC.write_text(DOC.read_text().replace(old, new))


@pytest.fixture
def judges(models):
    """They cite the sentence with the decision, and disagree about it while it says "perhaps"."""

    def judge(asked):
        low = asked.model == "b" and asked.find("perhaps")
        return asked.answer(lambda name: scored(1 if low and name == "decision" else 4, asked.find("every order")))

    models.when("judge", judge)


@pytest.fixture
def failed(judges, review):
    assert review().exit_code == 0
    assert override("doc.md", "decision", 0, **ADA).exit_code == 1


@pytest.mark.parametrize(
    "respace",
    [
        pytest.param(lambda text: text + "\n", id="blank-line"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: text.replace(" in Post", "\nin  Post"), id="rewrapped"),
        pytest.param(lambda text: "\ufeff" + text, id="byte-order-mark"),
    ],
)
def test_white_space_lapses_no_decision(failed, options, review, respace):
    DOC.write_bytes(respace(DOCUMENT).encode())
    assert jurat.batch("doc.md", **options).exit_code == 1
    again = override("doc.md", "decision", 3, **ADA)
    sign_off("doc.md", by="Bo", seen=to_data(again)["seal"])
    DOC.write_bytes(respace(DOCUMENT).encode() + b"\n\n")
    kept = review()
    assert [(d.kind, d.score) for d in kept.findings.decisions] == [("override", 3), ("sign_off", None)]
    assert kept.exit_code == 0 and not kept.summary.caveats and jurat.validate(kept.saved.json).valid


def test_a_pass_over_a_fail_needs_a_person_until_the_evidence_changes(failed, review):
    for old, new in [("MongoDB", "CouchDB"), ("MySQL", "MariaDB")]:
        edit(old, new)
        held = review()
        assert (held.outcome, held.exit_code) == ("pass", 4) and jurat.validate(held.saved.json).valid
        assert held.human_review.reasons[0].startswith('Ada scored decision 0 in EVAL-SMALL-0001 ("I read it.")')
    edit("from now on", "from 1 March")
    assert review().exit_code == 0


def test_a_sign_off_answers_the_earlier_fail_for_good(failed, review):
    edit("MongoDB", "CouchDB")
    assert sign_off("doc.md", by="Ada", seen=to_data(review())["seal"]).exit_code == 0
    edit("MySQL", "MariaDB")
    assert review().exit_code == 0


def test_a_lower_score_that_still_passed_holds_nothing(judges, review):
    review()
    assert override("doc.md", "options", 3, **ADA).exit_code == 0
    edit("MySQL", "MariaDB")
    assert review().exit_code == 0


@pytest.mark.parametrize(
    ("again", "code"),
    [
        pytest.param(lambda review: review(refresh=True, judges=["compat/c"]), 1, id="another-panel"),
        pytest.param(lambda review: review(shutil.copy(DOC, "copy.md")), 1, id="a-copy"),
        pytest.param(lambda review: review(DOC.rename("new.md")), 1, id="renamed"),
        pytest.param(lambda review: (edit("MySQL", "old"), review(DOC.rename("n.md")))[1], 4, id="renamed-and-edited"),
        pytest.param(lambda review: review(jurat.Inline(DOCUMENT)), 1, id="in-memory"),
        pytest.param(lambda review: review(context=jurat.Inline("A source.", "source.md")), 4, id="more-context"),
        pytest.param(lambda review: review(skip=["options"]), 4, id="part-of-the-rubric"),
    ],
)
def test_a_fail_follows_the_words(failed, review, again, code):
    assert again(review).exit_code == code


def test_a_fail_outlives_the_index_and_a_changed_rubric(failed, review, edit_rubric):
    (REVIEWS / ".index").unlink()
    assert review(shutil.copy(DOC, "copy.md")).exit_code == 1
    edit_rubric(version="1.1.0")
    assert review().exit_code == 4


def test_asking_again_is_no_way_past_a_person(review, models):
    models.when("judge", lambda a: a.answer(lambda _: scored(1, a.find()[:1])), model="b")
    assert review().outcome == "diverged"
    models.script = lambda _: None
    assert [review(refresh=True).exit_code for _ in range(2)] == [4, 4]
    edit("MongoDB", "CouchDB")
    assert review().exit_code == 0
    review(risk="high")
    edit("MySQL", "MariaDB")
    assert [review().exit_code for _ in range(2)] == [4, 4]
    assert sign_off("doc.md", by="Ada", seen=queue().reviews[0].seen).exit_code == review().exit_code == 0


@pytest.mark.parametrize("step", range(4))
def test_only_a_completed_decision_counts(judges, review, step):
    edit("We will", "We will perhaps")
    first = review()
    with killed_at(step):
        settle("doc.md", "decision", 4, **ADA)
    completed = bool(jurat.load_record(first.saved.json).findings.decisions)
    assert completed == (step > 0) and not (completed and first.saved.report.exists())
    decide("doc.md", by="Bo", scores={"decision": (1, "Vague.")})
    for _ in range(2):
        assert (review().exit_code, review().findings.decisions[-1].by) == (1, "Bo")


def test_a_decision_that_the_first_release_left_half_saved_does_not_count(judges, review):
    edit("We will", "We will perhaps")
    first = review()
    before = {path: path.read_bytes() for path in (first.saved.json, REVIEWS / "events.jsonl")}
    with patch("jurat.people.decisions.amend", lambda r, **c: amend(r, **c).model_copy(update={"saved_as": None})):
        settle("doc.md", "decision", 4, **ADA)
    for path, data in before.items():
        path.write_bytes(data)
    assert [review().exit_code for _ in range(2)] == [4, 4]


def test_one_history_for_one_id(judges, review):
    edit("We will", "We will perhaps")
    first = review(id="ADR-1")
    Path("doc-v2.md").write_text(DOCUMENT)
    assert review("doc-v2.md", id="ADR-1").saved.json == first.saved.json
    assert queue().waiting == 0 and [len(timeline.steps) for timeline in track()] == [2]
    assert review().saved.json != first.saved.json


@pytest.mark.parametrize("head", ["", "---\nid: ADR-1\n---\n"])
def test_a_renamed_file_keeps_its_history(review, head):
    DOC.write_text(head + DOCUMENT)
    first = review(risk="high")
    DOC.rename("new.md").write_text(head + DOCUMENT + "More.")
    assert review("new.md", risk="high").saved.json == first.saved.json
    assert [(each.stale, each.path) for each in queue().reviews] == [((), first.saved.json.as_posix())]


def test_a_review_whose_file_is_gone_can_be_dismissed(review, cli):
    first, command = review(risk="high"), ("dismiss", "doc.md", "--by", "Ada", "--reason", "Withdrawn.")
    assert "still there" in cli(*command).stderr and cli("queue").exit_code == 4
    DOC.unlink()
    advice = cli("queue").stdout
    assert "jurat dismiss" in advice and "--artifact" not in advice
    assert f"jurat dismiss {first.id}" in cli("override", "doc.md", "options", 1, *command[2:]).stderr
    assert cli(*command).exit_code == cli("queue").exit_code == 0
    assert any("Withdrawn." in path.read_text() for path in REVIEWS.glob("history/*/*.json"))
    DOC.write_text(DOCUMENT)
    assert (review().exit_code, review().findings.decisions) == (4, ())


def test_each_data_set_keeps_its_own_rows_in_one_file_each(review):
    made, folder = review(jurat.Inline(DOCUMENT, "1.md"), id="1"), Path("out")

    def save_row(dataset, id):
        stamp = made.stamp.model_copy(update={"row": RowStamp(dataset=dataset)})
        fields = {name: getattr(made, name) for name in Record.model_fields}
        return keep(Record(**fields | {"id": id, "stamp": stamp, "saved_as": None}), folder).saved.json

    first, second = save_row("run1/rows.jsonl", "E-1"), save_row("run2/rows.jsonl", "E-2")
    assert first != second and set(folder.rglob("1.*")) == {first, second}
    assert save_row("run1/rows.jsonl", "E-3") == first
    assert [json.loads(path.read_text())["id"] for path in folder.glob("history/*/*")] == ["E-1"]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda: Path("docs/risks.md").write_text("All data is lost."), id="written-in"),
        pytest.param(lambda: Image.new("RGB", (300, 300)).save("docs/plan.png"), id="missing-image-added"),
        pytest.param(lambda: Path("sources/blank.md").write_text("Not so."), id="blank-source-written-in"),
        pytest.param(lambda: Path("sources/new.md").write_text("Not so."), id="source-added"),
    ],
)
def test_what_was_blank_or_absent_makes_a_record_stale_once_it_is_there(review, change):
    files = {"docs/a.md": DOCUMENT + "\n![Plan](plan.png)\n", "docs/risks.md": "\n"}
    for name, text in (files | {"sources/a.md": "So.", "sources/blank.md": ""}).items():
        write_whole(Path(name), text.encode())
    record = review("docs", context=Path("sources")).saved.json
    assert jurat.validate(record).valid
    change()
    assert jurat.validate(record).state == "stale"


def test_a_record_grows_with_text_plus_criteria(review, models, edit_rubric):
    DOC.write_text("\n\n".join(f"Paragraph {number} says" + " something more" * 30 for number in range(200)))
    models.when("judge", lambda a: a.answer(lambda _: scored(4, [[1, 200]])))
    edit_rubric(dimensions=[{"id": "all", "criteria": [{"id": f"c{n}", "question": "Is it?"} for n in range(60)]}])
    result = review()
    assert result.saved.json.stat().st_size < 8 * DOC.stat().st_size and jurat.validate(result.saved.json).valid
    for (quote,) in (criterion.evidence for criterion in result.criteria):
        assert (quote.shortened, quote.lines, quote.passages) == (True, (1, 399), (1, 200))
        assert quote.text and DOC.read_text().startswith(quote.text)


def test_no_sequence_turns_a_fail_or_a_waiting_review_into_a_pass(judges, options, project, monkeypatch):
    folders, kills = count(), st.none() | st.integers(0, 3)

    class Sequences(RuleBasedStateMachine):
        """Knows only what people last said of each wording of the decision, and whether the judges agree on it."""

        @initialize(wording=st.sampled_from(["", "perhaps"]))
        def start(self, wording):
            (folder := project / str(next(folders))).mkdir()
            monkeypatch.chdir(folder)
            shutil.copy(project / "rubric.yaml", folder)
            self.file, self.wording, self.elsewhere, self.said, self.latest = DOC, wording, "", {}, None
            self.change(("space", "\n"), "review", None)

        def write(self, line_end):
            text = DOCUMENT.replace("We will", f"We will {self.wording}") + self.elsewhere
            self.file.write_bytes(text.replace("\n", line_end).encode())

        @rule(
            edit=st.sampled_from(
                [("space", end) for end in ("\n", "\r\n", " \n\n")]
                + [("wording", words) for words in ("", "perhaps", "soon")]
                + [("elsewhere", words) for words in ("", "\nMore.\n")]
                + [("name", "other.md")]
            ),
            then=st.sampled_from(["review", "refresh", "batch", None]),
            kill=kills,
        )
        def change(self, edit, then, kill):
            what, value = edit
            if what == "name":
                self.file = self.file.rename(value)
            elif what != "space":
                setattr(self, what, value)
            self.write(value if what == "space" else "\n")
            with killed_at(kill):
                if then == "batch":
                    self.check(jurat.batch(self.file, **options).exit_code)
                elif then:
                    result = jurat.review(self.file, refresh=then == "refresh", **options)
                    self.latest = self.latest or result.saved.json
                    self.check(result.exit_code)

        @rule(score=st.sampled_from([0, 4]), kill=kills)
        def settle_or_override(self, score, kill):
            for path in REVIEWS.glob("*.json"):
                before = path.read_bytes()
                with killed_at(kill), suppress(jurat.InputError):
                    decide(path, by="Ada", scores={"decision": (score, "I read it.")})
                if path.read_bytes() != before:
                    self.said[self.wording] = score

        @precondition(lambda self: self.latest)
        @rule()
        def validate(self):
            for path in REVIEWS.glob("*.json"):
                state = jurat.validate(path).state
                assert state in ("valid", "stale")
                if state == "valid":
                    self.check(jurat.load_record(path).exit_code)

        def check(self, exit_code):
            if exit_code == 0:
                assert self.said.get(self.wording, 0 if self.wording == "perhaps" else 4) == 4

    quick = settings(max_examples=EXAMPLES, stateful_step_count=12, phases=[Phase.generate])  # shrinking takes minutes
    run_state_machine_as_test(Sequences, settings=quick)


def test_a_precedents_fail_holds_a_pass_whatever_else_people_decided(judges, review):
    review()
    override("doc.md", "options", 3, **ADA)
    edit("MySQL", "MariaDB")
    Path("labelled.jsonl").write_text(json.dumps({"id": "seen", "text": DOC.read_text(), "verdict": "fail"}))
    held = review(precedents="labelled.jsonl")
    assert (held.exit_code, held.human_review.reasons) == (4, ("a person failed this very text, as seen",))


def test_a_sign_off_lasts_when_its_own_record_is_a_precedent(judges, review):
    review(risk="high")
    sign_off("doc.md", by="Bo", seen=to_data(override("doc.md", "options", 3, **ADA))["seal"])
    assert review(risk="high", precedents=REVIEWS).exit_code == 0


def test_the_index_is_made_again_with_the_decisions_on_earlier_versions(failed, review):
    edit("MongoDB", "CouchDB")
    assert review().exit_code == 4
    (REVIEWS / ".index").unlink()
    assert review(jurat.Inline(DOCUMENT)).exit_code == 1


@pytest.mark.parametrize("pattern", ["d*.md", "do?.md", "do[cd].md"])
def test_a_glob_is_no_file_that_is_gone(review, pattern):
    assert review(pattern).saved.json != review(shutil.copy(DOC, "copy.md")).saved.json


@pytest.mark.parametrize(
    "name", ["m\N{SUPERSCRIPT TWO}.md", "\N{CIRCLED DIGIT ONE}.md", "\N{VULGAR FRACTION ONE HALF}.md"]
)
def test_a_file_may_be_named_with_any_kind_of_number(review, name):
    saved = review(shutil.copy(DOC, name)).saved.json
    assert jurat.validate(saved).valid and review(name).saved.json == saved


def test_a_row_is_not_stale_for_the_batchs_own_context(options):
    Path("rows.jsonl").write_text(json.dumps({"id": "a", "output": DOCUMENT, "context": ["Its own."]}))
    jurat.batch("rows.jsonl", context=jurat.Inline("For every row.", "notes.txt"), **options)
    assert [jurat.validate(path).state for path in REVIEWS.glob("*.json")] == ["valid"]
