"""What a file states about itself, whichever format states it."""

import re
import tomllib

import yaml

from jurat.artifact.readers.document import Block, Document, clean
from jurat.artifact.risk_and_authors import AUTHOR_KEY, Fields, salvage, stated_risk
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


def front_matter(text: str, name: str) -> tuple[Document, int]:
    """A document with the YAML or TOML front matter as its only block, and where the body starts."""
    document = Document(text)
    opening = _OPENING.match(text)
    if not opening:
        return document, 0
    closing = _CLOSING[opening[1][0]].search(text, opening.end())
    # The leading line ends keep the line numbers in a parser's message right.
    inside = text[opening.end() : closing.start()] if closing else text[opening.end() :].partition("\n\n")[0]
    numbered = "\n" * opening[0].count("\n") + inside
    problem = f"{name}: the front matter is not " + ("a list of `key: value` lines" if closing else "closed")
    try:
        if closing:
            toml = opening[1] == "+++"
            document.fields = (
                fields_of(tomllib.loads(numbered, parse_float=str)) if toml else yaml_fields(numbered, name)
            )
    except InputError as error:
        problem = str(error)
    except (ValueError, RecursionError) as error:
        problem = f"{name}: not valid TOML: {error}"
    if not document.fields and re.search(AUTHOR_KEY, inside, re.I):
        raise unknown_author(problem)
    has_fields = bool(document.fields or _FIELD.match(inside))
    document.fields = document.fields or salvage(inside, every_risk=has_fields)
    if not closing or not (has_fields or not inside.strip()):
        return document, 0  # a rule across the page, not front matter
    body = min(closing.end() + 1, len(text))
    document.blocks = [Block(0, "Front matter"), Block(body)]
    document.blank = not text[body:].strip()
    return document, body
