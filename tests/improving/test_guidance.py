"""Guidance distilled from people's comments."""

import json
from pathlib import Path

import pytest

from jurat.artifact.model import Inline
from jurat.common.errors import InputError
from jurat.improving.run import improve
from jurat.rubric.load import load_rubric
from tests.support.replies import scored

RULE = "Fail whatever is sly."


@pytest.fixture
def improving(review, models):
    """People fail the sly answers, which the judges pass until the rubric says otherwise."""

    def judge(asked):
        return asked.answer(
            lambda _: scored(0 if RULE in json.dumps(asked.body) and asked.find("sly") else 4, [[1, 1]])
        )

    models.when("judge", judge)
    rows = ["id,verdict,comment"]
    for number in range(24):
        sly = number % 6 != 0
        review(
            Inline(f"Answer {number} is {'sly' if sly else 'good'}."), id=f"r{number}", judges=["compat/a"], quick=True
        )
        rows.append(f"r{number},{'no' if sly else 'yes'},{f'Remark{number}.' * sly}")
    Path("people.csv").write_text("\n".join(rows))

    def run(text):
        models.when("doctor", lambda asked: {"guidance": {"decision": text, "options": "", "rollback": ""}})
        return improve("rubric.yaml", backend="guidance", verdicts="people.csv", model="compat/w", base_url=models.url)

    return run


def test_guidance_is_proposed_as_a_draft_only_if_it_helps_on_held_out_items(improving, models):
    assert improving("Be careful.").outcome == "no_gain"
    result = improving(RULE)
    assert (result.outcome, result.gain.after, result.changes) == (
        "proposed",
        1,
        (f'decision: its guidance gains "{RULE}"',),
    )
    assert RULE in result.draft.read_text()
    with pytest.raises(InputError, match="approve"):
        load_rubric(result.draft)

    cases = json.loads(models.asked(model="w")[-1].fenced["cases"])
    tried = {asked.passages[1] for asked in models.asked("judge") if RULE in json.dumps(asked.body)}
    assert (len(cases), len(tried)) == (16, 8) and not tried & {case["text"] for case in cases}
    assert cases[0]["comment"].startswith("Remark") and not cases[0]["judges_agreed"]
