"""Rows of a data set, and a judge who finds their faults."""

import json
from pathlib import Path

from tests.support.replies import defect, found, scored, sound

FAULT = "The sources give no such figure."


def judge(asked):
    """An output with the word "wrong" fails, with a defect there."""
    wrong = asked.find("wrong")
    if asked.role == "extractor":
        defects = [defect(wrong[0][0], "wrong", what=FAULT)] if wrong else []
        return asked.answer(lambda _: found(asked.find()[:1], defects=defects))
    if asked.role == "judge":
        return asked.answer(lambda _: scored(int(not wrong), asked.find()[:1], vote="major"))
    return sound(asked)


def rows(number, wrong=(), **cells):
    answers = ("It is wrong." if n in wrong else "It is so." for n in range(number))
    return [
        {"id": f"r{n}", "question": "Is it?", "contexts": ["It is so."], "answer": answer, "topic": "ab"[n % 2]} | cells
        for n, answer in enumerate(answers)
    ]


def write(name, table):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(f"{json.dumps(row)}\n" for row in table))
    return name
