"""Listing rubrics, showing one composed, and starting a new one."""

import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

from jurat.common.errors import InputError
from jurat.common.files import dump_yaml, read_text, write_new
from jurat.rubric.columns import slug
from jurat.rubric.drafts import comment
from jurat.rubric.load import check_rubric, load_rubric, read_rubric
from jurat.rubric.locate import built_ins, is_checklist, locate
from jurat.rubric.model import Rubric


def list_rubrics() -> dict[str, Rubric]:
    """The built-in rubrics and overlays, by the name that `--rubric` or `--overlay` takes."""
    return {name: check_rubric(name) for name in built_ins()}


def composed_data(rubric: str | Path, overlays: Sequence[str | Path] = ()) -> dict[str, Any]:
    """A rubric with what it inherits and its overlays merged in, as data that loads again. A draft stays one."""
    loaded, drafts = read_rubric(rubric, overlays)
    dropped = {"inherits", "overlays", "human_reviewed", "approval", *([] if drafts else ["lacks"])}
    data = loaded.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude=dropped)
    return {"format_version": 1} | ({"human_reviewed": False} if drafts else {}) | data


def show_rubric(rubric: str | Path, overlays: Sequence[str | Path] = ()) -> str:
    """`composed_data` as YAML."""
    sources = ", ".join(map(str, [rubric, *overlays]))
    return comment(f"Composed from {sources}.") + dump_yaml(composed_data(rubric, overlays))


def new_rubric(path: str | Path, *, inherits: str | Path | None = None, force: bool = False) -> Path:
    """Write a small rubric to edit, or a checklist if the name ends in `.md`. Returns the file."""
    path = Path(path) if Path(path).suffix else Path(f"{path}.yaml")
    if path.suffix.lower() not in (".yaml", ".yml") and (inherits or not is_checklist(path)):
        raise InputError(f"{path}: name a .yaml file or, for a checklist that inherits nothing, a .md file")
    name = slug(path.stem, fallback="rubric")
    if inherits:
        load_rubric(inherits)
        parent = locate(inherits)
        if parent in built_ins().values():
            reference = parent.stem
        else:
            reference = Path(os.path.relpath(parent.resolve(), path.resolve().parent)).as_posix()
        if parent.resolve() == path.resolve():
            raise InputError(f"{path}: a rubric can't inherit itself")
        text = dump_yaml({"format_version": 1, "id": name, "version": "0.1.0", "inherits": [reference]}) + comment(
            "A setting here replaces the inherited one. A criterion is added, or replaces the one with its id:",
            "dimensions:",
            "  - id: ours",
            "    criteria:",
            "      - id: owner",
            "        question: Does it name who is responsible?",
        )
    else:
        starter = files("jurat.rubric").joinpath("starter.md" if is_checklist(path) else "starter.yaml")
        text = starter.read_text("utf-8").replace("STARTER", name)
    write_new(path, text, force=force)
    return path


def template_of(rubric: str | Path) -> str:
    """The blank artifact that may stand beside a rubric: `NAME.template.md` for `NAME.yaml`."""
    path = locate(rubric).with_suffix(".template.md")
    if not path.is_file():
        others = ", ".join(name for name, file in built_ins().items() if file.with_suffix(".template.md").is_file())
        raise InputError(f"{rubric}: there is no {path.name} beside it. Built-in rubrics with a template: {others}.")
    return read_text(path)
