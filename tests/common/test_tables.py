"""No row of a sheet is dropped without a word."""

import csv
import random
from pathlib import Path

import openpyxl
import pytest

import jurat
from jurat.common.errors import InputError
from jurat.common.tables import open_table, read_table

pytestmark = pytest.mark.usefixtures("project")

HEADER = "item,criterion,rater,score,notes\n"
PASSES, FAILS = "plan,p-coverage,Ada,1,", "memo,p-coverage,Ada,0,"


def saved(text, encoding="utf-8"):
    Path("a.csv").write_text(text, encoding=encoding)
    return Path("a.csv")


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save("a.xlsx")
    return Path("a.xlsx")


def score(path):
    return jurat.score(path, rubric="trinity", only=["p-coverage"])


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        pytest.param(f'{HEADER}{PASSES}"good\n{FAILS}bad\n', "line 2: a quotation mark", id="never-closed"),
        pytest.param(f'{HEADER}{PASSES}"good\n{FAILS}"bad"\n', "line 2: a quotation mark", id="closed-by-the-next"),
        pytest.param(f'{HEADER}{PASSES}"\n{FAILS}"\n', "line 2: a quotation mark", id="ditto-marks"),
        pytest.param(f'{HEADER[:-6]}"notes\n{FAILS}"a"\n{PASSES}\n', "line 1: a quotation mark", id="in-the-header"),
        pytest.param(f"{FAILS}\n{HEADER}{PASSES}\n", "line 1 looks like a row", id="header-sorted-down"),
    ],
)
def test_a_row_that_would_go_unread_is_named(text, cause, separator):
    with pytest.raises(InputError, match=cause):
        score(saved(text.replace(",", separator)))


def test_the_same_in_a_manifest():
    with pytest.raises(InputError, match="line 2: a quotation mark"):
        jurat.estimate_batch(str(saved('id,text\n1,"Good\n2,Bad\n')), rubric="rubric.yaml", author="human")


@pytest.mark.parametrize("header", [HEADER, "What,Which,Who,How good\n", "item,mark\n", ""])
def test_a_second_worksheet_with_rows_is_refused(header):
    with pytest.raises(InputError, match="'First', and 'Second' from line 1"):
        score(workbook(First=HEADER + PASSES, Second=header + FAILS))


def test_a_worksheet_of_notes_is_named(caplog):
    assert list(score(workbook(About="How to score\nUse 0 or 1\nOwner,Ada", Scores=HEADER + PASSES))) == ["plan"]
    assert "'About' was taken for notes" in caplog.text


def test_a_sheet_as_excel_saves_it_on_windows():
    (row,) = read_table(saved(HEADER + "plan,p-coverage,Renée,1,", "cp1252"), ["item"])
    assert row.cells["rater"] == "Renée"


@pytest.mark.parametrize("held", [10, 20_000_000])
def test_whatever_a_csv_writer_wrote_is_read_back(monkeypatch, held):
    monkeypatch.setattr("jurat.common.sheets.MAX_HELD", held)
    chance = random.Random(3)
    parts = ["a", "b, ", '"', "\n", "\n\n", "1;", "é"]
    rows = [[str(n), *(f"<{''.join(chance.choices(parts, k=6))}>" for _ in "ab")] for n in range(500)]
    with Path("a.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([["id", "input", "output"], *rows])
    assert [cells for _, cells in open_table(Path("a.csv"), lambda cells: "output" in cells).rows()] == rows


def test_a_row_that_is_too_wide_stops_no_other():
    table = open_table(saved('id,text\n1,"two\nlines"\n2,a,b\n3,c\n'), lambda cells: "text" in cells)
    assert [(line, isinstance(cells, InputError)) for line, cells in table.rows()] == [(2, 0), (4, 1), (5, 0)]
