"""The HTML report: one file that loads nothing. Whatever a document, a rubric or a model wrote stays text in it."""

import re
from fractions import Fraction
from functools import partial

from jurat.record.model import Record
from jurat.record.rounds import as_round
from jurat.record.summary import calibrated_text, overall_text, score_text
from jurat.report.document import documents
from jurat.report.pages import render
from jurat.report.tones import ends, tone_of
from jurat.report.words import cost_text, coverage_text, label_of, place
from jurat.rubric.model import Rubric
from jurat.verdict.decisions import signed_off
from jurat.verdict.findings import Judgement
from jurat.verdict.routes import outlook


def html(record: Record) -> str:
    """The record's report, as a page."""
    return render("record.html.j2", **context(record))


def context(record: Record) -> dict[str, object]:
    """What `record.html.j2` needs, for a page that extends it."""
    rubric, ahead = record.rubric, outlook(record.rubric, record.findings)
    pressing = [name for route in ahead.routes for name in route.scores]
    pressing += (point.criterion for point in (*record.summary.risks, *record.summary.weaknesses))
    pressing += (result.id for result in record.criteria)
    return {
        "r": record,
        "results": {result.id: result for result in record.criteria},
        "position": {result.id: index for index, result in enumerate(record.criteria, 1)},
        "chosen": pressing[0],
        "documents": documents(record),
        "outlook": ahead,
        "signed_off": signed_off(record.findings, record),
        "rows": {row.id: row for row in record.findings.rows},
        "questions": {question.id: question for question in rubric.row_questions},
        "rounds": (*record.findings.earlier_rounds, as_round(record)),
        "is_judgement": lambda answer: isinstance(answer, Judgement),
        "in_words": partial(_in_words, rubric),
        "tone": partial(tone_of, record),
        "ends": partial(ends, rubric),
        "thresholds": thresholds(rubric),
        "score": partial(score_text, rubric),
        "calibrated": partial(calibrated_text, record.findings),
        "overall": partial(overall_text, rubric),
        "label": partial(label_of, rubric),
        "place": partial(place, with_file=len(record.document) > 1),
        "coverage": coverage_text(record),
        "cost": cost_text(record.cost),
    }


def thresholds(rubric: Rubric) -> list[Fraction]:
    """The overall scores at which the status changes."""
    return sorted({bound for status in rubric.statuses for bound in status.when.bounds.values()})


def _in_words(rubric: Rubric, text: str) -> str:
    """With each status spelt as the page's heading spells it."""
    names = {status.name for status in rubric.statuses}
    return re.sub(r"\w+", lambda word: word[0].replace("_", " ") if word[0] in names else word[0], text)
