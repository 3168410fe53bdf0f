"""From a name or path to a composed, validated rubric. A bad rubric, or a draft, stops here, before any call."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from jurat.common.base import digest, several
from jurat.common.errors import InputError
from jurat.common.files import read_text
from jurat.rubric.columns import slug
from jurat.rubric.combine import combine
from jurat.rubric.compose import apply_overlay, complete, inherit
from jurat.rubric.locate import built_ins, locate, locate_parent
from jurat.rubric.model import Rubric, RubricFile
from jurat.rubric.parse import parse, refuse
from jurat.rubric.rules import faults

MAX_INHERITED = 100
_UNAPPROVED = "it is a draft that no person has approved"

Rubrics = str | Path | Rubric | Sequence[str | Path | Rubric]
"""Of several, all apply, and the strictest verdict stands."""
Drafts = dict[Path, str]
"""The files that may not score yet, each with the reason."""


def load_rubric(rubric: Rubrics, overlays: Sequence[str | Path] = ()) -> Rubric:
    """Load a built-in name or a file, with all that it inherits and these overlays. A `Rubric` is checked as one."""
    loaded = check_rubric(rubric, overlays)
    if loaded.kind == "overlay":
        name = rubric if isinstance(rubric, str | Path) else loaded.id
        raise InputError(f"{name} is an overlay. Add it to a rubric: --rubric architecture-core --overlay {name}")
    return loaded


def check_rubric(rubric: Rubrics, overlays: Sequence[str | Path] = ()) -> Rubric:
    """`load_rubric`, but it also takes an overlay alone."""
    loaded, drafts = read_rubric(rubric, overlays)
    for path, why in drafts.items():
        command = f"jurat rubric approve {shlex.quote(str(path))} --by NAME"
        raise InputError(f"{path}: can't score: {why}. Read it, then run: {command}")
    return loaded


def read_rubric(rubric: Rubrics, overlays: Sequence[str | Path] = (), *, strict: bool = True) -> tuple[Rubric, Drafts]:
    """For looking at a rubric, never for scoring: drafts load. So does an unsound rubric, unless `strict`."""
    drafts: Drafts = {}
    each = _told_apart([(one, _read_one(one, drafts, strict=strict)) for one in rubrics_in(rubric)])
    if len(each) > 1 and (overlay := next((one for one in each if one.kind == "overlay"), None)):
        raise InputError(f"{overlay.id} is an overlay. Give it with --overlay, not --rubric.")
    composed = each[0] if len(each) == 1 else combine(each)
    for path in dict.fromkeys(map(locate, overlays)):
        overlay = complete(_resolve(path, drafts, []), path)
        if overlay.kind != "overlay":
            raise InputError(f"{path}: kind: is not `overlay`, so it can't be added to another rubric")
        composed = apply_overlay(composed, overlay, path)
        if strict:
            refuse(faults(composed), path)
    return composed, drafts


def rubrics_in(given: Rubrics) -> list[str | Path | Rubric]:
    """Each once."""
    listed = several(given)
    if not listed or not all(isinstance(each, str | os.PathLike | Rubric) for each in listed):
        raise InputError(f"rubric can't be {repr(given)[:60]}. It takes a name, a path, a jurat.Rubric or a list.")
    return [each for index, each in enumerate(listed) if each not in listed[:index]]


def rubric_files(rubrics: Sequence[str | Path | Rubric], *, strict: bool = True) -> list[Path]:
    """The user's files among these and all that they inherit. Unless `strict`, those up to any that doesn't load."""
    found: list[Path] = []
    for rubric in rubrics:
        read: list[Path] = []
        try:
            if not isinstance(rubric, Rubric):
                _resolve(locate(rubric), {}, read)
        except InputError:
            if strict:
                raise
        found += (path for path in read if path not in built_ins().values())
    return found


def _told_apart(read: Sequence[tuple[str | Path | Rubric, Rubric]]) -> list[Rubric]:
    """Untitled checklists have one id, so where there are several, each takes its file's name."""
    ids = [rubric.id for _, rubric in read]
    return [
        rubric.changed(id=slug(Path(given).stem, fallback=rubric.id))
        if not (rubric.title or isinstance(given, Rubric)) and ids.count(rubric.id) > 1
        else rubric
        for given, rubric in read
    ]


def _read_one(rubric: str | Path | Rubric, drafts: Drafts, *, strict: bool) -> Rubric:
    if isinstance(rubric, Rubric):
        path, composed = Path(rubric.id), rubric.changed()
        if began_as_draft(rubric) and not (rubric.human_reviewed and rubric.approval):
            drafts[path] = _UNAPPROVED
    else:
        path = locate(rubric)
        composed = complete(_resolve(path, drafts, []), path)
    if strict:
        refuse(faults(composed), path)
    return composed


def _resolve(path: Path, drafts: Drafts, read: list[Path], heirs: tuple[Path, ...] = ()) -> RubricFile:
    read.append(path)
    if len(read) > MAX_INHERITED + 1:
        raise InputError(f"{read[0]}: inherits: past the limit of {MAX_INHERITED} inherited files")
    text = read_text(path)
    if path.resolve() in heirs:
        raise InputError(f"{path}: inherits: the rubric ends up inheriting itself")
    rubric = parse(text, path)
    if why := why_unapproved(rubric):
        drafts[path] = why
    for reference in reversed(rubric.inherits):
        parent = _resolve(locate_parent(reference, path), drafts, read, (*heirs, path.resolve()))
        rubric = inherit(parent, rubric, path)
    return rubric


def began_as_draft(rubric: RubricFile) -> bool:
    return rubric.human_reviewed is not None or rubric.approval is not None or bool(rubric.lacks)


def approval_hash(rubric: RubricFile, by: str, date: str) -> str:
    # What the file states, defaults too: a stated default overrides an inherited value.
    stated = rubric.model_dump(mode="json", exclude_unset=True, exclude={"human_reviewed", "approval"})
    return digest([stated, by, date])


def why_unapproved(rubric: RubricFile) -> str | None:
    """Why one file may not score, if it began as a draft. It is asked before anything is inherited."""
    if not began_as_draft(rubric):
        return None
    approval = rubric.approval
    if approval is None or not rubric.human_reviewed:
        return _UNAPPROVED
    if approval.hash != approval_hash(rubric, approval.by, approval.date):
        return f"it was edited after {approval.by} approved it, which voids the approval"
    return None
