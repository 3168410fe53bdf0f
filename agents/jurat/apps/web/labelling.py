"""Blind labelling. The list's and the form's templates are never handed a record, so they can't show a verdict."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from flask import Blueprint, Response, request, url_for

from jurat.apps.web.site import go_to, my_name, page, page_number, record_path, site
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError
from jurat.people import labels
from jurat.people.queue import PAGE, matches
from jurat.record.formats import load_record
from jurat.record.integrity import working_folder
from jurat.record.model import Record
from jurat.report.document import documents

routes = Blueprint("labelling", __name__)


def to_the_list() -> Response:
    return go_to(url_for("labelling.items"))


@routes.get("/label")
def items() -> Response:
    waiting, done = labels.to_label(my_name(), site().folder, site().labels)
    search, finished, number = request.args.get("q", ""), "done" in request.args, page_number()
    listed = [glance for glance in (done if finished else waiting) if matches(glance, search)]
    return page(
        "items.html.j2",
        items=[(glance.name, glance.title, glance.uri) for glance in listed[(number - 1) * PAGE :][:PAGE]],
        counts=(len(waiting), len(done), len(listed)),
        finished=finished,
        search=search,
        number=number,
        size=PAGE,
        command=_command(),
    )


@routes.post("/label")
def introduce() -> Response:
    return go_to(url_for(".items"), request.form.get("by", ""))


@routes.get("/label-next")
def following() -> Response:
    waiting, _ = labels.to_label(my_name(), site().folder, site().labels)
    return go_to(url_for(".item", name=waiting[0].name) if waiting else url_for(".items"))


@routes.get("/label/<name>")
def item(name: str, refusal: str = "") -> Response:
    record = load_record(path := record_path(name))
    given = labels.labels_by(my_name(), record, site().labels)
    asked = [criterion for criterion in record.rubric.judged.criteria.values() if criterion.id not in given]
    about = {"name": name, "title": record.artifact.title, "rubric": record.rubric, "refusal": refusal}
    if not asked and request.method == "GET":
        rationales = {result.id: result.rationale for result in record.criteria}
        compared = labels.compare(record, given)
        return page("compared.html.j2", **about, compared=compared, rationales=rationales, command=_command())
    plain = documents(record.model_copy(update={"criteria": ()}))
    return page(
        "label.html.j2",
        400 if refusal else 200,
        **about,
        asked=asked or record.rubric.judged.criteria.values(),
        seen=labels.version_of(record),
        documents=plain,
        background=list(_context(record, path)),
    )


@routes.post("/label/<name>")
def submit(name: str) -> Response:
    path, form = record_path(name), request.form
    scores = {key.removeprefix("score:"): value for key, value in form.items() if key.startswith("score:")}
    try:
        labels.label(path, scores, by=form.get("by", ""), seen=form.get("seen", ""), labels=site().labels)
    except InputError as error:
        return item(name, str(error))
    return go_to(url_for(".item", name=name), form["by"])


def _context(record: Record, path: Path) -> Iterator[tuple[str, str | None]]:
    """A record holds no context file's text, so each is shown only while it is still what the judges read."""
    for file in record.stamp.context_files:
        text = None
        if not file.inline and (place := working_folder(record, path) / file.name).is_file():
            with suppress(InputError):
                source = read_artifact([place]).sources[0]
                text = source.text if source.blob == file.blob else None
        yield file.name, text


def _command() -> str:
    return shlex.join(["jurat", "calibrate", "--human", site().labels.as_posix(), "--judges", site().folder.as_posix()])
