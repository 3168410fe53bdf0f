"""Blind labelling. The list's and the form's templates are never handed a record, so they can't show a verdict."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Lock

from flask import Blueprint, Response, request, url_for

from jurat.apps.web.site import go_to, my_name, page, page_number, record_path, site, typed
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError
from jurat.common.text import one_line
from jurat.people import labels
from jurat.people.queue import PAGE, search_in
from jurat.people.user_input import person, reason_of
from jurat.record.document import DocumentFile, document_of
from jurat.record.formats import load_record
from jurat.record.labelled.label_sheet import OVERALL
from jurat.record.model import Record
from jurat.record.staleness import working_folder
from jurat.report.defects import not_dismissed
from jurat.report.document import plain_files

routes = Blueprint("labelling", __name__)

_SAVING = Lock()  # so that the second of a double click finds the first saved


def to_the_list() -> Response:
    return go_to(url_for("labelling.items"))


@routes.get("/label")
def items() -> Response:
    waiting, done = labels.to_label(my_name(), site().folder, site().labels)
    view, number = {key: value for key in ("q", "done") if (value := request.args.get(key))}, page_number()
    listed = search_in(done if "done" in view else waiting, view.get("q", ""))
    return page(
        "items.html.j2",
        items=[(head.name, head.title, head.subject) for head in listed[(number - 1) * PAGE :][:PAGE]],
        counts=(len(waiting), len(done), len(listed)),
        view=view,
        number=number,
        size=PAGE,
        command=_command(),
        saved=request.args.get("saved"),
    )


@routes.post("/label")
def introduce() -> Response:
    return go_to(url_for(".items"), request.form.get("by", ""))


@routes.get("/label-next")
def following() -> Response:
    return go_to(_next_url(my_name()))


@routes.get("/label/<name>")
def item(name: str, refusal: str = "") -> Response:
    record = load_record(path := record_path(name))
    rater = request.form.get("by", "").strip() or my_name()
    given, asked = labels.labels_by(rater, record, site().labels), record.rubric.judged.criteria
    comment, is_done = labels.comment_by(rater, record, site().labels), _is_whole(record, given)
    about = {"name": name, "title": record.artifact.title, "rubric": record.rubric, "saved": request.args.get("saved")}
    waiting = len(labels.to_label(rater, site().folder, site().labels)[0])
    if is_done and not refusal and "correct" not in request.args:
        rationales = {result.id: result.rationale for result in record.criteria}
        compared = labels.compare(record, given)
        more = {"compared": compared, "rationales": rationales, "comment": comment, "command": _command()}
        return page("compared.html.j2", **about, **more, waiting=waiting, defects=not_dismissed(record))
    earlier = {"verdict" if id == OVERALL else f"score:{id}": score for id, score in given.items()}
    context = record.context or tuple(_context_on_disk(record, path))
    return page(
        "label.html.j2",
        400 if refusal else 200,
        **about,
        form=request.form or earlier | {"comment": comment},
        refusal=refusal,
        asked=asked.values(),
        correcting=bool(given),
        not_blind=not given and labels.has_decided(rater, record),
        waiting=waiting,
        seen=labels.version_of(record),
        files=plain_files(record.model_copy(update={"context": context})),
        lacking=len(record.stamp.context_files) > len(context),
    )


@routes.post("/label/<name>")
def submit(name: str) -> Response:
    path, form = record_path(name), request.form
    try:
        with _SAVING:
            _save(path, person(form.get("by", "")))
    except InputError as error:
        return item(name, str(error))
    url = _next_url(form["by"], name) if "next" in form else url_for(".item", name=name, saved=name)
    return go_to(url, form["by"])


def _save(path: Path, by: str) -> None:
    form, record, sheet = request.form, load_record(path), site().labels
    verdict, scores, comment = form.get("verdict") or None, typed("score"), form.get("comment", "")
    wanted, given = scores | ({OVERALL: verdict} if verdict else {}), labels.labels_by(by, record, sheet)
    seen = form.get("seen", "")
    if seen == labels.version_of(record):  # otherwise `label` refuses it, and says why
        if not _is_whole(record, wanted):
            raise InputError("Nothing was saved: choose pass or fail, or score every criterion.")
        if wanted == given and reason_of(comment) == labels.comment_by(by, record, sheet):
            return
        if not given and labels.has_decided(by, record):
            raise InputError(f"Nothing was saved: {by} has decided on this review, so a label would not be blind.")
        if given and "correcting" not in form:
            raise InputError(f"Nothing was saved: {by} has labelled this already. Save again to replace that label.")
    labels.label(path, scores, by=by, verdict=verdict, comment=comment, seen=seen, replace=True, labels=sheet)


def _is_whole(record: Record, given: dict[str, str]) -> bool:
    return OVERALL in given or record.rubric.judged.criteria.keys() <= given.keys()


def _next_url(rater: str, saved: str | None = None) -> str:
    waiting, _ = labels.to_label(one_line(rater), site().folder, site().labels)
    return url_for(".item", name=waiting[0].name, saved=saved) if waiting else url_for(".items", saved=saved)


def _context_on_disk(record: Record, path: Path) -> Iterator[DocumentFile]:
    """A record from 0.1.0 holds no context file's text, so each is shown only while it is still what was read."""
    for file in record.stamp.context_files:
        if not file.inline and (place := working_folder(record, path) / file.name).is_file():
            with suppress(InputError):
                if (read := read_artifact([place])).sources[0].blob == file.blob:
                    yield from (each.model_copy(update={"name": file.name}) for each in document_of(read, "source"))


def _command() -> str:
    return shlex.join(["jurat", "calibrate", "--human", site().labels.as_posix(), "--judges", site().folder.as_posix()])
