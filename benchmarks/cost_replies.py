"""What the simulated models say. They judge nothing, but they are as wordy as real ones."""

import json
import re
from itertools import groupby
from typing import Any

from cost_workload import TOPICS

Json = dict[str, Any]

SIXTY_TOKENS = (
    "The design names an owner for this and gives a target that can be measured, and it says how the target is "
    "checked, but one edge case is left open, so it meets the third description and falls short of the fourth, "
    "which asks for full cover."
).ljust(240)
GAP = "what happens when the second region is unreachable for more than an hour, and who is then told about it"
MISSING = "handling of the edge case"
ACTION = "Say what happens in the edge case, and who acts."
EVIDENCE_CHARACTERS = 50 * 4
SHARE_PER_CRITERION, SHARE_IN_ALL, RANGES = 0.1, 0.8, 3


def reply(prompt: str, schema: Json | None, criteria: int) -> str:
    """To one of Jurat's three roles, or to a peer. `criteria` is how many the whole rubric has."""
    if asked := re.findall(r'under "(\w+)", as an object with exactly these keys: (.*)\.', prompt):
        section, names = asked[-1]
        assert schema
        answer = _role(section, json.loads(names), prompt, criteria)
        return json.dumps(dict.fromkeys(schema["properties"]) | {section: answer})
    if schema:
        ids = re.findall(r'<rubric_criterion id="(\w+)"', prompt)
        return json.dumps(_filled(schema, schema, ids))
    return f"{SIXTY_TOKENS}\nGRADE: 3"


def _role(section: str, names: list[str], prompt: str, criteria: int) -> Json:
    shown = {int(number) for number in re.findall(r"^\[(\d+)\] ", prompt, re.MULTILINE)}
    total = int(match[1]) if (match := re.search(r"Only some of its (\d+) passages", prompt)) else len(shown)
    evidence = {name: _relevant(TOPICS.index(name), criteria, total) & shown for name in names}
    if section == "scores":
        fields = {"rationale": SIXTY_TOKENS, "score": 3, "confidence": "high", "missing": [MISSING]}
        return {name: {"cite": _ranges(evidence[name])[:2], **fields, "actions": [ACTION]} for name in names}
    if section == "challenges":
        fields = {"missing": [], "argument": SIXTY_TOKENS, "score": 2, "confidence": "medium"}
        disputes = {name: [{"type": "over_scored", "cite": _ranges(evidence[name])[:1], **fields}] for name in names}
        return {name: disputes[name] if name in names[:2] else [] for name in names}
    if match := re.search(r"Passages (\[.*?\]\]) are new", prompt):
        new = {number for first, last in json.loads(match[1]) for number in range(first, last + 1)}
        return {name: [_found(name, evidence[name])] if evidence[name] & new else [] for name in names}
    return {name: _found(name, evidence[name]) for name in names}


def _relevant(index: int, count: int, total: int) -> set[int]:
    """A tenth of the passages in three ranges, placed so that the criteria together cover four fifths."""
    third, length = total / RANGES, total * SHARE_PER_CRITERION / RANGES
    offset = (third * SHARE_IN_ALL - length) * index / (count - 1)
    starts = [part * third + offset for part in range(RANGES)]
    return {n + 1 for at in starts for n in range(round(at), max(round(at + length), round(at) + 1)) if n < total}


def _ranges(numbers: set[int]) -> list[list[int]]:
    runs = (list(run) for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]))
    return [[run[0][1], run[-1][1]] for run in runs]


def _found(name: str, numbers: set[int]) -> Json:
    entry: Json = {"for": _ranges(numbers), "against": [], "class": "observed", "gaps": [""], "sufficiency": "partial"}
    return entry | {"gaps": [GAP[: EVIDENCE_CHARACTERS - len(json.dumps({name: entry}))]]}


def _filled(schema: Json, root: Json, ids: list[str], name: str = "", index: int = 0) -> Any:
    """A peer's own schema, filled in with one 60-token rationale for each criterion."""
    if "$ref" in schema:
        return _filled(root["$defs"][schema["$ref"].rpartition("/")[2]], root, ids, name, index)
    if name == "criterion_status":
        return None
    if "anyOf" in schema:
        return _filled(schema["anyOf"][0], root, ids, name, index)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object":
        return {key: _filled(value, root, ids, key, index) for key, value in schema["properties"].items()}
    if schema.get("type") == "array":
        return [_filled(schema["items"], root, ids, name, position) for position in range(len(ids) or 1)]
    text = ids[index] if name == "criterion_id" else SIXTY_TOKENS
    return {"boolean": True, "integer": 3, "number": 0.75}.get(schema.get("type", ""), text)
