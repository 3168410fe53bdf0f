"""What the stand-in models say: the word DEFECT is a major defect and earns the worst score. All else, the best."""

import re
from functools import cache

from standin_requests import Asked, Json, defect, found, scored

import jurat

WORD = "DEFECT"


def reply(asked: Asked) -> Json:
    """To any of a review's requests, and to `doctor`."""
    if asked.role == "doctor":
        return asked.answer(list) | {"agree": re.findall(r'The test word is "(\w+)"', asked.text)}
    if asked.role == "rows":
        return _rows(asked)
    faulty = [n for n, text in asked.whole_passages.items() if WORD in text and asked.marks.get(n) != "context"]
    listed = [defect(number, WORD, what=f"It says {WORD}.", fix=f"Remove the word {WORD}.") for number in faulty]
    own = [number for number in asked.passages if number not in asked.marks] or list(asked.passages)
    # Of an artifact that is read in parts only a little can be evidence, or the judges would have no room for it.
    is_part = "one part of" in asked.unfenced
    cited = [[number, number] for number in faulty] or [[own[0], own[0] if is_part else own[-1]]]

    def extract(name: str) -> Json:
        return found(cited, defects=listed if name == asked.criteria[0] else [])

    def judge(name: str) -> Json:
        worst, best = asked.scale(name)
        added = listed if name == asked.criteria[0] and asked.quick else []
        why = f"It holds the word {WORD}." if faulty else "Nothing is wrong with it."
        return scored(worst if faulty else best, cited, why, actions=(), vote="major", defects=added)

    if asked.role == "recheck" and faulty:
        return asked.answer(lambda _: []) | {"agree": []}
    return asked.answer({"extractor": extract, "judge": judge}.get(asked.role, lambda _: []))


def _rows(asked: Asked) -> Json:
    faulty = {line.partition(" ")[0] for line in asked.fenced["rows"].splitlines() if WORD in line}
    return asked.rows(lambda question, row: "yes" if (row in faulty) != (question in _flagged_by_no()) else "no")


@cache
def _flagged_by_no() -> set[str]:
    """A request does not say which answer flags a row. It is yes, but for these built-in questions."""
    return {question.id for question in jurat.load_rubric("spec-gate").row_questions if question.flag_on == "no"}
