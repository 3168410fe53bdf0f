"""After an edit, only what it could affect is asked again, and the result is that of a review from scratch."""

import json
import random
from pathlib import Path

import pytest
from PIL import Image

import jurat
from jurat.engine.passes.changes import compare
from tests.support.fakes import Raw
from tests.support.replies import defect, found, scored, sound

NAMES = ("decision", "options", "rollback")


def filler(number):
    return f"Note {number} is background, and it goes on at some length about nothing that any criterion asks about."


def paragraphs():
    text = [filler(number) for number in range(45)]
    text[0], text[20] = "# The plan for moving the orders", "## The way back"
    text[5], text[7] = (f"The decision is stated here in its {part} part, with an owner." for part in ("1st", "2nd"))
    text[12] = "The options were all weighed, and each of them has an owner."
    text[25] = "The rollback takes one command, and that command has an owner."
    return text


def deterministic(asked):
    """Evidence is a passage that names the criterion. One that says "withdrawn" counts against it."""

    def said(name):
        about = [span for span in asked.find(name) if not asked.passages[span[0]].startswith("Aside")]
        against = [span for span in about if "withdrawn" in asked.passages[span[0]]]
        owned = any("owner" in asked.passages[first] for first, _ in about)
        return [span for span in about if span not in against], against, owned

    def extract(name):
        supports, against, owned = said(name)
        if asked.changed and not any(number in asked.changed for number, _ in supports + against):
            return []
        return found(supports, against, "sufficient" if supports else "none", [] if owned else ["an owner"])

    def judge(name):
        supports, against, owned = said(name)
        texts = [asked.passages[first][:50] for first, _ in supports]
        score = 0 if against or not supports else 2 + owned + (len(supports) > 1)
        return scored(score, asked.find(name), rationale=" / ".join(texts))

    return asked.answer({"extractor": extract, "judge": judge}.get(asked.role, lambda _: []))


@pytest.fixture
def revise(models, review):
    """Review the first version, then give a function that reviews another."""
    models.script = deterministic

    def run(text, **options):
        Path("doc.md").write_text("\n\n".join(text), encoding="utf-8")
        models.requests.clear()
        return review(**options)

    run(paragraphs())
    return run


def changed(*edits):
    """The paragraphs, with each (position, text) put in place. None deletes."""
    return [text for text in (dict(enumerate(paragraphs())) | dict(edits)).values() if text]


def rejudged(models):
    return {name for asked in models.asked("judge") for name in asked.criteria}


def reused(result):
    return {name for seat in result.findings.seats for name, answer in seat.answers.items() if answer.reused}


def substance(result):
    seats = [{name: (a.score, a.cited, a.rationale) for name, a in s.answers.items()} for s in result.findings.seats]
    return result.status, result.overall, result.criteria, seats


def test_an_edit_away_from_the_evidence_is_searched_and_challenged_but_not_judged(models, revise):
    text = changed((2, f"{filler(2)}\n\n{filler(99)}"))
    result = revise(text)
    search, *rechecks, challenge = models.requests
    assert [(asked.role, filler(99) in asked.text, filler(40) in asked.text) for asked in rechecks] == [
        ("recheck", True, False)
    ] * 2
    assert (search.role, filler(99) in search.text, filler(40) in search.text) == ("extractor", True, False)
    assert (challenge.role, len(challenge.passages)) == ("challenger", 46)
    assert reused(result) == set(NAMES) == {name for name, e in result.findings.evidence.items() if e.reused}
    assert (result.criteria[2].evidence[0].text, result.criteria[2].evidence[0].lines) == (text[25], (53, 53))
    assert [model.reported for model in result.stamp.models] == [("a",), ("a",), ("b",), ("b",)]
    assert jurat.validate(result.saved.json).valid
    assert (revise(text).findings, models.requests) == (result.findings, [])
    assert (reused(revise(paragraphs())), models.requests) == (set(), [])


@pytest.mark.parametrize("recheck", [{"agree": []}, "garbage"], ids=["it-sees-a-bearing", "it-fails"])
def test_every_judge_is_shown_an_edit_that_the_extractor_and_the_challenger_miss(models, revise, recheck):
    def judge(asked):
        return asked.answer(lambda _: scored(0 if "is withdrawn" in asked.text else 4, asked.find()[:1]))

    models.when("judge", judge)
    models.when("recheck", lambda asked: recheck if "is withdrawn" in asked.text else None)
    result = revise([*paragraphs(), "The first section is withdrawn."])
    assert (result.status, reused(result)) == ("reject", set())


def test_a_defect_follows_its_words_and_goes_when_either_side_is_mended(models, revise):
    def extract(asked):
        reply, here, there = deterministic(asked), asked.find("40 ms"), asked.find("400 ms")
        if here and there:
            reply["defects"].append(defect(here, "40 ms", vs=str(there[0][0]), vs_words="400 ms", criterion="options"))
        return reply

    models.when("extractor", extract)
    claim, other = (9, "The latency budget of the checkout is 40 ms."), (38, "The checkout's latency budget is 400 ms.")
    assert not [found for found in revise(changed(claim)).defects if found.places]
    (first,) = (found for found in revise(changed(claim, other)).defects if found.places)
    assert len(models.asked("extractor")[0].passages) < 45
    (moved,) = (found for found in revise(changed(claim, other, (2, None))).defects if found.places)
    assert (moved.id, moved.state, first.places[0].lines, moved.places[0].lines) == (
        first.id,
        "confirmed",
        (19, 19),
        (17, 17),
    )
    assert not [found for found in revise(changed(claim, (2, None))).defects if found.places]


def test_moved_lines_alone_change_nothing(models, revise):
    result = revise(["\n\n", *paragraphs()])
    assert (models.requests, result.criteria[0].evidence[0].lines) == ([], (15, 15))
    revise(changed((25, filler(30)), (30, paragraphs()[25])))
    assert rejudged(models) == set()


@pytest.mark.parametrize(
    ("edits", "names", "status"),
    [
        pytest.param(
            [(25, "The rollback takes two commands, and nobody runs them.")], {"rollback"}, "amend", id="reworded"
        ),
        pytest.param([(5, None), (7, None)], {"decision"}, "reject", id="deleted"),
        pytest.param(
            [(40, "On reflection, the decision that was taken above is withdrawn.")],
            {"decision"},
            "reject",
            id="withdrawn",
        ),
        pytest.param([(5, paragraphs()[7]), (7, paragraphs()[5])], {"decision"}, "accept", id="reordered"),
        pytest.param(
            [(24, "## Ideas that we rejected"), (28, "## The way back")], {"rollback"}, "accept", id="heading"
        ),
    ],
)
def test_a_criterion_whose_evidence_changed_is_judged_again(models, revise, edits, names, status):
    text = changed(*edits)
    result = revise(text)
    assert (rejudged(models), reused(result), result.status) == (names, set(NAMES) - names, status)
    assert substance(result) == substance(revise(text, cache=False))


def test_new_gaps_in_the_same_evidence_are_judged_again(models, revise):
    def extract(asked):
        return asked.answer(lambda name: found(asked.find(name), [], "partial", ["a date"]) if name == NAMES[2] else [])

    before = revise(paragraphs()).findings.evidence["rollback"]
    models.when("extractor", extract)
    after = revise(changed((40, filler(99)))).findings.evidence["rollback"]
    assert (after.supports, after.gaps, rejudged(models)) == (before.supports, ("a date",), {"rollback"})


def test_lost_evidence_is_looked_for_in_the_whole_artifact(models, revise):
    revise(changed((12, None)))
    assert (models.asked("extractor")[-1].criteria, len(models.asked("extractor")[-1].passages)) == (["options"], 44)


def test_a_judges_own_citation_is_watched_too(models, revise):
    aside = "Aside: the extractor overlooks that the rollback was never tried."
    Path(".jurat/calls.sqlite").unlink()
    revise(changed((35, aside)))
    assert reused(revise(changed((35, aside), (2, filler(99))))) == set(NAMES)
    revise(changed((35, aside), (36, filler(98))))
    assert (rejudged(models), aside in models.asked("judge")[0].text) == ({"rollback"}, True)
    revise(changed((35, None), (36, filler(98))))
    assert rejudged(models) == {"rollback"}


def test_a_changed_image_is_changed_evidence(models, revise):
    Path("jurat.toml").write_text('[models."compat/a"]\nimages = true\n[models."compat/b"]\nimages = true')
    for noise in (40, 80):
        Image.effect_noise((300, 200), noise).save("rollback.png")
        revise(changed((25, "The rollback is drawn here, with its owner: ![The flow](rollback.png)")))
    assert rejudged(models) == {"rollback"}


@pytest.mark.parametrize("whole", [{"mode": "prohibition"}, {"mode": "whole"}, {"read_whole": True}])
def test_a_criterion_about_the_whole_is_always_judged_again(models, revise, edit_rubric, whole):
    edit_rubric(options=whole)
    revise(paragraphs())
    revise(changed((40, filler(99))))
    assert [(asked.criteria, len(asked.passages)) for asked in models.asked("judge")] == [(["options"], 45)] * 2
    _, judge, challenger = (asked for asked in models.requests if asked.model == "b")
    assert judge.body["response_format"] == challenger.body["response_format"]
    assert judge.text.partition("# Your task")[0] == challenger.text.partition("# Your task")[0]
    revise(changed((40, filler(99))))
    assert models.requests == []


@pytest.mark.parametrize("change", ["never", "no cache", "rubric", "context", "settings", "address", "another text"])
def test_nothing_is_reused_when_more_than_a_little_text_changes(models, revise, edit_rubric, change):
    Path("task.txt").write_text("Choose a database.")
    options = {
        "no cache": {"cache": False},
        "context": {"context": "task.txt"},
        "address": {"base_url": f"{models.url}/"},
    }
    text = changed((40, filler(99)))
    if change == "never":
        edit_rubric(cache="never")
        revise(paragraphs())
    elif change == "rubric":
        edit_rubric(options={"guidance": "Be strict."})
    elif change == "settings":
        Path("jurat.toml").write_text('[models."compat/a"]\neffort = "high"\n[models."compat/b"]\neffort = "high"')
    elif change == "another text":
        text = [paragraph.replace("background", "something else") for paragraph in text]
    result = revise(text, **options.get(change, {}))
    assert (reused(result), [len(asked.passages) for asked in models.requests]) == (set(), [45] * 4)


def test_small_edits_add_up_to_a_fresh_review(revise):
    edits = [(number, filler(100 + number)) for number in range(28, 43)]
    assert [bool(reused(revise(changed(*edits[:count])))) for count in (5, 10, 15)] == [True, True, False]


def test_each_seat_reuses_only_its_own_answers(models, revise):
    result = revise(changed((40, filler(99))), judges=["compat/a", "compat/a", "compat/c"])
    assert [seat.answers["decision"].reused for seat in result.findings.seats] == [True, False, False]
    assert [len(asked.passages) for asked in models.asked("judge")] == [45, 45]


def test_an_answer_from_the_author_is_not_carried_over(models, revise):
    models.when(None, lambda asked: Raw(json.dumps(deterministic(asked)), model="writer-9"), model="c")
    revise(paragraphs(), judges=["compat/a", "compat/c"])
    assert revise(changed((40, filler(99))), judges=["compat/a", "compat/c"]).stamp.models[2].reported == ("writer-9",)
    result = revise(changed((40, filler(98))), judges=["compat/a", "compat/c"], author="Writer 9")
    assert (result.outcome, "wrote the artifact" in result.reasons[0]) == ("unverified", True)


def test_a_failure_after_an_edit_never_falls_back_on_the_old_answer(models, revise):
    text = changed((25, "The rollback takes two commands, and nobody runs them."))
    for role in ("extractor", "judge"):
        models.script = deterministic
        models.when(role, "garbage")
        assert revise(text).outcome == "unverified"
    models.script = deterministic
    assert (revise(text).criteria[2].score, rejudged(models)) == (2, {"rollback"})


def test_an_extractor_that_cannot_search_the_changes_reads_it_all(models, revise):
    models.when("extractor", lambda asked: "garbage" if asked.changed else sound(asked))
    assert revise(changed((40, filler(99)))).outcome != "unverified"
    assert len(models.asked("extractor")[-1].passages) == 45


@pytest.mark.parametrize("seed", range(3))
def test_incremental_and_fresh_reviews_agree(models, revise, edit_rubric, seed):
    def counting(asked):
        """On `options`, the answer depends on every passage."""
        answer = deterministic(asked)
        for entry in (entry for entry in answer["scores"] if entry["id"] == "options"):
            entry["why"] += f" Of {len(asked.passages)} passages."
        return answer

    chance, text, carried = random.Random(seed), paragraphs(), 0
    if seed == 0:
        edit_rubric(options={"read_whole": True})
        models.when("judge", counting)
    for step in range(8):
        about = [
            f"Edit {step} says that the {chance.choice(NAMES)} {how}."
            for how in ("is withdrawn from now on", "has a new owner from now on", "is described in more depth")
        ]
        telling = [index for index, paragraph in enumerate(text) if not paragraph.startswith("Note")]
        for _ in range(chance.randint(1, 2)):
            index = min(chance.choice([chance.choice(telling), chance.randrange(len(text))]), len(text) - 1)
            cut = [text.pop(index)] if index and chance.random() < 0.6 else []
            put = chance.choice([None, filler(100 + step), chance.choice(text), *cut, *about])
            if put:
                text.insert(chance.choice([index, chance.randrange(1, len(text))]), put)
        result = revise(text)
        assert substance(result) == substance(revise(text, cache=False))
        carried += len(reused(result))
    assert carried


def test_passages_are_followed_by_content():
    chance = random.Random(0)
    for _ in range(300):
        before, after = ([(chance.choice("abcdefgh"), 9) for _ in range(chance.randint(1, 9))] for _ in range(2))
        changes = compare(before, after)
        assert all(before[then - 1] == after[now - 1] for then, now in changes.places.items())
        assert len(set(changes.places.values())) == len(changes.places)
        assert changes.new | set(changes.places.values()) == set(range(1, len(after) + 1))
        assert bool(changes.new) == (before != after)


ENTRIES = [filler(90), filler(91), filler(92), "The decision is stated here, in the fourth place, with an owner."]


@pytest.mark.parametrize(
    "shape",
    [
        pytest.param("{} by the board at its meeting in the spring.\n\n- " + "\n- ".join(ENTRIES), id="list"),
        pytest.param("| {} | n |\n|--|--|\n" + "\n".join(f"| {entry} | 1 |" for entry in ENTRIES), id="table"),
        pytest.param(
            f"- {filler(89)}\n- {{}} at the meeting that the board held.\n  - " + "\n  - ".join(ENTRIES), id="nested"
        ),
        pytest.param("**{} at the meeting that the board held in spring**\n\n" + "\n\n".join(ENTRIES), id="bold"),
    ],
)
def test_evidence_is_read_again_when_what_it_hangs_from_changes(models, revise, shape):
    revise(changed((16, shape.format("Adopted"))), out="elsewhere")
    assert all("Adopted" in asked.text for asked in models.requests if ENTRIES[-1] in asked.text)
    revise(changed((16, shape.format("Rejected"))))
    assert "decision" in rejudged(models)
    assert all("Rejected" in asked.text for asked in models.requests if ENTRIES[-1] in asked.text)
