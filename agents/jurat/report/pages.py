"""What every HTML page shares. A page is a template that extends `base.html.j2`, and it loads nothing from outside."""

import base64
import hashlib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from fractions import Fraction
from functools import cache
from itertools import chain

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from jurat.common.base import exact, plain, show
from jurat.common.text import count, printable
from jurat.report.names import dimension_name, in_words
from jurat.report.tones import TONES
from jurat.report.words import dollars

_TOKEN = re.compile(r"\s*(?:\w+|\S)")


def _as_text(value: object) -> object:
    """Every value of every page comes through here, and nearly all are text that needs no change."""
    if isinstance(value, str):
        return value if isinstance(value, Markup) or value.isprintable() else printable(value)
    return plain(value) if type(value) is Fraction else value


def _policy_hash(source: str) -> Markup:
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'")


def _percent(share: float) -> str:
    """Never rounded up to a whole number, so that 89.96% is not shown as the 90% that it missed."""
    unrounded = round(100 * share, 6)
    return f"{min(round(unrounded, 1), math.floor(unrounded) + 0.9):g}%"


def _labelled(rows: Markup, headings: Sequence[str]) -> Markup:
    """Each cell with its column's heading, which a narrow screen shows in place of the table's head."""

    def label(row: str) -> str:
        names = (escape(heading.removeprefix("#")) for heading in headings)
        return re.sub(r"<t[dh]\b", lambda cell: f'{cell[0]} data-label="{next(names, "")}"', row)

    return Markup("<tr".join(map(label, str(rows).split("<tr"))))


def along(value: float | Fraction, low: float | Fraction, high: float | Fraction) -> str:
    """Where a value lies on an axis, in percent, so that a chart fits any width and its text keeps its size."""
    share = float((value - low) / (high - low)) if high != low else 0.5
    return f"{100 * min(max(0, share), 1):.2f}%"


def _marked_edit(old: str, new: str) -> Markup:
    """Two versions of a passage as one text, with the words that changed marked."""
    before, after = _TOKEN.findall(printable(old)), _TOKEN.findall(printable(new))
    pieces = []
    for change, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        gone, fresh = "".join(before[start:end]), "".join(after[new_start:new_end])
        if change == "equal":
            pieces.append(Markup("{}").format(fresh))
            continue
        for tag, words in (("del", gone), ("ins", fresh)):
            space = " " * words.startswith(" ")
            pieces += [Markup("{0}<{1}>{2}</{1}>").format(space, tag, words.strip())] if words else []
    return Markup("").join(pieces)


@cache
def environment(*packages: str) -> Environment:
    """Templates are looked for in these packages, then in this one. Every value is escaped."""
    made = Environment(
        loader=ChoiceLoader([*(PackageLoader(package, "") for package in packages), PackageLoader("jurat.report")]),
        auto_reload=False,
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {
        "show": lambda value: show(exact(value)),
        "counted": count,
        "thousands": "{:,}".format,
        "percent": _percent,
        "zip": zip,
        "dollars": dollars,
        "tone": lambda word: TONES.get(word, "none"),
        "in_words": in_words,
        "dimension_name": dimension_name,
        "labelled": _labelled,
        "policy_hash": _policy_hash,
    }
    made.globals |= {"along": along, "marked_edit": _marked_edit}
    return made


def render(template: str, *packages: str, **context: object) -> str:
    return "".join(pieces(template, *packages, **context))


def pieces(template: str, *packages: str, **context: object) -> Iterator[str]:
    """A large page can be written without ever being whole in memory."""
    return chain(environment(*packages).get_template(template).generate(context), ["\n"])


def macro(template: str, name: str, *packages: str) -> Callable[..., Markup]:
    found: Callable[..., Markup] = getattr(environment(*packages).get_template(template).module, name)
    return found
