"""The HTML report, and the pages for comparisons and timelines."""

from pathlib import Path

from lxml.html import fromstring

from jurat.record.build import amend
from jurat.report.html import html
from jurat.rubric.load import load_rubric
from jurat.verdict.findings import Calibrated, Decision, Estimated, PassBar, Seat
from jurat.verdict.rows import asked as row_pairs
from tests.support.fakes import Raw
from tests.support.replies import dispute, found, scored
from tests.support.samples import DOCUMENT, REPO

WORDS = {"decision": "We will keep", "options": "We rejected", "rollback": "To undo"}
NASTY = '</style></title></p><img src=x onerror="f()"><script>f()</script> {{ 7*7 }} \' \u202e'


def judging(models, *scores, **more):
    given = dict(zip(WORDS, scores, strict=True))
    models.when("extractor", lambda asked: asked.answer(lambda c: found(asked.find(WORDS[c]))))
    models.when("judge", lambda asked: asked.answer(lambda c: scored(given[c], asked.find(WORDS[c]), **more)))


def words(page, id):
    return " ".join(" ".join(fromstring(page).get_element_by_id(id).itertext()).split())


def assert_inert(page):
    tree = fromstring(page)
    assert (len(tree.xpath("//script")), len(tree.xpath("//style"))) == (1, 1)
    assert not tree.xpath("//img | //*[@src or @style or @onerror]")
    assert all(link.startswith(("#", "data:", "track-reviews/")) for link in tree.xpath("//@href"))
    assert {link[1:] for link in tree.xpath("//a/@href") if link[0] == "#"} <= set(tree.xpath("//@id"))
    assert "\u202e" not in page


def test_the_report_explains_the_verdict(models, review, cli):
    judging(models, 1, 4, 3, actions=["Name the database."])
    models.when("challenger", lambda asked: asked.answer(lambda c: [dispute(3, [[3, 3]])] * (c == "options")))
    saved = review().saved.json
    Path("doc.md").unlink()
    page = cli("report", saved, "--format", "html").stdout
    assert_inert(page)
    assert "reject Decision scores 1 and fails its critical gate of 2." in words(page, "verdict")
    assert "1 → 2 Name the database." in words(page, "scores") and "1 → 3" in words(page, "scores")
    assert "compat/a gave 4" in words(page, "c2") and "Adopted: it is grounded" in words(page, "c2")
    assert "needs 2 or better 1 of 4 fail" in words(page, "rules")
    assert words(page, "p3") == "We rejected MongoDB, which lacks the transactions that we need."


def test_an_unverified_report_shows_the_document_and_the_cause(models, review):
    models.when("extractor", Raw("no such model", status=400))
    page = html(review())
    assert "UNVERIFIED" in words(page, "verdict") and "no such model" in words(page, "verdict")
    assert "No change of scores would do" in words(page, "scores")
    assert "PostgreSQL 16" in words(page, "evidence")


def test_peoples_decisions(models, review):
    record = review(risk="high")
    decisions = (
        Decision(kind="override", criterion="options", score=3, by="Ada", date="2027-01-01", reason="One only."),
        Decision(kind="sign_off", by="Bo", date="2027-01-02", reason=""),
    )
    page = html(amend(record, decisions=decisions))
    assert "Signed off Bo, 2027-01-02" in words(page, "verdict") and "is required" not in words(page, "verdict")
    assert "Ada gave 3" in words(page, "c2") and "compat/a gave 4" in words(page, "c2")


def test_a_probability_and_a_reused_answer_are_shown(review):
    record = review()
    seat = record.findings.seats[0]
    answer = seat.answers["options"].model_copy(update={"probability": 0.8, "reused": True})
    seats = (seat.model_copy(update={"answers": seat.answers | {"options": answer}}),)
    page = html(amend(record, seats=seats))
    assert "probability 0.80 · reused from an earlier version" in words(page, "c2")
    assert "reused" not in words(page, "c1") and "probability" not in words(page, "c1")


def test_calibrated_scores_stand_beside_the_raw_ones(review):
    record, estimates = review(), dict.fromkeys(WORDS, Estimated(score=2.5, interval=(2, 3)))
    fitted = Calibrated(estimates=estimates, bar=PassBar(confidence=0.4, threshold=0.9))
    rules = words(html(amend(record, calibration=fitted)), "rules")
    assert all(text in rules for text in ("Options 4 of 4 2.5", "Status accept amend", "pass it is 0.400"))
    assert "Calibration" not in words(html(record), "rules")


def test_a_grid(models, review):
    models.when("judge", lambda asked: asked.answer(lambda c: scored(0.2 if c == "e-coverage" else 0.9, [])))
    cells = fromstring(html(review(rubric="trinity-scaled"))).xpath("//table[@class='grid']//td/@class")
    assert cells == ["good"] * 3 + ["poor"] + ["good"] * 5


def test_flagged_rows_and_seats(models, review):
    models.when("rows", Raw(status=400))
    record = review(REPO / "fixtures/spec-gate/password-reset.md", rubric="spec-gate")
    pairs = row_pairs(load_rubric("spec-gate"), record.findings.rows)
    answers = {question.id: {} for question, _ in pairs}
    for index, (question, row) in enumerate(pairs):
        answers[question.id][row.id] = float((question.flag_on == "yes") == (index == 0))
    seat = Seat(name="a", kind="model", identity="a", answers={}, row_answers=answers)
    page = html(amend(record, seats=(seat,)))
    assert_inert(page)
    question, row = pairs[0]
    assert row.id in words(page, "scores") and " ".join(question.remedy.split()) in words(page, "scores")
    assert all(word in words(page, "rules") for word in ("M-10", "flagged", "APPROVE", "Rounds"))


def test_what_documents_names_and_models_say_stays_text(models, review, edit_rubric, cli):
    name = "<img src=x> \"{{ 7*7 }}'.md"
    Path(name).write_text(f"# {NASTY}\n{DOCUMENT}\n{NASTY}\n", encoding="utf-8")
    edit_rubric(title=NASTY, notes=[NASTY], options={"question": NASTY, "anchors": {4: NASTY}})
    models.when("challenger", lambda asked: asked.answer(lambda _: [dispute(1, [[1, 1]], argument=NASTY)]))
    judging(models, 2, 2, 2, rationale=NASTY, actions=[NASTY], missing=[NASTY])
    first = html(review(name))
    Path(name).write_text(DOCUMENT.replace("MongoDB", NASTY), encoding="utf-8")
    judging(models, 4, 4, 4)
    review(name)
    cli("compare", ".jurat/reviews", "--html", "compare.html")
    cli("track", "--html", "track.html")
    for page in (first, *(Path(file).read_text(encoding="utf-8") for file in ("compare.html", "track.html"))):
        assert_inert(page)
        assert all(text in fromstring(page).text_content() for text in (name, NASTY[:-2]))


def test_a_timeline_plots_each_review(models, review, cli):
    for score in (1, 4, 2):
        Path("doc.md").write_text(DOCUMENT.replace("MongoDB", f"MongoDB {score}"))
        judging(models, score, score, score)
        review()
    cli("track", "--html", "track.html")
    tree = fromstring(Path("track.html").read_text(encoding="utf-8"))
    assert tree.xpath("//div[@class='plot']//circle/@cy") == ["75.00%", "0.00%", "50.00%"]
    assert "Options: 4 → 2 its evidence changed" in tree.text_content()
