"""How risky an artifact is, and which model wrote it.

Both are looked for however they are written, since one that is missed lets a review pass unattended.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from jurat.artifact.document import Document, Fields, clean
from jurat.common.errors import InputError
from jurat.common.text import one_line
from jurat.verdict.findings import Risk

AUTHOR_KEY = r"author[-_ ]?models?"
RISK_KEY = r"risk(?:[-_ ]?(?:level|rating|class|classification|tier|category))?"
_WRITER_KEY = r"authors?|author\(s\)|creator|generator|(?:written|drafted|generated|created|(?:co-?)?authored)[-_ ]?by"
_FLAG_KEY = r"high[-_ ]?risk|customer[-_ ]?facing"
RISK_OR_AUTHOR_KEY = f"{AUTHOR_KEY}|{RISK_KEY}|{_FLAG_KEY}|{_WRITER_KEY}"
_FOUND = " in the text"
"""Makes a key of its own, so that a passing mention satisfies no check of the front matter."""
_FOUND_RISK = "risk" + _FOUND

_LINE = re.compile(
    rf"""(?<![^\W_])(?P<key>{RISK_OR_AUTHOR_KEY})["'*_`]*+[^\S\n]*+(?:[:=|\uff1a]|[-\u2013\u2014] |(?<=\t))"""
    r"""(?=(?P<value>[^\n]{0,200}(?:\n(?:[ \t]+|- )[^\n]{0,200}){0,20}))""",
    re.I,
)
_STARTS_AN_ENTRY = re.compile(r"(?:^|[|\u00b7\u2022{,;])(?:[^\w`\n]|_)*\Z", re.M)
_HIGH = r"high|critical|severe|extreme|elevated"
_RAISED = re.compile(rf"[\W_]*(?:level\W+|very\W+|medium\W+(?:to )?)?(?:(?:{_HIGH})(?![a-z])|customer\W?facing)", re.I)
_NORMAL = re.compile(
    r"[\W_]*(?:$|(?:very )?(?:low|med|medium|moderate|normal|standard|minor|minimal|negligible|none?|n/?a|false)\b)",
    re.I,
)
_FAMILY = re.compile(
    r"(?<![a-z])(?:claude|anthropic|opus|sonnet|haiku|fable|(?:chat)?gpt|openai|codex|o[134]|gemini|gemma|(?:code)?llama"
    r"|qwen|qwq|m[a-z]{1,4}[sx]tral|(?:code|dev)stral|deepseek|grok|kimi|glm|copilot|nemotron)(?![a-z])",
    re.I,
)
_MODEL_NAME = re.compile(r"[a-z][\w./]*?(?:[-:/][\w./:-]*?\d[\w./:-]*|\d[\w.]*[-:][\w.:-]+|\d\.\d+)", re.I)
_ABOUT_THE_DOCUMENT = re.compile(r"status|metadata|document|summary|classification|properties|details|:", re.I)
_FENCE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)", re.M | re.S)
_OPENING = 20_000


def is_level(text: str) -> bool:
    return bool(_RAISED.match(text) or _NORMAL.match(text) or re.search(f"{_HIGH}|customer", text, re.I))


def stated_in_text(text: str, *, every_risk: bool = False) -> Fields:
    """The risks and authors in text that has no fields to parse. In prose, "Risk: the vendor may fail" is none."""
    fields: Fields = []
    for found in _LINE.finditer(text):
        key, value = found["key"], found["value"].strip(" \t\n*_")
        if re.fullmatch(RISK_KEY, key, re.I):
            first_line = value.lstrip("|> \n").partition("\n")[0].partition("|")[0]
            if every_risk or _RAISED.match(first_line):
                fields.append((_FOUND_RISK, first_line))
        elif re.fullmatch(_FLAG_KEY, key, re.I):
            if re.match(r"\W*(true|yes)\b", value, re.I):
                fields.append((_FOUND_RISK, key))
        elif _STARTS_AN_ENTRY.search(text, max(found.start() - 40, 0), found.start()):
            fields.append((key if re.fullmatch(AUTHOR_KEY, key, re.I) else key + _FOUND, _listed_names(value)))
    return fields


def _listed_names(value: str) -> list[str]:
    """To the end of the line, cell or comment, and in any list under it."""
    names = re.match(r"[^\n|]*(?:\n\s*- .*)*", value.lstrip("| "))
    listed = re.split(r"[,\n]", names[0].partition("-->")[0] if names else "")
    return [re.sub(r"^name: +", "", name.strip("-[]{}\"'`* \t")) for name in listed]


def stated_in_opening(document: Document) -> Fields:
    """The risks and authors above its second heading, and in any section about the document itself."""
    text, parts, headings = document.text, [], 0
    starts = [0, *(block.start for block in document.blocks if block.is_heading)]
    for start, end in pairwise([*starts, len(text)]):
        is_about = _ABOUT_THE_DOCUMENT.search(text[start : start + 200].partition("\n")[0])
        if headings < 2 or is_about:
            parts.append(text[start : min(end, start + _OPENING)])
        # `Status: accepted` above a rule is a heading only by accident.
        is_underlined_field = is_about and is_about[0] == ":" and text[start] != "#" and document.has_lines
        if not (headings and is_underlined_field):
            headings += 1
    opening = _FENCE.sub("", "\n".join(parts))
    return stated_in_text("\n".join([opening, *_under_their_columns(opening)]))


def _under_their_columns(text: str) -> Iterator[str]:
    """A table of one row, as `column: value` lines."""
    for table in re.finditer(r"(?:^\|.*\n*)+", text, re.M):
        rows = [line.strip(" |").split("|") for line in table[0].split("\n") if line.strip(" |:-")]
        if len(rows) == 2:
            yield from (f"{column.strip()}: {value}" for column, value in zip(*rows, strict=False))


def stated_risk(fields: Fields) -> str:
    """All that the fields say of it. What is normal comes last, so that nothing else hides behind it."""
    said: list[str] = []
    for key, value in fields:
        if key == _FOUND_RISK or re.fullmatch(RISK_KEY, key.strip(), re.I):
            said += (", ".join(_texts(item)) for item in (value if isinstance(value, list) else [value]))
        elif re.fullmatch(_FLAG_KEY, key, re.I) and str(value).lower() in ("true", "yes"):
            said.append(key)
    said.sort(key=lambda each: bool(_NORMAL.match(each)))
    return ", ".join(dict.fromkeys(clean(one_line(each)) for each in said if each.strip()))


def risk_of(stated: dict[str, str]) -> Risk:
    """From what each file states."""
    if any(re.search(_HIGH, said, re.I) for said in stated.values()):
        return "high"
    if any("customer" in said.lower() for said in stated.values()):
        return "customer-facing"
    for name, said in stated.items():
        if not _NORMAL.match(said):
            raise InputError(
                f"{name}: the risk {said[:60]!r} is not understood. "
                "Write low, medium, high or customer-facing, or give --risk."
            )
    return "normal"


def authors(fields: Fields, name: str) -> tuple[str, ...]:
    """Each `author_model`, and each `author` or the like that could name a model."""
    found: list[str] = []
    for key, value in fields:
        if re.fullmatch(AUTHOR_KEY, re.sub(r"[-_\s]", "", key), re.I) and value is not None:
            if not all(isinstance(item, str) for item in (value if isinstance(value, list) else [value])):
                raise InputError(f"{name}: {key} must be a model's name or a list of names")
            found += _names(value)
        elif re.fullmatch(_WRITER_KEY, key.removesuffix(_FOUND), re.I):
            found += (each for each in _names(value) if _could_be_a_model(each, key))
    return tuple(dict.fromkeys(filter(None, found)))


def _could_be_a_model(name: str, key: str) -> bool:
    name = re.sub(r"<[^<>]*>|\S{1,64}@\S+\.[a-z]+", "", name[:200]).strip()  # an address says where a person works
    return bool(_FAMILY.search(name) or (key.lower().startswith("author") and _MODEL_NAME.fullmatch(name)))


def _names(value: object) -> list[str]:
    return [clean(part).strip() for text in _texts(value) for part in re.split(r"[,;\n]", text)]


def _texts(value: object) -> list[str]:
    """However deeply they are nested."""
    texts, waiting = [], [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict | list):
            waiting += reversed(item.values() if isinstance(item, dict) else item)
        elif item is not None:
            texts.append(str(item))
    return texts
