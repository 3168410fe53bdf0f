"""Rubrics and checklists load as people type them."""

from pathlib import Path

import pytest

import jurat
from jurat.common.errors import InputError
from jurat.rubric.load import load_rubric

pytestmark = pytest.mark.usefixtures("project")

OWN = """id: own
version: 1.0.0
scale: {min: 0, max: 1}
dimensions:
  - id: d
    criteria:
      - id: c
        question: Is it naïve?
        remedies:
          - HINT  # a comment
          - Another
"""
EAROS = """rubric_id: E-1
version: 1.0.0
kind: core_rubric
dimensions:
  - id: d
    criteria:
      - id: c
        question: Is it naïve?
        scale: [0, 1, 2, 3, 4]
        scoring_guide: {"0": None, "4": All}
        remediation_hints:
          - HINT  # a comment
          - Another
"""


def load(text, name="a.yaml"):
    Path(name).write_text(text, encoding="utf-8")
    return load_rubric(name)


@pytest.mark.parametrize("rubric", [OWN, EAROS], ids=["own", "earos"])
@pytest.mark.parametrize(
    "hint", ["Separate this from that: remove the names", "Name these:", "Limit: 1.10", "Use: [a, b]", "[TBD]", "1.10"]
)
def test_a_field_that_wants_text_gets_what_was_typed(rubric, hint):
    assert load(rubric.replace("HINT", hint)).criteria["c"].remedies == (hint, "Another")


@pytest.mark.parametrize("rubric", [OWN, EAROS], ids=["own", "earos"])
def test_a_real_mapping_is_still_no_text(rubric):
    with pytest.raises(InputError, match="string"):
        load(rubric.replace("HINT", "a: b\n            c: d"))


CHECKLISTS = {
    "numbered": "# T\n\n## A\n1. Dated. (must)\n\n## B\n2. Signed. (should)\n",
    "bullets": "- Dated, as it should be\n- **Should:** Signed\n\n## References\n- The handbook\n",
    "tasks": "- [ ] [MUST] Dated\n- [x] Signed (nice to have)\n\nSteps:\n\n1. Open it\n",
    "headings": "## Must have\n- [ ] Dated\n\n## Should have\n- [ ] Signed\n",
    "column": "| Item | Priority |\n|---|---|\n| Dated | MUST |\n| Signed | Should |\n",
    "letters": "| Item | MoSCoW |\n|---|---|\n| Dated | M |\n| Signed | S |\n",
    "yes-or-no": "| Item | Required? |\n|---|---|\n| Dated | Yes |\n| Signed | No |\n",
}


@pytest.mark.parametrize("form", CHECKLISTS)
def test_a_missed_must_fails_and_a_missed_should_is_conditional(form):
    must, should = load(CHECKLISTS[form], "list.md").criteria
    marks = {"pass": (1, 1), "conditional": (1, 0), "fail": (0, 1)}
    rows = (f"{item},{must},Ann,{a}\n{item},{should},Ann,{b}\n" for item, (a, b) in marks.items())
    Path("a.csv").write_text("item,criterion,rater,score\n" + "".join(rows))
    verdicts = jurat.score("a.csv", rubric="list.md")
    assert {item: verdict.outcome for item, verdict in verdicts.items()} == {item: item for item in marks}


def test_a_numbered_list_keeps_its_numbers_unless_they_restart():
    assert list(load(CHECKLISTS["numbered"], "a.md").criteria) == ["1", "2"]
    assert list(load(CHECKLISTS["numbered"].replace("2.", "1."), "b.md").criteria) == ["a-1", "b-1"]
