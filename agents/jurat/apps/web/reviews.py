"""The queue, and a review's report with its forms."""

from flask import Blueprint, Response, abort, request, url_for

from jurat.apps.web.site import go_to, page, page_number, record_path, site
from jurat.common.errors import InputError
from jurat.people import decisions
from jurat.people.queue import PAGE, queue
from jurat.record.collect import open_record
from jurat.report import html
from jurat.verdict.decisions import objection
from jurat.verdict.findings import Decision

routes = Blueprint("reviews", __name__)


@routes.get("/")
def waiting() -> Response:
    search, everything, number = request.args.get("q", ""), "all" in request.args, page_number()
    found = queue(site().folder, offset=(number - 1) * PAGE, search=search, everything=everything)
    return page("queue.html.j2", queue=found, search=search, everything=everything, number=number, size=PAGE)


@routes.get("/reviews/<name>")
def report(name: str, refusal: str = "", status: int = 200) -> Response:
    kept = open_record(record_path(name))
    record, context = kept.record, html.context(kept.record)

    def barred(criterion: str | None = None) -> str | None:
        """Why the rules would refuse any score for this criterion or, with none, a sign-off."""
        score = record.rubric.scale_of(record.rubric.criteria[criterion]).worst if criterion else None
        kind = "override" if criterion else "sign_off"
        trial = {"kind": kind, "criterion": criterion, "score": score, "by": "?", "date": "", "reason": "?"}
        return objection(record.rubric, record.findings, record, Decision.model_validate(trial))

    opened = [result.id for result in record.criteria if result.state == "open"]
    context["chosen"] = request.form.get("criterion") or next(iter(opened), context["chosen"])
    more = {"name": name, "seal": kept.seal, "obstacle": decisions.obstacle(kept), "barred": barred, "opened": opened}
    return page("review.html.j2", status, **context, **more, refusal=refusal, saved="saved" in request.args)


@routes.post("/reviews/<name>")
def decide(name: str) -> Response:
    path, form = record_path(name), request.form
    by, reason, seen = form.get("by", ""), form.get("reason", ""), form.get("seen", "")
    try:
        if form["action"] == "sign_off":
            review = decisions.sign_off(path, by=by, reason=reason, seen=seen)
        else:
            act = {"settle": decisions.settle, "override": decisions.override}.get(form["action"]) or abort(400)
            review = act(path, form["criterion"], form.get("score", ""), by=by, reason=reason, seen=seen)
    except InputError as error:  # the page comes back as the record now is, with what was typed
        return report(name, str(error), 409 if isinstance(error, decisions.Overtaken) else 400)
    return go_to(url_for(".report", name=review.saved.json.stem, saved=1), by)
