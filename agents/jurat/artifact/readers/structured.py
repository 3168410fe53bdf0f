"""YAML and JSON: blocks follow the structure, and a block's heading is its key path."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import yaml

from jurat.artifact.document import Block, Document, label
from jurat.artifact.metadata import fields_of, unknown_author, yaml_fields
from jurat.artifact.readers.plain import read_code
from jurat.artifact.risk_and_authors import AUTHOR_KEY, RISK_OR_AUTHOR_KEY, stated_in_text
from jurat.common.errors import InputError
from jurat.common.files import MAX_YAML_DEPTH

LONG = 600
"""An entry longer than this is divided into its own entries."""
SHORT = 160
"""Neighbouring entries shorter than this share a block."""

_MAX_PATH = 8
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]+')
_DECLARES_AUTHOR = re.compile(AUTHOR_KEY + r"""["']?[ \t]*[:=]""", re.I)


@dataclass(slots=True)
class _DataEntry:
    start: int
    key: str
    children: list["_DataEntry"] = field(default_factory=list)
    is_mapping: bool = False
    awaits_value: bool = False


class _EntryTree:
    """Where each entry starts, built from either parser's nodes as they go by."""

    def __init__(self) -> None:
        self.root = _DataEntry(0, "")
        self._open = [self.root]

    def node(self, start: int, text: str = "", opens: str | None = None) -> None:
        parent = self._open[-1]
        if not parent.awaits_value:
            parent.children.append(_DataEntry(start, text if parent.is_mapping else f"[{len(parent.children)}]"))
        parent.awaits_value = parent.is_mapping and not parent.awaits_value
        if opens:
            entry = parent.children[-1]
            entry.is_mapping = opens == "{"
            self._open.append(entry)
            if len(self._open) > MAX_YAML_DEPTH:
                raise ValueError(f"past the limit of {MAX_YAML_DEPTH} levels")

    def close(self) -> None:
        self._open.pop()


def read_yaml(text: str, name: str) -> Document:
    tree = _EntryTree()
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            if isinstance(event, yaml.CollectionEndEvent):
                tree.close()
            elif isinstance(event, yaml.NodeEvent) and event.start_mark:
                opens = {yaml.MappingStartEvent: "{", yaml.SequenceStartEvent: "["}.get(type(event))  # type: ignore[arg-type]
                tree.node(event.start_mark.index, getattr(event, "value", ""), opens)
        document = _document(text, tree)
    except (yaml.YAMLError, ValueError):
        document = read_code(text, name)
    try:
        document.fields = yaml_fields(text, name)
    except InputError as error:
        if _DECLARES_AUTHOR.search(text):
            raise unknown_author(error) from None
        document.fields = stated_in_text(text)
    return document


def read_json(text: str, name: str) -> Document:
    tree = _EntryTree()
    try:
        data = json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=_refuse_repeats)
        for token in _JSON_TOKEN.finditer(text):
            if token[0] in "]}":
                tree.close()
            else:
                tree.node(token.start(), token[0].strip('"'), token[0] if token[0] in "[{" else None)
    except (ValueError, RecursionError) as error:
        if _DECLARES_AUTHOR.search(text):
            raise unknown_author(f"{name}: not valid JSON: {error}") from None
        return replace(read_code(text, name), fields=stated_in_text(text))
    document = _document(text, tree)
    document.fields = fields_of(data)
    return document


def _refuse_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """JSON lets a later key replace an earlier one, which could hide an author or a risk."""
    mapping: dict[str, object] = {}
    for key, value in pairs:
        if key in mapping and re.fullmatch(RISK_OR_AUTHOR_KEY + "|metadata", key, re.I):
            raise ValueError(f"the key {key!r} is repeated")
        mapping[key] = value
    return mapping


def _document(text: str, tree: _EntryTree) -> Document:
    roots = tree.root.children
    if len(roots) == 1:
        roots = roots[0].children
    return Document(text, list(_blocks(text, roots, 0, len(text), ())))


def _blocks(text: str, entries: list[_DataEntry], start: int, end: int, path: tuple[str, ...]) -> Iterator[Block]:
    """The blocks of one collection. Its key, or its opening bracket, goes with the first entry."""
    starts = [start]
    for entry in entries[1:]:
        starts.append(_with_comments_above(text, starts[-1], max(entry.start, starts[-1])))
    starts.append(end)
    index = 0
    while index < len(entries):
        first, entry = index, entries[index]
        index += 1
        while index < len(entries) and starts[index + 1] - starts[first] <= LONG:
            if max(starts[index] - starts[index - 1], starts[index + 1] - starts[index]) >= SHORT:
                break
            index += 1
        own = path if index - first > 1 else (*path, label(_unescape(entry.key)))
        if index - first == 1 and entry.children and starts[index] - starts[first] > LONG and len(own) < _MAX_PATH:
            yield from _blocks(text, entry.children, starts[first], starts[index], own)
        else:
            yield Block(starts[first], " > ".join(own))


def _unescape(key: str) -> str:
    try:
        return str(json.loads(f'"{key}"')) if "\\" in key else key
    except ValueError:
        return key


def _with_comments_above(text: str, floor: int, at: int) -> int:
    """Back from an entry over its indentation and dash, and over the comment lines above it."""
    while (line := text.rfind("\n", floor, at) + 1) and not text[line:at].strip(" \t-"):
        above = text.rfind("\n", floor, line - 1) + 1
        previous = text[above:line].strip()
        if not above or not (previous.startswith("#") or previous in ("-", "---")):
            return line
        at = above
    return at
