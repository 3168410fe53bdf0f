"""The plain judge that Jurat is measured against: one call, with the same rubric and material."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import StrictUndefined, Template

from jurat import Rubric
from jurat.engine.passes.prefix import rubric_text
from jurat.providers.base import Request, closed

_PROMPT = Template(Path(__file__).with_suffix(".j2").read_text("utf-8"), undefined=StrictUndefined, trim_blocks=True)
_FAULT = closed({"line": {"type": "integer"}, "against": {"type": "integer"}, "what": {"type": "string"}})
_SCORE = closed({"id": {"type": "string"}, "rationale": {"type": "string"}, "score": {"type": "number"}})


def one_call(rubric: Rubric, text: str, task: str | None, sources: Sequence[str], *, faults: bool = True) -> Request:
    described, lines = rubric_text(rubric, frozenset(rubric.criteria)), enumerate(text.split("\n"), 1)
    shown = _PROMPT.render(part="user", rubric=described, input=task, sources=sources, lines=lines)
    lists = {"faults": _FAULT, "scores": _SCORE} if faults else {"scores": _SCORE}
    schema = closed({name: {"type": "array", "items": entry} for name, entry in lists.items()})
    return Request(_PROMPT.render(part="system", faults=faults).strip(), (), shown.strip(), schema)
