"""`jurat rubric import`: a draft holds what its source says, and nothing more."""

import json
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest

import jurat
from jurat import InputError
from jurat.importing import import_rubric
from jurat.rubric.drafts import approve_rubric

GRID = [
    ["Category", "Criterion", "Weight", "Strong (2)", "Fair (1)", "Weak (0)"],
    ["Content", "Accuracy", "50%", "No errors", "One error", "Two, or more"],
    ["", "Sources", "30%", "All cited", "", "None cited"],
    ["Form", "Length", "20%", "One page", "Two pages", "Longer"],
]


def imported(name, text=None, **options):
    if text is not None:
        Path(name).write_text(text, encoding="utf-8")
    draft = import_rubric(name, "draft.yaml", force=True, **options)
    return draft, {c.id: c for d in draft.dimensions for c in d.criteria}


def verdict(**scores):
    approve_rubric("draft.yaml", by="Ann")
    rows = [f"x,{name},ann,{score}" for name, score in scores.items()]
    Path("sheet.csv").write_text("\n".join(["item,criterion,rater,score", *rows]), encoding="utf-8")
    return jurat.score("sheet.csv", rubric="draft.yaml")["x"]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "md"])
def test_a_grid_keeps_its_weights_and_anchors(project, kind):
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in [["Essay rubric"], [], *GRID]:
            book.active.append([float(cell[:-1]) / 100 if cell.endswith("%") else cell for cell in row])
        book.save("grid.xlsx")
    text = {
        "csv": "\ufeffName;Essay rubric\n\n" + "\n".join(map(";".join, [*GRID, ["Total", "", "100%"]])),
        "md": "\n".join(f"|{'|'.join(row)}|" for row in [GRID[0], "------", *GRID[1:]]),
    }
    draft, criteria = imported(f"grid.{kind}", text.get(kind), pass_at=1.5)
    assert [c.weight * 100 for c in criteria.values()] == [50, 30, 20]
    assert criteria["sources"].anchors == {"0": "None cited", "2": "All cited"}
    assert draft.human_reviewed is False
    result = verdict(accuracy=2, sources=1, length=0)
    assert (result.overall, result.status) == (Fraction(13, 10), "FAIL")


def test_a_row_for_each_level(project):
    text = "criterion,weight,score,description\nTone,2,1,Rude\n,,3,Flat\nTone,,5,Warm\nPace,,1,Slow\n"
    draft, criteria = imported("levels.csv", text)
    assert (str(draft.scale), criteria["tone"].weight) == ("1 to 5 in steps of 2", 2)
    assert criteria["tone"].anchors == {"1": "Rude", "3": "Flat", "5": "Warm"}
    assert "weights: none is given for pace" in draft.lacks[0]


def test_nothing_is_invented(cli):
    Path("bare.csv").write_text("Criterion,Good,Poor\nTone,Warm,Rude\n", encoding="utf-8")
    lacks = json.loads(cli("rubric", "import", "bare.csv", "--json").stdout)["lacks"]
    assert [lack.partition(":")[0] for lack in lacks[:4]] == ["scale", "weights", "anchors", "statuses"]
    text = Path("bare.draft.yaml").read_text(encoding="utf-8")
    assert "weight:" not in text and "  anchors:" not in text and "Good: Warm" in text
    assert "scale: is required" in cli("rubric", "approve", "bare.draft.yaml", "--by", "Ann").stderr
    assert "already exists" in cli("rubric", "import", "bare.csv").stderr
    assert cli("rubric", "import", "bare.csv", "--scale", "0-1", "--force").exit_code == 0
    assert Path("bare.draft.yaml.bak").read_text(encoding="utf-8") == text
    assert cli("rubric", "approve", "bare.draft.yaml", "--by", "Ann").exit_code == 0


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", "criterion,weight\nTone,high", "line 2: weight: 'high' is not a plain number"),
        ("a.csv", 'criterion,weight\nTone,"1,000"', "not a plain number"),
        ("a.csv", "criterion,weight\n,2", "line 2: this row does not say"),
        ("a.csv", "criterion,weight\nTone,1\nTone,2", "line 3: the same criterion is on line 2"),
        ("a.csv", "criterion,weight\nTone, warm,2", "more cells"),
        ("a.csv", "x,y\n1,2", "found no rows"),
        ("a.yaml", "- {type: contains, value: x}", "no assertion that a judge could take"),
        ("a.yaml", "- {requirement: x, weight: [1]}", "criterion 1: weight"),
        ("a.json", "{}", "not a promptfoo or autorubric"),
        ("a.txt", "Be clear.", "--model"),
    ],
)
def test_what_is_not_understood_is_refused(project, name, text, words):
    with pytest.raises(InputError, match=words):
        imported(name, text)
    assert not Path("draft.yaml").exists()


AUTORUBRIC = """\
rubric:
  guidelines: Judge the answer alone.
  sections:
    - name: Facts
      criteria:
        - {name: margin, weight: 5, requirement: States the margin}
        - {name: guess, weight: -15, requirement: Guesses at the cause}
    - criteria:
        - name: tone
          requirement: How polite is it?
          options:
            - {label: Warm, value: 1}
            - {label: Civil, value: 0.67}
            - {label: Curt, value: 0.33}
            - {label: Rude, value: 0}
            - {label: No reply, value: 0, na: true}
"""


def test_autorubric_penalties_count_against(project):
    draft, criteria = imported("auto.yaml", AUTORUBRIC)
    assert (criteria["guess"].weight, criteria["guess"].mode, criteria["tone"].weight) == (15, "prohibition", 10)
    assert (criteria["tone"].anchors["1"], criteria["tone"].scale.na) == ("Curt", True)
    assert draft.description == "Judge the answer alone." and not draft.statuses
    assert verdict(margin=1, guess="Fail", tone=3).overall == Fraction(1, 2)


PROMPTFOO = """\
assertionTemplates:
  polite: {type: llm-rubric, value: Is polite, metric: polite, weight: 3}
defaultTest:
  assert:
    - $ref: '#/assertionTemplates/polite'
    - {type: icontains, value: refund}
tests:
  - assert:
      - {type: g-eval, value: [Is brief, Is clear], metric: style}
      - {type: not-model-graded-closedqa, value: 'Blames {{name}}', metric: blame}
"""


@pytest.mark.parametrize(
    ("threshold", "scores", "status"),
    [
        ("", (1, 0.7, 1), "PASS"),
        ("", (1, 0.69, 1), "FAIL"),
        ("", (1, 1, 0), "FAIL"),
        ("    threshold: 0.7", (1, 0.5, 0), "PASS"),
        ("    threshold: 0.7", (1, 0.4, 0), "FAIL"),
    ],
)
def test_promptfoo_thresholds_keep_their_meaning(project, threshold, scores, status):
    draft, criteria = imported("promptfooconfig.yaml", PROMPTFOO + threshold)
    assert criteria["blame"].mode == "prohibition"
    assert all(words in " ".join(draft.lacks) for words in ("icontains refund", "variables", "default of 0.7"))
    assert verdict(**dict(zip(criteria, scores, strict=True))).status == status


PROSE = """\
Score each point from 1 to 3. An essay passes with an average of 2.

Accuracy matters most, at 60%: every figure must
match its source. Give 3 when none is wrong.

Tone should suit a customer. Late essays are returned unread.
"""


def figure(number, quote):
    return {"number": number, "quote": quote}


def item(name, quote, weight=None, levels=()):
    return {"name": name, "quote": quote, "category": "", "is_fault": False, "weight": weight, "levels": levels}


def test_prose_keeps_only_what_is_in_the_source(project, monkeypatch):
    levels = [figure(3, "Give 3 when none is wrong"), figure(1, "Give 1 when many are wrong")]
    reading = {
        "criteria": [
            item("Accuracy", "Every figure must match its source", figure(60, "at 60%"), levels),
            item("Tone", "Tone should suit a customer", figure(40, "Tone should suit")),
            item("Suit", "should suit a customer", figure(60, "at 60%")),
            item("Wit", "It should be witty"),
        ],
        "lowest": figure(1, "from 1 to 3"),
        "highest": figure(3, "from 1 to 3"),
        "pass_mark": figure(2, "passes with an average of 2"),
    }
    replies = ["{}", json.dumps(reading)]

    async def send(chat, body):
        assert PROSE in body["messages"][-1]["content"]
        return {"choices": [{"message": {"content": replies.pop(0)}, "finish_reason": "stop"}]}

    monkeypatch.setattr("jurat.providers.adapters.chat.Chat.send", send)
    draft, criteria = imported("guide.txt", PROSE, model="compat/a", base_url="http://127.0.0.1:9/v1")
    assert {name: c.weight for name, c in criteria.items()} == {"accuracy": 60, "tone": 1, "suit": 1}
    assert criteria["accuracy"].question == "every figure must match its source."
    assert criteria["accuracy"].anchors == {"3": "Give 3 when none is wrong."}
    assert (str(draft.scale), draft.statuses[0].when.overall_below) == ("1 to 3 in steps of 1", 2)
    assert sum(lack.startswith("Left out") for lack in draft.lacks) == 4 and "Late essays" in draft.lacks[-1]
    assert "witty" not in Path("draft.yaml").read_text(encoding="utf-8")


@pytest.mark.parametrize("weight", ["0.5", "0,5", "50 %", "5E-01", "０．５"])
def test_a_weight_as_people_write_it(project, weight):
    assert imported("a.csv", f"criterion;weight\nTone;{weight}")[1]["tone"].weight == Fraction(1, 2)


@pytest.mark.parametrize("mark", ["nan", "inf"])
def test_a_pass_mark_that_is_no_number_is_bad_input(project, mark):
    with pytest.raises(InputError, match="--pass-at takes a number"):
        imported("a.csv", "Criterion,Weight\nClear,1\n", pass_at=float(mark))
