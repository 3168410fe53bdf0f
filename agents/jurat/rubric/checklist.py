"""Translates a Markdown checklist into Jurat's format: every applicable item must pass, unless it is only a Should."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from jurat.common.base import Json
from jurat.common.errors import InputError
from jurat.common.tables import Grid
from jurat.common.text import one_line
from jurat.rubric import priorities
from jurat.rubric.columns import item_columns, slug, unmarked
from jurat.rubric.model import ID_PATTERN
from jurat.rubric.outline import ListItem, Section, outline
from jurat.rubric.plain_lists import take_plain_lists

PASS_FAIL = {"min": 0, "max": 1, "labels": ["Fail", "Pass"]}

_MODES = ("presence", "prohibition", "whole")
_LETTERED = re.compile(r"([A-Za-z]{1,3}|\d{1,3}(?:\.\d{1,3})*)[.)]\s+(.+)")
_TASK_ID = re.compile(
    r"[*`\[]{1,2}(?P<marked>(?=[\w.-]*\d)\w[\w.-]{0,19}?)[.:]?[*`\]]{1,2}[.:]?\s+(?:[-\u2013\u2014]\s+)?"
    r"|(?P<bare>[A-Za-z]{1,8}[-.]?\d+(?:\.\d+)*|\d+(?:\.\d+)*)(?:[.:)]|\s[-\u2013\u2014])\s+"
)
_BOLD_WORDS = re.compile(r"\*\*(?![\w.-]*\d\*)[^*]+\*\*")  # but not an id, such as **A1**
_TASK_MODE = re.compile(r"\(mode:\s*(\w*)\)$", re.IGNORECASE)
_VERSION = re.compile(r"^\W*version[\s:*]+v?(\d+(?:\.\d+){0,2})\W*$", re.IGNORECASE | re.MULTILINE)
_STAMPS = re.compile(r"^\W*(version|last updated|updated|date)\W*:.*$", re.IGNORECASE | re.MULTILINE)


@dataclass
class _Category:
    name: str
    description: str = ""
    id: str = ""
    items: list[tuple[int, Json]] = field(default_factory=list)


def translate(text: str, path: Path) -> Json:
    found = outline(text, path)
    take_plain_lists(found.sections, path)
    _drop_numbers_that_restart(found.sections)
    categories: dict[tuple[str, ...], _Category] = {}
    for section in found.sections:
        for line, named, item in _items(section, path):
            key = (*section.headings, named) if named else section.headings
            about = " ".join(section.prose) if section.headings else ""
            categories.setdefault(key, _Category(key[-1] if key else "", about)).items.append((line, item))
    if not categories:
        raise InputError(
            f"{path}: found no checklist: no table of items, and no list. "
            "`jurat rubric import` makes a rubric from prose."
        )
    _name_categories(categories)
    _name_items(list(categories.values()), path)
    statuses = priorities.apply([item for category in categories.values() for _, item in category.items])
    front = {key.lower(): value for key, value in found.front_matter.items() if value is not None}
    intro = "\n".join(paragraph for section in found.sections if not section.headings for paragraph in section.prose)
    title = front.get("title") or found.title
    return {key: front[key] for key in ("human_reviewed",) if key in front} | {
        "id": front.get("id") or slug(str(title), fallback="checklist"),
        "version": _version(front, intro),
        "title": title,
        "description": one_line(_STAMPS.sub("", intro)),
        "scale": PASS_FAIL | {"na": True},
        "aggregation": "all_pass",
        "statuses": statuses,
        "dimensions": [
            {"id": c.id, "name": c.name, "description": c.description, "criteria": [item for _, item in c.items]}
            for c in categories.values()
        ],
    }


def _version(front: Json, intro: str) -> str:
    """As the front matter or the opening text states it, filled up to three parts."""
    stated = _VERSION.search(intro)
    version = str(front.get("version") or (stated[1] if stated else "1")).removeprefix("v")
    return version + ".0" * (2 - version.count("."))


def _drop_numbers_that_restart(sections: list[Section]) -> None:
    numbers = Counter(task.number for section in sections for task in section.blocks if isinstance(task, ListItem))
    if any(number and uses > 1 for number, uses in numbers.items()):
        for section in sections:
            section.blocks = [
                replace(each, number="") if isinstance(each, ListItem) else each for each in section.blocks
            ]


def _items(section: Section, path: Path) -> Iterator[tuple[int, str, Json]]:
    """Each item's line, the category that its row names, and the criterion."""
    for block in section.blocks:
        for line, category, item in _rows(block, path) if isinstance(block, Grid) else [_task(block)]:
            if not re.search(r"\w", item["question"]):
                raise InputError(f"{path}: line {line}: this item does not say what to check")
            item["mode"] = unmarked(item["mode"]).lower() or "whole"
            if item["mode"] not in _MODES:
                raise InputError(f"{path}: line {line}: the mode {item['mode']!r} is not one of {', '.join(_MODES)}")
            stated = item.get("priority") or priorities.in_text(item["question"])
            item["priority"] = stated or priorities.of_group([*section.headings, category])
            yield line, category, {key: value for key, value in item.items() if value}


def _task(task: ListItem) -> tuple[int, str, Json]:
    named, mode = _TASK_ID.match(task.text), _TASK_MODE.search(task.text)
    item = {
        "id": (named["marked"] or named["bare"]) if named else task.number,
        "question": task.text[named.end() if named else 0 : mode.start() if mode else None].strip(),
        "description": task.details,
        "mode": mode[1] if mode else "",
    }
    return task.line, "", item


def _rows(table: Grid, path: Path) -> Iterator[tuple[int, str, Json]]:
    columns, category = item_columns(table, path), ""
    if columns.levels or {"level", "anchor"} <= columns.roles.keys():
        raise InputError(f"{path}: line {table.line}: this table has scored levels. Use `jurat rubric import {path}`.")
    wording = (column for role, column in columns.roles.items() if role not in ("category", "level"))
    apart = {*columns.answers, *wording}
    for line, cells in table.rows:
        is_subheading = columns.roles["question"] != 0 and not any(cells[1:]) and _BOLD_WORDS.fullmatch(cells[0])
        if is_subheading:
            category = unmarked(cells[0])
            continue
        category = unmarked(columns.cell(cells, "category")) or category
        extras = columns.extras(table.header, cells)
        anchors = {"0": columns.cell(cells, "fail"), "1": columns.cell(cells, "pass")}
        item = {
            "id": unmarked(columns.cell(cells, "id")).rstrip(".):"),
            "question": columns.cell(cells, "question"),
            "description": "\n".join(filter(None, [columns.cell(cells, "description"), *extras])),
            "anchors": {score: text for score, text in anchors.items() if text},
            "mode": columns.cell(cells, "mode"),
            "priority": priorities.in_row(table.header, cells, apart),
        }
        yield line, category, item


def _name_categories(categories: dict[tuple[str, ...], _Category]) -> None:
    taken: set[str] = set()
    uses = Counter(category.name for category in categories.values())
    for key, category in categories.items():
        if uses[category.name] > 1:
            category.name = ": ".join(key[-2:])
        category.name = re.sub(r"[`*]", "", category.name)
        if (lettered := _LETTERED.fullmatch(category.name)) and lettered[1].casefold() not in taken:
            category.id, category.name = lettered.groups()
        else:
            category.id = slug(category.name, taken, "items")
        taken.add(category.id.casefold())


def _name_items(categories: list[_Category], path: Path) -> None:
    stated = Counter(item.get("id", "").casefold() for category in categories for _, item in category.items)
    restarts = any(name.isdecimal() and uses > 1 for name, uses in stated.items())
    seen: dict[str, int] = {}
    for category in categories:
        for number, (line, item) in enumerate(category.items, 1):
            name = item.get("id", str(number))
            if "id" not in item or (restarts and name.isdecimal()):
                name = f"{category.id}-{name}"
            if not re.fullmatch(ID_PATTERN, name):
                raise InputError(f"{path}: line {line}: {name!r} can't be an id: use letters, digits and . : / -")
            if seen.setdefault(name.casefold(), line) != line:
                raise InputError(f"{path}: line {line}: the id {name} is already used on line {seen[name.casefold()]}")
            item["id"] = name
