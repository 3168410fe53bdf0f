"""`jurat rubric import`: someone else's rubric, as a draft that a person must approve."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from jurat.common.base import Json, exact, plain
from jurat.common.config import load_config
from jurat.common.errors import InputError
from jurat.common.files import parse_data, read_data, read_text
from jurat.common.tables import Grid
from jurat.importing.autorubric import from_autorubric
from jurat.importing.draft import Draft
from jurat.importing.promptfoo import from_promptfoo
from jurat.importing.table import from_sheet, from_tables
from jurat.rubric import checklist
from jurat.rubric.columns import columns_of
from jurat.rubric.drafts import write_draft
from jurat.rubric.locate import SUFFIXES, is_checklist
from jurat.rubric.model import RubricFile
from jurat.rubric.outline import outline

Format = Literal["table", "promptfoo", "autorubric", "prose"]

_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm")


def import_rubric(
    source: str | Path,
    out: str | Path,
    *,
    format: Format | None = None,
    scale: str | None = None,
    pass_at: float | None = None,
    model: str | None = None,
    base_url: str | None = None,
    force: bool = False,
) -> RubricFile:
    """Write a draft to `out` that holds only what `source` says, and lists under `lacks` what it doesn't.

    `scale` (such as "0-4") and `pass_at` supply those two where the source has none. Only prose needs a `model`.
    """
    path, out = Path(source), Path(out)
    if out.resolve() == path.resolve():
        raise InputError(f"{out} is the source. Name another file for the draft.")
    if out.exists() and not force:  # before a model is paid
        raise InputError(f"{out} already exists. Name another file, or replace it with --force.")
    ends = re.fullmatch(r"(-?\d{1,3})\s*(?:-|to|\.\.)\s*(-?\d{1,3})", scale.strip()) if scale else None
    if scale and not ends:
        raise InputError(f"--scale takes the lowest and highest score, such as 0-4, not {scale!r}")
    if pass_at is not None and not math.isfinite(pass_at):
        raise InputError(f"--pass-at takes a number, not {pass_at}")
    format = format or _format_of(path)
    found = _read(path, format, model, base_url)
    if isinstance(found, Draft):
        if ends and found.scale:
            raise InputError(f"{path} has a scale of its own. Leave out --scale.")
        if pass_at is not None and found.pass_at is not None:
            raise InputError(f"{path} passes at {plain(found.pass_at)}. Leave out --pass-at.")
        found.scale = {"min": int(ends[1]), "max": int(ends[2])} if ends else found.scale
        found.pass_at = found.pass_at if pass_at is None else exact(pass_at)
        found = found.to_data(out.stem)
    elif scale or pass_at is not None:
        raise InputError(f"{path} is a checklist, whose every item must pass. Leave out --scale and --pass-at.")
    origin = f"Imported from {path.name} ({f'prose, read by {model}' if format == 'prose' else format})."
    return write_draft(found, out, origin=origin, force=force)


def _format_of(path: Path) -> Format:
    suffix = path.suffix.lower()
    if suffix in SUFFIXES:
        keys = _keys(read_data(path))
        if "requirement" in keys and not keys & {"assert", "dimensions"}:
            return "autorubric"
        if keys & {"assert", "type", "tests"} and "dimensions" not in keys:
            return "promptfoo"
        raise InputError(f"{path}: not a promptfoo or autorubric file. Jurat's and EAROS's rubrics need no import.")
    has_items = is_checklist(path) and any(section.blocks for section in outline(read_text(path), path).sections)
    return "table" if has_items or suffix in _SHEETS else "prose"


def _keys(data: Any) -> set[str]:
    if isinstance(data, dict):
        return set(data).union(*map(_keys, data.values()))
    return set[str]().union(*map(_keys, data)) if isinstance(data, list) else set()


def _read(path: Path, format: Format, model: str | None, base_url: str | None) -> Draft | Json:
    if format == "table":
        return _markdown(path) if is_checklist(path) else from_sheet(path)
    if format == "prose":
        return _prose(path, model, base_url)
    data = parse_data(read_text(path), path, as_text=True)
    return from_promptfoo(data, path) if format == "promptfoo" else from_autorubric(data, path)


def _markdown(path: Path) -> Draft | Json:
    text = read_text(path)
    found = outline(text, path)
    blocks = [(section, block) for section in found.sections for block in section.blocks]
    tables = [replace(b, name=s.headings[-1] if s.headings else "") for s, b in blocks if isinstance(b, Grid)]
    columns = [columns_of(table.header) for table in tables]
    if all("pass" in c.roles and not c.levels and not {"weight", "level"} & c.roles.keys() for c in columns):
        return checklist.translate(text, path) | {"lacks": ["weights: none are given, and every item must pass."]}
    draft = from_tables(tables, path)
    draft.title = found.title
    if len(tables) < len(blocks):
        draft.lacks.append("The task lists beside the tables are not imported.")
    if any(section.prose for section in found.sections):
        draft.lacks.append("The text around the tables is not imported. Check it for a pass mark or other rules.")
    return draft


def _prose(path: Path, model: str | None, base_url: str | None) -> Draft:
    from jurat.artifact.read import read_artifact
    from jurat.importing.prose import from_prose
    from jurat.providers.targets import resolve

    if path.suffix.lower() in (".docx", ".pdf", ".html", ".htm"):
        text = "\n\n".join(passage.text for passage in read_artifact([path]).passages)
    elif not (text := read_text(path)).strip():
        raise InputError(f"{path}: the file is empty")
    if not model:
        raise InputError(f"{path} is prose, which takes a model to read. Name one with --model; it is sent the text.")
    return from_prose(text, resolve(model, load_config(), base_url))
