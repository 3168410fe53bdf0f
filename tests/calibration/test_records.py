"""`jurat calibrate` on Jurat's own records."""

import json
from pathlib import Path

import pytest

from jurat import InputError
from jurat.calibration.run import calibrate
from jurat.record.calibration import save_calibration
from tests.support.replies import dispute, sound
from tests.support.samples import DOCUMENT

STATE = (".jurat/labels.csv", ".jurat/reviews")


def label(**scores):
    rows = [f"{item},{c},ann,{s},2020-01-01" for item, s in scores.items() for c in ("decision", "options", "rollback")]
    Path(STATE[0]).write_text("\n".join(["item,criterion,rater,score,date", *rows]))


@pytest.fixture
def judge(models, review):
    def run(name, score, **changes):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(f"{DOCUMENT}\nThis is {name}.\n")
        models.when("judge", lambda asked: "garbage" if score is None else sound(asked, score))
        return review(name, **changes)

    return run


def test_labels_and_records_need_no_other_option(cli, models, judge):
    judge("good.md", 4), judge("flattered.md", 4), judge("failed.md", None), judge("unlabelled.md", 2)
    models.when("challenger", lambda asked: asked.answer(lambda c: [dispute(3, [[2, 2]])] if c == "options" else []))
    judge("disputed.md", 4)
    label(**{"good": 4, "flattered.md": 1, "failed": 4, "DISPUTED": 3})
    result = json.loads(cli("calibrate", "--human", STATE[0], "--judges", STATE[1], "--json").stdout)
    assert [result["verdict"][key] for key in ("n", "false_passes", "unverified")] == [3, 1, 1]
    options = result["criteria"]["options"]
    assert options["judges"].keys() == {"compat/a", "compat/b"}
    assert (options["panel"]["exact"], options["final"]["exact"]) == pytest.approx((1 / 3, 2 / 3))
    assert (result["challenger"]["closer"], result["challenger"]["further"]) == (1, 0)
    assert result["disagreements"][0]["item"] == "flattered"
    assert "PostgreSQL" in result["disagreements"][0]["evidence"][0]
    assert result["random_to_label"] == ["unlabelled"]
    assert "PostgreSQL" in Path(".jurat/calibration.html").read_text(encoding="utf-8")


def test_a_criterion_that_code_counts_needs_no_label_to_meet_a_threshold(cli, judge, edit_rubric):
    edit_rubric(
        rollback={"count": {"questions": ["q"], "shares": [0, 0.25, 0.5, 0.75]}},
        row_questions=[{"id": "q", "tables": ["Steps"], "question": "Is it vague?"}],
    )
    judge("good.md", 4)
    Path(STATE[0]).write_text("item,rater,decision,options\ngood,ann,4,3\n")
    assert cli("calibrate", "--human", STATE[0], "--judges", STATE[1], "--max-rmse=1").exit_code == 0


def test_an_id_that_two_files_share_is_ambiguous(judge):
    judge("one/doc.md", 4), judge("two/doc.md", 1)
    label(doc=4)
    with pytest.raises(InputError, match=r"ambiguous\. Write one of one/doc\.md, two/doc\.md"):
        calibrate(*STATE)
    label(**{"two/doc.md": 1})
    assert calibrate(*STATE).verdict.confusion == ((1, 0), (0, 0))


def test_a_label_for_a_file_with_two_contexts_is_ambiguous(judge):
    for task, score in (("easy.md", 4), ("hard.md", 1)):
        Path(task).write_text(f"A task that is {task}")
        judge("answer.md", score, context=task)
    label(answer=4)
    with pytest.raises(InputError, match="different contexts"):
        calibrate(*STATE)


def test_a_label_is_not_held_against_a_later_revision(judge, review):
    judge("kept.md", 4), judge("revised.md", 1)
    Path("revised.md").write_text(DOCUMENT)
    review("revised.md"), review("kept.md")
    label(kept=4, revised=1)
    result = calibrate(*STATE)
    assert (result.verdict.n, result.notes) == (1, ("Left out 3 labels given to another version of the text.",))


def test_another_rubric_prompt_or_model_makes_it_stale(cli, judge, edit_rubric):
    stamp = judge("a.md", 4).stamp
    judge("b.md", 2)
    label(a=4, b=2)
    calibration = calibrate(*STATE).calibration
    save_calibration(calibration, "fit.json")
    assert "b,options,2.0" in cli("calibrate", "--apply", "fit.json", "--judges", STATE[1]).stdout
    panel = list(stamp.models)
    renamed = [model.model_copy(update={"reported": ("newer",)}) for model in panel]
    assert calibration.stale(stamp.rubric.hash, stamp.prompts, panel) == []
    assert calibration.stale(stamp.rubric.hash, "other", panel) == ["the prompts have changed"]
    assert "now answers as newer" in calibration.stale(stamp.rubric.hash, stamp.prompts, renamed)[0]
    assert "is missing" in calibration.stale(stamp.rubric.hash, stamp.prompts, panel[1:])[0]

    edit_rubric(options={"question": "Are there options?"})
    judge("c.md", 4)
    refused = cli("calibrate", "--apply", "fit.json", "--judges", STATE[1])
    assert refused.exit_code == 2 and "the rubric has changed" in refused.stderr
    assert calibrate(*STATE).notes[0].startswith("Left out 1 record")


def test_no_cascade_skips_a_veto_or_goes_under_min_judges(judge, edit_rubric):
    def cascade(name, **changes):
        edit_rubric(id=name, **changes)
        judge("a.md", 4)
        label(a=4)
        return calibrate(*STATE, rubric=name, tolerate=0.9, confidence=0.5, first=["compat/b"]).calibration.cascade

    assert cascade("plain").signal.judges == ("compat/b",)
    assert cascade("two", min_judges=2) is None
    assert cascade("vetoed", min_judges=1, rollback={"veto": {"at": 0}}) is None
