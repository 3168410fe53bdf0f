"""A plain pass or fail with a comment, and the folder that labels are kept in."""

from pathlib import Path

import pytest

from jurat.common.config import REVIEWS
from jurat.common.files import write_whole
from jurat.people.labels import LABELS, OVERALL, comment_by, labels_by, to_label
from jurat.record.store.save import prepare_folder


def test_a_plain_verdict_is_a_label_and_can_be_corrected(review, cli):
    record = review()
    said = cli("label", "doc.md", "Reject", "--by", "Ada", "--comment", "=1+1; -no rollback\nplan")
    assert said.exit_code == 0 and labels_by("ada", record, LABELS) == {OVERALL: "fail"}
    assert comment_by("ada", record, LABELS) == "=1+1; -no rollback\nplan" and "'=1+1" in LABELS.read_text()
    assert [len(each) for each in to_label("Ada", REVIEWS, LABELS)] == [0, 1]

    again = cli("label", "doc.md", "pass", "--by", "Ada")
    assert again.exit_code == 2 and "already labelled this text" in again.stderr
    assert cli("label", "doc.md", "yes", "options=3", "--by", "Ada", "--replace").exit_code == 0
    assert labels_by("Ada", record, LABELS) == {OVERALL: "pass", "options": "3"}
    assert comment_by("Ada", record, LABELS) == ""


def test_a_word_that_is_no_verdict_saves_nothing(review, cli):
    review()
    result = cli("label", "doc.md", "maybe", "--by", "Ada")
    assert result.exit_code == 2 and "not a verdict" in result.stderr and not LABELS.exists()


@pytest.mark.parametrize("write", [lambda path: write_whole(path, b""), prepare_folder])
def test_whatever_makes_the_state_folder_keeps_it_out_of_git(project, write):
    write(Path(".jurat/deep/file"))
    assert Path(".jurat/.gitignore").read_text() == "*\n"


def test_calibrate_keeps_the_state_folder_out_of_git(project, cli):
    for name, who in (("people.csv", "rater"), ("judges.csv", "judge")):
        Path(name).write_text(f"item,criterion,{who},score\n" + "".join(f"{n},c,x,{n % 5 + 1}\n" for n in range(12)))
    cli("calibrate", "--human", "people.csv", "--judges", "judges.csv", "--scale", "1-5")
    assert Path(".jurat/calibration.html").exists() and Path(".jurat/.gitignore").read_text() == "*\n"


def test_a_sheet_gets_its_folder_or_says_why_not(review, cli):
    review()
    assert cli("label", "doc.md", "pass", "--by", "Ada", "--labels", "new/labels.csv").exit_code == 0
    refused = cli("label", "doc.md", "pass", "--by", "Ada", "--labels", "doc.md/labels.csv")
    assert refused.exit_code == 2 and "could not be written" in refused.stderr
