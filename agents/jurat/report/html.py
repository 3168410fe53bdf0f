"""The HTML report: one file that loads nothing. Whatever a document, a rubric or a model wrote stays text in it."""

import re
from collections.abc import Sequence
from functools import partial

from markupsafe import Markup

from jurat.record.model import Record
from jurat.record.summary import is_pass_or_fail
from jurat.report.defects import age, grade, other_actions
from jurat.report.document import evidence, marked_files, place_name, quotation, quoted
from jurat.report.names import criterion_name, linked
from jurat.report.pages import render
from jurat.report.tones import defect_tone, ends, tone_of
from jurat.report.words import coverage_text, template_values
from jurat.verdict.decisions import signed_off
from jurat.verdict.findings import Part
from jurat.verdict.routes import outlook


def html(record: Record, *, stale: Sequence[str] = ()) -> str:
    """The record's report, as a page. `stale` is what has changed since the review."""
    return render("record.html.j2", **context(record) | {"stale": stale})


def brief(record: Record) -> Markup:
    """The verdict, the document and the criteria, for a place within another page."""
    return Markup(render("record.html.j2", **context(record, is_brief=True)))


def marked_text(record: Record, prefix: str, *parts: Part) -> Markup:
    """These of its texts, with their defects. Its ids start with `prefix`, so that a page can hold several."""
    text = render("marked.html.j2", **context(record, is_brief=True) | {"position": {}, "wanted": parts})
    ids = set(re.findall(r' id="([^"]+)"', text))  # all quotation marks in users' text are escaped
    text = re.sub(r' href="#([^"]+)"', lambda link: f' href="#{prefix}{link[1]}"' * (link[1] in ids), text)
    return Markup(text.replace(' id="', f' id="{prefix}'))


def context(record: Record, *, is_brief: bool = False) -> dict[str, object]:
    """What `record.html.j2` needs, for a page that extends it."""
    rubric = record.rubric
    return template_values(record) | {
        "position": {result.id: index for index, result in enumerate(record.criteria, 1)},
        "chosen": None,
        "stale": (),
        "files": partial(marked_files, record),
        "evidence": partial(evidence, record),
        "defect_tone": defect_tone,
        "person_reasons": [linked(record, reason) for reason in record.human_review.reasons],
        "outlook": None if is_brief else outlook(rubric, record.findings),
        "is_brief": is_brief,
        "is_pass_or_fail": is_pass_or_fail(rubric),
        "has_chart": len(rubric.dimensions) > 1 or not is_pass_or_fail(rubric),
        "other_actions": other_actions(record),
        "quotation": quotation,
        "quoted": quoted,
        "grade": grade,
        "age": partial(age, record),
        "signed_off": signed_off(record.findings, record),
        "rows": {row.id: row for row in record.findings.rows},
        "linked": partial(linked, record),
        "name_of": lambda id: criterion_name(rubric, rubric.criteria[id]) if id in rubric.criteria else f"Check {id}",
        "tone": partial(tone_of, record),
        "ends": partial(ends, rubric),
        "thresholds": sorted({bound for status in rubric.statuses for bound in status.when.bounds.values()}),
        "place": partial(place_name, record),
        "coverage": coverage_text(record),
    }
