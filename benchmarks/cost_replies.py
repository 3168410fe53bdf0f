"""What the simulated models say. They judge nothing, but they are as wordy as real ones."""

import json
import re
import zlib
from itertools import groupby
from typing import Any

from cost_workload import FAULT, TOPICS
from standin_requests import Asked, Json, defect, dispute, found, scored

SIXTY_TOKENS = (
    "The design names an owner for this and gives a target that can be measured, and it says how the target is "
    "checked, but one edge case is left open, so it meets the third description and falls short of the fourth, "
    "which asks for full cover."
).ljust(240)
FIFTY_TOKENS = {
    "words": "confirms the write",
    "vs_words": "takes it",
    "what": "The order of the steps is reversed.",
    "fix": "Confirm the write last.",
}
"""With its keys and its places, such an entry has fifty tokens."""
ACTION = "Say what happens in the edge case, and who acts."
SHARE_PER_CRITERION, SHARE_IN_ALL, RANGES = 0.1, 0.8, 3
DEFECTS, DISPUTES = 3, 2
"""In a document. A short row has a defect wherever the workload put one, and every sixth is disputed."""


def reply(prompt: str, body: Json, schema: Json | None, criteria: int) -> str:
    """To one of Jurat's roles, or to a peer. `criteria` is how many the whole rubric has."""
    if "# Your task: " in prompt:
        asked = Asked("", prompt, body)
        return json.dumps(_of_row(asked) if asked.sources else _of_document(asked, criteria), separators=(",", ":"))
    if "<under-review>" in prompt:
        return json.dumps(_one_call(prompt), separators=(",", ":"))
    if schema:
        ids = re.findall(r'<rubric_criterion id="(\w+)"', prompt)
        return json.dumps(_filled(schema, schema, ids))
    return f"{SIXTY_TOKENS}\nGRADE: 3"


def _of_document(asked: Asked, criteria: int) -> Json:
    shown = set(asked.passages)
    total = int(match[1]) if (match := re.search(r"Only some of its (\d+) passages", asked.unfenced)) else len(shown)

    def entry(name: str) -> Any:
        index = TOPICS.index(name)
        relevant = _relevant(index, criteria, total)
        ranges, faulty = _ranges(relevant & shown), index % (criteria // DEFECTS) == 0
        sides = {min(relevant), max(relevant)}
        defects = [defect(min(sides), vs=str(max(sides)), **FIFTY_TOKENS)] if faulty and sides <= shown else []
        if asked.role == "extractor" and (not asked.changed or relevant & asked.changed):
            return found(ranges, sufficiency="partial", defects=defects)
        if asked.role == "judge":
            added = defects if asked.quick else []
            why, actions = (SIXTY_TOKENS, []) if faulty else (SIXTY_TOKENS[: -len(ACTION)], [ACTION])
            return scored(3, ranges[:2], why, actions, vote="major", defects=added)
        if asked.role == "challenger" and index < DISPUTES:
            return [dispute(2, ranges[:1], SIXTY_TOKENS, confidence="medium")]
        return []

    return asked.answer(entry)


def _of_row(asked: Asked) -> Json:
    faulty = [number for number, text in asked.whole_passages.items() if FAULT in text]
    defects = [defect(number, vs="S1", **FIFTY_TOKENS) for number in faulty]
    cited, added = [[number, number] for number in faulty] or [[1, 1]], defects if asked.quick else []
    disputed = zlib.crc32(asked.passages[min(asked.passages)].encode()) % 6 == 0
    entries = {
        "extractor": found(f"1-{len(asked.passages)}, S1-S3", defects=defects),
        "judge": scored(0 if faulty else 1, cited, SIXTY_TOKENS, (), vote="major", defects=added),
        "challenger": [dispute(0, cited, SIXTY_TOKENS, confidence="low")] if disputed else [],
    }
    return asked.answer(lambda _: entries[asked.role])


def _one_call(prompt: str) -> Json:
    """It lists the same faults, if it is asked for any."""
    fault = {"line": 1, "against": 0, "what": FIFTY_TOKENS["what"]}
    faults = {"faults": [fault] * prompt.count(FAULT)} if '"faults"' in prompt else {}
    return faults | {"scores": [{"id": "faithful", "rationale": SIXTY_TOKENS, "score": int(FAULT not in prompt)}]}


def _relevant(index: int, count: int, total: int) -> set[int]:
    """A tenth of the passages in three ranges, placed so that the criteria together cover four fifths."""
    third, length = total / RANGES, total * SHARE_PER_CRITERION / RANGES
    offset = (third * SHARE_IN_ALL - length) * index / (count - 1)
    starts = [part * third + offset for part in range(RANGES)]
    return {n + 1 for at in starts for n in range(round(at), max(round(at + length), round(at) + 1)) if n < total}


def _ranges(numbers: set[int]) -> list[list[int]]:
    runs = (list(run) for _, run in groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]))
    return [[run[0][1], run[-1][1]] for run in runs]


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
