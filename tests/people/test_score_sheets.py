"""Score sheets as people lay them out, in `jurat score` and `jurat calibrate`."""

import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from jurat import InputError
from jurat.calibration.run import calibrate
from jurat.common.tables import read_table
from jurat.people.scoring import score

CRITERIA = ("decision", "options", "rollback")
ROWS = "".join(f"doc,{c},{who},{s}\n" for who in ("Ann", "Bo") for c, s in zip(CRITERIA, (4, 3, 3), strict=True))
LONG = "item,criterion,rater,score\n" + ROWS
WIDE = "item,rater,decision,options,rollback\ndoc,Ann,4,3,3\ndoc,Bo,4,3,3\n"
BY_RATER = "item,criterion,Ann,Bo,Average\ndoc,decision,4,4,0\ndoc,options,3,3,0\ndoc,rollback,3,3,0\n"

pytestmark = pytest.mark.usefixtures("project")


def saved(text, *merged):
    if not merged:
        Path("people.csv").write_text(text, encoding="utf-8")
        return Path("people.csv")
    book = openpyxl.Workbook()
    for line in text.splitlines():
        book.active.append([cell or None for cell in line.split(",")])
    for cells in merged:
        book.active.merge_cells(cells)
    book.save("people.xlsx")
    return Path("people.xlsx")


def scored(*sheet):
    return score(saved(*sheet), rubric="rubric.yaml")


def measured(*sheet):
    Path("judges.csv").write_text(LONG, encoding="utf-8")
    return calibrate(saved(*sheet), "judges.csv", scale="0-4")


@pytest.mark.parametrize(
    "sheet",
    [
        [WIDE],
        [BY_RATER],
        [WIDE + "Average:,,0,0,0"],
        ["Document,Aspect,Reviewer,Rating\n" + ROWS],
        ["File,Question,Annotator,Grade\n" + ROWS],
        ["Document\nDocument,Reviewer,Decision,Options,Rollback,Question,Total\ndoc,Ann,4,3,3,?,10\ndoc,Bo,4,3,3,?,10"],
        [WIDE.replace("4,3,3", "4/4,3 / 4,3 out of 4")],
        [WIDE.replace("doc,Bo", ",Bo"), "A2:A3"],
        ["Scores\n" + WIDE.replace("3,3", "3,"), "A1:G1", "D3:E3", "D4:E4"],
        ["item,rater,Marks\n,,decision,options,rollback\ndoc,Ann,4,3,3\ndoc,Bo,4,3,3", "A1:A2", "B1:B2", "C1:E1"],
        [WIDE.replace("rollback", "rollback,notes"), "F1:G1"],
        [WIDE.replace("\ndoc,Bo", "\n\ndoc,Bo"), *(f"{column}2:{column}3" for column in "ABCDE")],
    ],
)
def test_every_layout_gives_the_same(sheet):
    assert scored(*sheet) == scored(LONG)
    assert measured(*sheet).criteria == measured(LONG).criteria


@pytest.mark.parametrize("read", [scored, measured])
@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        (["Scores\nThing;Who;decision\na;b;1"], "column item. The columns found are 'Thing', 'Who', 'decision'"),
        (["Document,File,rater,decision\na,b,c,1"], "which column is the item. Name one of 'Document', 'File'"),
        (["item,criterion,rater,Grade,Points\na,options,c,1,2"], "which column is the score"),
        (["item,rater,opts\ndoc,Ann,1"], "It has 'item', 'rater', 'opts'. For 'opts': Did you mean options"),
        ([WIDE.replace("doc,Bo", ",Bo") + ",Cy,1,1,1", "A2:A3"], "line 4: the item is blank"),
    ],
)
def test_a_fault_is_named(read, sheet, words):
    with pytest.raises(InputError, match=words):
        read(*sheet)


def test_any_table_lists_the_columns_that_it_has():
    with pytest.raises(InputError, match="columns found are 'Source', 'Tier'"):
        read_table(saved("Source\tTier\na\tT1"), ["file"])


def test_a_vast_merged_range_meets_the_limit(monkeypatch):
    monkeypatch.setattr("jurat.common.sheets.MAX_CELLS", 1_000)
    with pytest.raises(InputError, match="past the limit"):
        read_table(saved("item,a\nx,y\n" + "x\n" * 30, "B2:CZ32"), ["item"])


def test_bad_cells_are_listed_together():
    with pytest.raises(InputError) as error:
        measured("item,rater,Decision,Options\n" + "".join(f"doc,r{n},3?,4/5\n" for n in range(6)))
    lines = [line.strip() for line in str(error.value).splitlines()]
    assert lines[1:3] == [
        "line 2 has '3?' for a score, in the column 'Decision'",
        "line 2 has '4/5' for a score, in the column 'Options'",
    ]
    assert (len(lines), lines[-1]) == (12, "and 2 more")


@pytest.mark.parametrize(
    "sheet",
    [
        WIDE.replace("Bo,4,3", "Bo,4,"),
        WIDE.replace("Bo,4,3", "Bo,4,3/5"),
        WIDE.replace(",rollback", "").replace("3,3", "3"),
        BY_RATER.replace("options,3,3", "options,3,"),
        BY_RATER.replace("doc", "other") + "doc,options,,,",
    ],
)
def test_a_wide_sheet_with_a_gap_is_unverified(sheet):
    assert scored(sheet)["doc"].outcome == "unverified"


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        (WIDE.replace("rollback", "rolling"), "no criterion 'rolling'. Did you mean rollback"),
        (WIDE.replace("rollback", "rollback,security").replace("3,3", "3,3,0"), "Is an --overlay missing"),
        ("item,criterion,score\ndoc,options,3", "no column rater"),
    ],
)
def test_score_drops_no_score_in_silence(sheet, words):
    with pytest.raises(InputError, match=words):
        scored(sheet)


@pytest.mark.parametrize(("tier", "state"), [("T2", "scored"), ("", "uncited")])
def test_a_tier_holds_for_its_row(edit_rubric, tier, state):
    edit_rubric(options={"min_tier": "T2"})
    verdict = scored(WIDE.replace("rollback", "rollback,tier").replace("3,3", f"3,3,{tier}"))["doc"]
    assert verdict.criteria[1].state == state


@pytest.mark.parametrize("sheet", [WIDE, LONG])
def test_a_mismatch_that_leaves_no_verdict_comes_first(review, sheet):
    review()
    fitness = calibrate(saved(sheet.replace("rollback", "Rolling")), ".jurat/reviews").fitness
    assert "'Rolling'" in fitness.statement.split(".")[0] and "Did you mean rollback?" in fitness.statement
    assert fitness.more_labels is None and "Label about" not in fitness.statement


def test_every_unmatched_name_is_noted():
    result = measured(WIDE.replace("rollback", "rollback,Total,Page").replace("3,3", "3,3,10,1"))
    assert result.notes == ("Columns that match nothing, and were left out: 'Total', 'Page'.",)
    assert result.fitness.statement.startswith("Too few labels")
    assert len(measured(LONG + "".join(f"doc,x{n},Ann,1\n" for n in range(8))).notes) == 8


def test_score_needs_no_numpy():
    saved(WIDE)
    code = "import sys, jurat; jurat.score('people.csv', rubric='rubric.yaml'); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
