"""Renders the templates in `prompts/`. Values are substituted once and never rendered again."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from jinja2 import DictLoader, Environment, StrictUndefined

from jurat.common.base import digest, plain
from jurat.common.text import one_line
from jurat.verdict.findings import Span

_NO_REVIEW_SENDS = ("doctor", "import_", "improve_", "probe", "subject")


@cache
def _sources() -> dict[str, str]:
    return {f.name: f.read_text("utf-8") for f in files("jurat.prompts").iterdir() if f.name.endswith(".j2")}


def _fence(text: str, name: str) -> str:
    """Wrap untrusted text in tags that it cannot close: they carry its own hash."""
    tag = f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return f"<{tag}>\n{text.rstrip()}\n</{tag}>\n"


def _ranges(ranges: Iterable[Span]) -> str:
    """As models are asked to write them."""
    return ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ranges)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=DictLoader(_sources()), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "fence": _fence,
        "plain": plain,
        "ranges": _ranges,
        "flat": one_line,
        "json": lambda value: json.dumps(value, ensure_ascii=False, separators=(",", ":")),
    }
    return environment


def render(template: str, /, **values: object) -> str:
    """Render `prompts/<template>.j2`."""
    return _environment().get_template(f"{template}.j2").render(values).strip()


def prompts_hash() -> str:
    """Of the templates that a review can send. Rewording another leaves every calibration as it is."""
    return digest({name: text for name, text in _sources().items() if not name.startswith(_NO_REVIEW_SENDS)})
