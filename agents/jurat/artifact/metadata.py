"""What a file states about itself, whichever format states it."""

import re
import tomllib
from typing import NamedTuple

import yaml

from jurat.artifact.document import Block, Document, Fields, clean
from jurat.artifact.risk_and_authors import AUTHOR_KEY, stated_in_text, stated_risk
from jurat.common.errors import InputError
from jurat.common.files import parse_yaml

_KEYS = ("id", "title", "owner", "type", "version", "tier", "subject")
_SYNONYMS = {"artifacttype": "type", "artifactid": "id"}
_OPENING = re.compile(r"\s*(---+|\+\+\+)[ \t]*\n")
_CLOSING = {"-": re.compile(r"^(?:---+|\.\.\.)[ \t]*$", re.M), "+": re.compile(r"^\+\+\+[ \t]*$", re.M)}
_FIELD = re.compile(r"\s*[\w-]+[ \t]*[:=]")


def _key(key: str) -> str:
    return re.sub(r"[-_\s]", "", key).lower()


def describe(fields: Fields) -> dict[str, str]:
    """The fields that records show. `artifact_type` says more than `type` does, so it wins."""
    found = {"risk": risk} if (risk := stated_risk(fields)) else {}
    for key, value in sorted(((_key(key), value) for key, value in fields), key=lambda f: f[0] not in _SYNONYMS):
        key = _SYNONYMS.get(key, key)
        if key in _KEYS:
            items = value if isinstance(value, list) else [value]
            words = ", ".join(str(item) for item in items if isinstance(item, str | int | float)).split()
            if words:
                found.setdefault(key, clean(" ".join(words)))
    return found


def fields_of(data: object) -> Fields:
    """The entries of a mapping's `metadata` block, then its own."""
    if not isinstance(data, dict):
        return []
    blocks = [value for key, value in data.items() if _key(str(key)) == "metadata" and isinstance(value, dict)]
    return [(str(key), value) for mapping in (*blocks, data) for key, value in mapping.items()]


def yaml_fields(text: str, name: str) -> Fields:
    fields = fields_of(parse_yaml(text, name))
    if any(isinstance(value, float) and _key(key) in _KEYS for key, value in fields):
        # Version 1.10 is not the number 1.1, so take such values as they were written.
        written = dict(reversed(fields_of(yaml.load(text, yaml.CBaseLoader))))
        return [(key, written.get(key, value) if isinstance(value, float) else value) for key, value in fields]
    return fields


def unknown_author(problem: object) -> InputError:
    return InputError(f"{problem}. It mentions author_model, which has to be read so that the author never judges.")


class Fenced(NamedTuple):
    """What stands under a `---` or `+++` at the top of a file. It may be front matter, or follow a rule."""

    text: str
    """After a line end for each line above it, which keeps the line numbers in a parser's message right."""
    is_toml: bool
    end: int | None
    """Where the rest of the file starts. None if the fence is never closed, and `text` is then one paragraph."""


def fenced_opening(text: str) -> Fenced | None:
    if not (opening := _OPENING.match(text)):
        return None
    above, is_toml = "\n" * opening[0].count("\n"), opening[1] == "+++"
    if closing := _CLOSING[opening[1][0]].search(text, opening.end()):
        return Fenced(above + text[opening.end() : closing.start()], is_toml, min(closing.end() + 1, len(text)))
    return Fenced(above + text[opening.end() :].partition("\n\n")[0], is_toml, None)


def front_matter(text: str, name: str) -> tuple[Document, int]:
    """A document with the YAML or TOML front matter as its only block, and where the body starts."""
    if not (fenced := fenced_opening(text)):
        return Document(text), 0
    fields = _parsed(fenced, name)
    has_fields = bool(fields or _FIELD.match(fenced.text))
    fields = fields or stated_in_text(fenced.text, every_risk=has_fields)
    if fenced.end is None or (fenced.text.strip() and not has_fields):
        return Document(text, fields=fields), 0  # a rule across the page, not front matter
    blocks = [Block(0, "Front matter"), Block(fenced.end)]
    return Document(text, blocks, fields=fields, blank=not text[fenced.end :].strip()), fenced.end


def _parsed(fenced: Fenced, name: str) -> Fields:
    """Empty if it can't be parsed, which is an error only where an author could be missed."""
    problem = f"{name}: the front matter is not " + ("a list of `key: value` lines" if fenced.end else "closed")
    fields: Fields = []
    try:
        if fenced.end and fenced.is_toml:
            fields = fields_of(tomllib.loads(fenced.text, parse_float=str))
        elif fenced.end:
            fields = yaml_fields(fenced.text, name)
    except InputError as error:
        problem = str(error)
    except (ValueError, RecursionError) as error:
        problem = f"{name}: not valid TOML: {error}"
    if not fields and re.search(AUTHOR_KEY, fenced.text, re.I):
        raise unknown_author(problem)
    return fields
