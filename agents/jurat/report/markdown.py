"""The Markdown report. Whatever a document, a rubric or a model wrote stays text in it."""

import re
import textwrap
from fractions import Fraction
from functools import cache, lru_cache, partial
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template

from jurat.common.base import plain
from jurat.common.text import one_line, printable
from jurat.record.model import Record
from jurat.report import defects
from jurat.report.tones import tone_of
from jurat.report.words import figures_text, person_text, place, template_values

QUOTE_LINES, QUOTE_WIDTH = 10, 110
GREEN, AMBER, RED, GREY = "🟢", "🟡", "🔴", "⚪"
LIGHTS = {"pass": GREEN, "scored": GREEN, "conditional": AMBER, "diverged": AMBER, "open": AMBER, "fail": RED}
LIGHTS |= {"good": GREEN, "fair": AMBER, "poor": RED}

_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~$&_#+=.)-]  # a set comes first, since the search then skips quickly over plain words
    (?: (?<![&_#+=.)-])  # these are markup only in some places:
      | (?<=&)(?=\#?\w+;) | (?<=_)(?<![^\W_]_) | (?<=_)(?![^\W_]) | (?<=^[#+=-]) | (?<=^\d[.)])(?=[ ])
    )""",
    re.VERBOSE,
)


class _Markup(str):
    """Markdown of our own making."""


def escape(value: object) -> str:
    if isinstance(value, _Markup):
        return value
    if isinstance(value, Fraction):
        return str(plain(value))
    return _escaped(str(value))


@lru_cache(maxsize=256)  # a report names each criterion, judge and score many times
def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"\\{found[0]}", printable(one_line(text)))


@lru_cache(maxsize=64)  # criteria often quote the same passage
def _quoted(text: str) -> _Markup:
    """The start of a quotation, in a fence that it can't close."""
    lines = [
        part
        for line in textwrap.dedent(printable(text[:4_000])).split("\n")
        for part in textwrap.wrap(line, QUOTE_WIDTH, break_on_hyphens=False)
    ]
    shown = "\n".join(lines[:QUOTE_LINES] + ["[…]"] * (len(lines) > QUOTE_LINES))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", shown))])
    return _Markup(f"{fence}text\n{shown}\n{fence}")


@cache
def _template() -> Template:
    environment = Environment(undefined=StrictUndefined, finalize=escape, trim_blocks=True, lstrip_blocks=True)
    environment.filters["quoted"] = _quoted
    environment.filters["verbatim"] = _Markup
    return environment.from_string(files("jurat.report").joinpath("templates/report.md.j2").read_text("utf-8"))


def markdown(record: Record) -> str:
    """The record's report."""
    several = len(record.stamp.artifact_files) > 1
    text = _template().render(
        template_values(record),
        lights=lambda name: LIGHTS.get(name, GREY),
        light=lambda result: LIGHTS.get(tone_of(record, result), GREY),
        place=partial(place, with_file=several),
        defects=defects,
        figures=figures_text(record),
        person=person_text(record),
    )
    return text.strip() + "\n"
