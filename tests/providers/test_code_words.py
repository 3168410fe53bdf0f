"""Servers that count no tokens."""

import re
from pathlib import Path

import pytest
import standin_server

from tests.support.replies import sound

CUTS = {
    "nothing": lambda text: text,
    "start": lambda text: text[-16_000:],
    "middle": lambda text: text[:8_000] + text[-8_000:],
    "end": lambda text: text[:16_000],
    "all": lambda text: "",
}


@pytest.fixture
def uncounted(models, monkeypatch):
    monkeypatch.setattr(standin_server, "restyled", lambda path, response, context: response | {"usage": None})

    def serve(cut, paragraphs):
        def script(asked):
            if "CODE WORD" not in asked.text:
                return sound(asked)
            return {"words": re.findall(r"CODE WORD: (\w+)", CUTS[cut](asked.text))}

        models.script = script
        Path("doc.md").write_text("".join(f"Clause {n} says {'this and that, ' * 5}\n\n" for n in range(paragraphs)))

    return serve


def probes(models):
    return sum("CODE WORD" in asked.text for asked in models.requests)


@pytest.mark.parametrize("cut", CUTS)
def test_a_long_prompt_must_be_shown_to_be_read_whole(uncounted, review, models, cut):
    uncounted(cut, paragraphs=400)
    record = review(judges=["compat/a"])
    assert (record.outcome, probes(models)) == ("pass" if cut == "nothing" else "unverified", 1)
    assert cut == "nothing" or "Set `context`" in record.reasons[0]


def test_a_short_prompt_or_a_declared_context_needs_no_test(uncounted, review, models):
    uncounted("all", paragraphs=5)
    assert review(judges=["compat/a"]).outcome == "pass"
    uncounted("all", paragraphs=400)
    Path("jurat.toml").write_text('[models."compat/a"]\ncontext = 64000\n')
    assert (review(judges=["compat/a"]).outcome, probes(models)) == ("pass", 0)


@pytest.mark.parametrize(("cut", "outcome"), [("all", "pass"), ("start", "unverified")])
def test_an_ordinary_prompt_is_refused_only_on_a_sign_of_a_cut(uncounted, review, cut, outcome):
    uncounted(cut, paragraphs=150)
    assert review(judges=["compat/a"]).outcome == outcome
