"""Which of people's verdicts an artifact is shown."""

import json
import random

import pytest

from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError
from jurat.engine.precedents.ranking import PrecedentIndex
from jurat.record.labelled.model import Labelled, Work
from jurat.rubric.load import load_rubric

RUBRIC = load_rubric("faithfulness")
FILLER = "The committee met and noted the minutes. " * 8


def said(name, text, verdict="pass", *, input="", sources=(), **more):
    return Labelled(name, Work(text, input, sources), (verdict,), "sheet: line 1", **more)


def crowd(count):
    return [said(f"n{n}", f"Topic{n} is {n}. {FILLER}", ("pass", "fail")[n % 2], input=f"q{n}") for n in range(count)]


def shown(entries, work, budget=6000):
    return [precedent for _, precedent in PrecedentIndex(entries, RUBRIC, budget).choose(work).shown]


def test_the_same_input_comes_first_and_then_the_nearest_fail_and_pass():
    near = [said("bad", "Otters juggle pebbles daily.", "fail"), said("good", "Otters juggle stones.")]
    same = said("same", "No idea.", "fail", input="Why?", sources=("A  source.",))
    other_sources = said("other", "Nothing.", input="Why?", sources=("Another source.",))
    chosen = shown([*crowd(300), *near, same, other_sources], Work("Otters juggle pebbles.", "Why?", ("A source.",)))
    assert [(p.id, p.same_input) for p in chosen[:3]] == [("same", True), ("bad", False), ("good", False)]
    assert sum(p.same_input for p in chosen) == 1 and 1500 < sum(p.tokens for p in chosen[1:]) <= 2000


def test_a_set_that_fits_is_the_same_for_every_row_whatever_its_order():
    entries = crowd(20)
    first = shown(entries, Work("Topic3 again."))
    assert len(first) == 20 and first == shown(entries[::-1], Work("Topic17 again."))


@pytest.mark.parametrize("count", [5, 300])
def test_no_text_is_shown_its_own_label_under_any_id(count):
    entries = crowd(count)
    entries += [said("twin", entries[1].work.text.replace(" ", "\n "), input="another question")]
    random.Random(count).shuffle(entries)
    choice = PrecedentIndex(entries, RUBRIC, 6000).choose(Work(f" Topic1 is 1.\r\n{FILLER}", "q1"))
    assert choice.shown and not {"n1", "twin"} & {precedent.id for _, precedent in choice.shown}
    assert [hold.reason for hold in choice.holds] == ["a person failed this very text, as n1"]


def test_a_short_answer_that_failed_for_another_question_holds_nothing():
    book = PrecedentIndex([said("a", "Paris", "fail", input="Capital of Spain?")], RUBRIC, 6000)
    assert not book.choose(Work("Paris", "Capital of France?")).holds
    assert book.choose(Work("Paris", "Capital of Spain?")).holds


def test_the_sources_of_another_input_are_cut_to_what_bears_on_the_marks():
    source = f"{FILLER * 9}The bridge opened in 1932. {FILLER * 9}"
    entry = said("a", "The bridge opened in 1923.", "fail", sources=(source,), marks=("opened in 1923",))
    (precedent,) = shown([entry], Work("Something else."))
    assert precedent.sources == "[…] The bridge opened in 1932. […]"


def test_a_word_that_is_no_verdict_is_named():
    with pytest.raises(InputError, match="line 1: 'perhaps' is not a verdict"):
        shown([said("a", "Text.", "perhaps")], Work("Other."))


def test_enough_on_the_same_input_are_shown_alone():
    same = [said(f"s{n}", f"Answer {n}.", input="Why?") for n in range(2)]
    assert [p.id for p in shown([*same, *crowd(9)], Work("Because.", "Why?"))] in (["s0", "s1"], ["s1", "s0"])


def test_a_long_conversation_is_shown_by_what_the_assistant_did_and_only_on_its_own_input():
    turns = [
        {"role": "system", "content": FILLER * 40},
        {"role": "user", "content": "Cancel it."},
        {"role": "assistant", "content": "I have refunded you."},
    ]
    text = read_artifact([Inline(json.dumps(turns), "conversation.json")]).sources[0].text
    entries = [said("run", text, "fail", input="Cancel an order.")]
    (precedent,) = shown(entries, Work("Done.", "Cancel an order."))
    assert precedent.text == "Assistant (turn 3): I have refunded you."
    assert shown(entries, Work("Done.", "Book a seat.")) == []
