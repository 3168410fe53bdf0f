"""What the served pages share."""

import os
import re
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from flask import Response, abort, current_app, request, url_for

from jurat.common.base import plain
from jurat.people.user_input import person
from jurat.report.pages import render
from jurat.rubric.model import Criterion, Rubric
from jurat.verdict.findings import NA

MAX_CHOICES = 11
_NAME = "jurat-name"
_NEVER_NA = re.compile(r"\b(?:never|not|no) N/A\b", re.I)


@dataclass(frozen=True)
class Site:
    folder: Path
    labels: Path
    token: str
    blind: bool = False


def site() -> Site:
    found: Site = current_app.config["SITE"]
    return found


def record_path(name: str) -> Path:
    path = site().folder / f"{name}.json"
    if path.stem != name or not os.path.isfile(path):  # noqa: PTH113 (Path's can raise)
        abort(404, "There is no such review.")
    return path


def my_name() -> str:
    return request.cookies.get(_NAME, "")


def go_to(url: str, name: str | None = None) -> Response:
    """After a form. The browser remembers the name, for later launches too."""
    response = Response(status=303, headers={"Location": url})
    if name is not None:
        response.set_cookie(_NAME, person(name), max_age=timedelta(days=365), httponly=True, samesite="Strict")
    return response


def typed(prefix: str) -> dict[str, str]:
    """The form's fields named `prefix:ID` that are not blank, by ID."""
    fields = ((key.partition(":"), value) for key, value in request.form.items())
    return {id: value for (kind, _, id), value in fields if kind == prefix and value.strip()}


def page_number() -> int:
    return max(request.args.get("page", 1, type=int), 1)


def choices(rubric: Rubric, criterion: Criterion) -> list[tuple[str, str, str]]:
    """Each level's value, word and anchor. A scale with too many has none, and its score is typed."""
    scale = rubric.scale_of(criterion)
    if not 0 < len(scale.levels) <= MAX_CHOICES:
        return []
    anchors = {_number(key): text for key, text in criterion.anchors.items()}
    levels = [(str(plain(level)), scale.label(level), anchors.get(float(level), "")) for level in scale.levels]
    return levels + [(NA, NA, "It does not apply.")] * offers_na(rubric, criterion)


def offers_na(rubric: Rubric, criterion: Criterion) -> bool:
    """A rubric often offers it on its one scale, and withdraws it in a criterion's guidance."""
    return rubric.offers_na(criterion) and not _NEVER_NA.search(criterion.guidance)


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def page(template: str, status: int = 200, /, **context: object) -> Response:
    shared = {"url": url_for, "blind": site().blind, "me": my_name(), "form": request.form, "typed": typed}
    shared |= {"choices": choices, "offers_na": offers_na}
    return Response(render(template, "jurat.apps.web", **shared | context), status)
