"""A text that no judge can hold costs work in proportion to its length, however many criteria cite all of it."""

import json
from pathlib import Path

import pytest
import yaml
from PIL import Image

from jurat.artifact import model
from jurat.engine.passes import prefix
from tests.support.replies import found, sound

CRITERIA, PARAGRAPHS, CONTEXT = 48, 400, 24_000


def citing_everything(asked):
    if asked.role != "extractor":
        return sound(asked)
    everything = [[min(asked.passages), max(asked.passages)]]
    return asked.answer(lambda _: found(everything))


@pytest.fixture
def long_document(models, edit_rubric):
    models.script = citing_everything
    criterion = yaml.safe_load(Path("rubric.yaml").read_text(encoding="utf-8"))["dimensions"][0]["criteria"][-1]
    edit_rubric(dimensions=[{"id": "all", "criteria": [criterion | {"id": f"c{n}"} for n in range(CRITERIA)]}])
    Path("jurat.toml").write_text(f'[models."compat/a"]\ncontext = {CONTEXT}\n')
    Path("doc.md").write_text("".join(f"Paragraph {n} says {'this and that, ' * 12}\n\n" for n in range(PARAGRAPHS)))


def test_its_lead_ins_are_found_once_and_what_cannot_fit_is_never_rendered(long_document, review, monkeypatch):
    searches, rendered = [], []
    lead_ins_of, material = model.lead_ins_of, prefix.material
    monkeypatch.setattr(model, "lead_ins_of", lambda passages: searches.append(1) or lead_ins_of(passages))
    monkeypatch.setattr(prefix, "material", lambda s, **how: rendered.append(len(s.passages)) or material(s, **how))
    record = review(judges=["compat/a"])
    assert record.outcome == "unverified" and "its evidence alone is past the model's context" in record.reasons[0]
    assert len(searches) == 1
    assert max(rendered) < PARAGRAPHS and sum(rendered) <= 2 * PARAGRAPHS


def test_a_context_with_no_room_for_the_rubric_is_given_up_early(long_document, review, models):
    Path("jurat.toml").write_text('[models."compat/a"]\ncontext = 4096\n')
    record = review(judges=["compat/a"], rubric="adr")
    assert record.outcome == "unverified" and "a larger context" in record.reasons[0]
    assert len(models.requests) < 10


def test_an_image_that_the_extractor_could_not_see_reaches_a_judge_that_is_shown_only_evidence(models, review):
    Path("jurat.toml").write_text(f'[models."compat/b"]\nimages = true\ncontext = {CONTEXT}\n')
    Image.effect_noise((600, 400), 60).save("page.png")
    text = "".join(f"Paragraph {n} says {'this and that, ' * 12}\n\n" for n in range(PARAGRAPHS))
    Path("doc.md").write_text(f"{text}![](page.png)\n")
    assert review().exit_code == 0
    (asked,) = models.asked("judge", "b")
    assert len(asked.passages) < PARAGRAPHS and "image_url" in json.dumps(asked.body)
