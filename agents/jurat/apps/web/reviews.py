"""The queue, and a review's report with its form."""

from dataclasses import replace
from typing import Literal

from flask import Blueprint, Response, request, url_for

from jurat.apps.web.site import go_to, page, page_number, record_path, site, typed
from jurat.common.errors import InputError
from jurat.people import decisions
from jurat.people.latest_records import RecordHead, read_heads
from jurat.people.queue import PAGE, QueueEntry, in_order, queue
from jurat.record.formats import load_record
from jurat.record.store.collect import open_record
from jurat.record.summary import is_pass_or_fail
from jurat.report import html
from jurat.report.names import linked
from jurat.verdict.decisions import objection
from jurat.verdict.findings import Decision

routes = Blueprint("reviews", __name__)

_RULINGS: dict[str, Literal["confirm", "dismiss"]] = {"confirm": "confirm", "dismiss": "dismiss"}


def _view() -> dict[str, str]:
    """The search and filter that a person chose in the queue. Every link keeps them."""
    return {key: value for key in ("q", "status", "all") if (value := request.args.get(key))}


@routes.get("/")
def waiting() -> Response:
    view, number = _view(), page_number()
    found = queue(
        site().folder,
        offset=(number - 1) * PAGE,
        search=view.get("q", ""),
        status=view.get("status"),
        everything="all" in view,
    )
    rows = [_in_words(each) for each in found.reviews]
    return page("queue.html.j2", queue=found, rows=rows, view=view, number=number, size=PAGE, saved=_just_saved())


def _in_words(review: QueueEntry) -> QueueEntry:
    record = load_record(review.path)
    rubric = record.rubric
    reasons = tuple(linked(record, reason).striptags() for reason in review.reasons)
    overall = "" if record.overall is None or is_pass_or_fail(rubric) else review.overall
    return replace(review, rubric=rubric.title or rubric.id, reasons=reasons, overall=overall)


@routes.get("/reviews/<name>")
def report(name: str, refusal: str = "", status: int = 200) -> Response:
    kept = open_record(record_path(name))
    record, view = kept.record, _view()

    def barred(criterion: str | None = None) -> str | None:
        """Why the rules would refuse any score for this criterion or, with none, a sign-off."""
        score = record.rubric.scale_of(criterion).worst if criterion else None
        kind = "override" if criterion else "sign_off"
        trial = {"kind": kind, "criterion": criterion, "score": score, "by": "?", "date": "", "reason": "?"}
        return objection(record.rubric, record.findings, record, Decision.model_validate(trial))

    opened = [result.id for result in record.criteria if result.state == "open"]
    touched = [id for id in record.rubric.criteria if id in typed("score") | typed("reason")]
    unexplained = [id for id in touched if not typed("reason").get(id, "").strip()]
    chosen = next(iter(unexplained or touched or opened), None)
    context = html.context(record) | {"chosen": chosen, "stale": kept.staleness()}
    return page(
        "review.html.j2",
        status,
        **context,
        name=name,
        view=view,
        seal=kept.seal,
        obstacle=decisions.obstacle(kept),
        is_gone=kept.gone,
        barred=barred,
        others=_others_waiting(name, view),
        refusal=refusal,
        unexplained=unexplained,
        saved=None if refusal else _just_saved(),
    )


@routes.post("/reviews/<name>")
def decide(name: str) -> Response:
    path, form, view = record_path(name), request.form, _view()
    following = next(iter(_others_waiting(name, view)), None)  # before the decision takes this one out of the queue
    try:
        scores, defects, sign_off = _decisions_typed()
        is_skip = "next" in form and not (scores or defects) and sign_off is None
        if not is_skip:
            by, seen = form.get("by", ""), form.get("seen", "")
            decisions.decide(path, by=by, seen=seen, scores=scores, defects=defects, sign_off=sign_off)
    except InputError as error:  # the page comes back as the record now is, with what was typed
        return report(name, str(error), 409 if isinstance(error, decisions.RecordChanged) else 400)
    shown = following if "next" in form else name
    query = view if is_skip else view | {"saved": name}
    url = url_for(".report", name=shown, **query) if shown else url_for(".waiting", **query)  # type: ignore[arg-type]
    return go_to(url, None if is_skip else form["by"])


def _decisions_typed() -> tuple[
    dict[str, tuple[str, str]], dict[str, tuple[Literal["confirm", "dismiss"], str]], str | None
]:
    """Words with no choice beside them are refused, since saving the rest would drop them."""
    scores, reasons, rulings, grounds = map(typed, ("score", "reason", "ruling", "ground"))
    note = request.form.get("note", "")
    if unscored := reasons.keys() - scores.keys():
        raise InputError(f"Nothing was saved: choose a score for {', '.join(sorted(unscored))}, or clear the reason.")
    if grounds.keys() - rulings.keys() or set(rulings.values()) - _RULINGS.keys():
        raise InputError("Nothing was saved: confirm or dismiss each defect that you gave a reason for.")
    if note.strip() and "sign_off" not in request.form:
        raise InputError("Nothing was saved: the note goes with a sign-off, so tick that or clear the note.")
    return (
        {id: (score, reasons.get(id, "")) for id, score in scores.items()},
        {id: (_RULINGS[ruling], grounds.get(id, "")) for id, ruling in rulings.items()},
        note if "sign_off" in request.form else None,
    )


def _others_waiting(name: str, view: dict[str, str]) -> list[str]:
    """In the queue's order, starting after this review."""
    heads = in_order(site().folder, read_heads(site().folder)[0], search=view.get("q", ""), status=view.get("status"))
    names = [head.name for head in heads]
    at = names.index(name) if name in names else -1
    return names[at + 1 :] + names[: max(at, 0)]


def _just_saved() -> RecordHead | None:
    name = request.args.get("saved")
    return next((head for head in read_heads(site().folder)[0] if head.name == name), None) if name else None
