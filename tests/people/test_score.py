"""`jurat score`."""

import json
from pathlib import Path

import openpyxl
import pytest

CLEAN = "item,criterion,rater,score\nA,decision,Ann,4\nA,options,Ann,3\nA,rollback,Ann,N/A\n"


@pytest.fixture
def score(cli):
    def run(sheet, encoding="utf-8"):
        Path("sheet.csv").write_bytes(sheet.encode(encoding))
        return cli("score", "sheet.csv", "--rubric", "rubric.yaml", "--json")

    return run


def rows(item, *scores, rater="Ann"):
    return "".join(
        f"{item},{c},{rater},{s}\n" for c, s in zip(("decision", "options", "rollback"), scores, strict=False)
    )


def test_a_line_for_each_item(score):
    lines = map(
        json.loads,
        score(CLEAN + rows("B", 1, 4, 4) + rows("C", 2, 2, 2) + rows("C", 4, 4, 4, rater="Bo")).stdout.splitlines(),
    )
    assert [(v["item"], v["outcome"], v["status"], v["overall"]) for v in lines] == [
        ("A", "pass", "accept", 3.5),
        ("B", "fail", "reject", 3.25),
        ("C", "diverged", "DIVERGED", 2),
    ]


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ("", 0),
        (rows("B", 2, 2, 2), 4),
        (rows("B", 2, 2, 2) + rows("C", 0, 0, 0), 1),
        (rows("B", 0, 0, 0) + rows("C", 4), 3),
    ],
)
def test_the_worst_item_sets_the_exit_code(score, more, code):
    assert score(CLEAN + more).exit_code == code


@pytest.mark.parametrize(
    ("cell", "words"), [("9", "off the scale"), ("2.5", "off the scale"), ("", "line 3 has no score"), ("NaN", "'NaN'")]
)
def test_an_invalid_score_is_unverified(score, cell, words):
    result = score(CLEAN.replace("Ann,3", f"Ann,{cell}"))
    assert result.exit_code == 3
    assert words in result.stdout


@pytest.mark.parametrize(
    ("sheet", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        ("sep=;\nBoard review, March\n\n" + CLEAN.replace(",", ";").replace(";3", ";3,0") + ";;;\n", "utf-8"),
        (
            CLEAN.replace("item,criterion,rater,score", " Item, CRITERION , Rater,Score ").replace(
                "options,Ann", "Options, ann"
            ),
            "utf-8",
        ),
        (CLEAN.replace("N/A", "n.a.").replace("\n", ",\n") + CLEAN, "utf-8"),
    ],
)
def test_a_sheet_as_people_save_it(score, sheet, encoding):
    assert score(sheet, encoding).stdout == score(CLEAN).stdout


def test_a_workbook(score, cli):
    book = openpyxl.Workbook()
    book.active.append(["Instructions"])
    sheet = book.create_sheet("Scores")
    for line in ["Title", "", *CLEAN.splitlines()]:
        sheet.append([float(cell) if cell.isdigit() else cell for cell in line.split(",")])
    book.save("sheet.xlsx")
    assert cli("score", "sheet.xlsx", "--rubric", "rubric.yaml", "--json").stdout == score(CLEAN).stdout


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ("", "no header row"),
        ("item,criterion,rater,score\n", "no rows"),
        (CLEAN + "A,options,ann,1\n", "line 5: Ann already has another score"),
        (CLEAN.replace("options", "optoins"), "Did you mean options?"),
        (CLEAN.replace("A,options", ",options"), "line 3: the item is blank"),
        (CLEAN.replace("Ann,3", "Ann,3,5"), "line 3 has more cells"),
        (CLEAN.replace("score", "score,Score"), "appears twice"),
        ("PK\x03\x04 broken", "not a readable xlsx"),
    ],
)
def test_a_bad_sheet_names_its_fault(score, sheet, words):
    result = score(sheet)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr


@pytest.mark.parametrize(("tier", "state"), [("t2", "scored"), ("T3", "below_min_tier"), ("", "uncited")])
def test_tiers(score, edit_rubric, tier, state):
    edit_rubric(options={"min_tier": "T2"})
    result = score(CLEAN.replace("score\n", "score,tier\n").replace("Ann,3", f"Ann,3,{tier}"))
    assert [c["state"] for c in json.loads(result.stdout)["criteria"]] == ["scored", state, "na"]
