"""The blank artifact that may stand beside a rubric: `NAME.template.md` for `NAME.yaml`."""

from pathlib import Path

from jurat.common.errors import InputError
from jurat.common.files import read_text
from jurat.rubric.locate import built_ins, locate

SUFFIX = ".template.md"


def template_of(rubric: str | Path) -> str:
    path = locate(rubric).with_suffix(SUFFIX)
    if not path.is_file():
        others = ", ".join(name for name, file in built_ins().items() if file.with_suffix(SUFFIX).is_file())
        raise InputError(f"{rubric}: there is no {path.name} beside it. Built-in rubrics with a template: {others}.")
    return read_text(path)
