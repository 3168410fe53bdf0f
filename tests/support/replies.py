"""A request as a scripted model sees it, and the replies that it can give."""

import json
import re
from dataclasses import dataclass, field

SECTIONS = {
    "evidence": "extractor",
    "scores": "judge",
    "challenges": "challenger",
    "changes": "extractor",
    "rows": "rows",
}


@dataclass
class Asked:
    """One request, as a model would see it."""

    model: str
    text: str
    body: dict
    headers: dict = field(default_factory=dict)

    def __post_init__(self):
        if self.text.startswith('Under the key "word"'):
            self.role = "doctor"
            return
        self.section, keys = re.findall(r'under "(\w+)", as an object with exactly these keys: (.*)\.', self.text)[-1]
        self.role, self.criteria = SECTIONS[self.section], json.loads(keys)
        artifact = re.search(r"<(artifact-\w{16})>\n(.*)\n</\1>", self.text, re.DOTALL)[2]
        self.passages = {int(number): text for number, text in re.findall(r"^\[(\d+)\] (.*)", artifact, re.MULTILINE)}

    def find(self, words=""):
        return [[number, number] for number, text in self.passages.items() if words in text]

    def answer(self, entry):
        """A reply with `entry(criterion id)` for each criterion."""
        entries = {name: entry(name) for name in self.criteria}
        if self.section == "changes":  # the search of an edit, where each criterion has one entry or none
            entries = {name: [found] if isinstance(found, dict) else found for name, found in entries.items()}
        return {self.section: entries}

    def rows(self, answer=lambda question, row: "no"):
        """A reply with `answer(question id, row key)` for each row of each question."""
        keys = dict(zip(self.criteria, re.findall(r"^Rows: (.*)", self.text, re.MULTILINE), strict=True))
        return self.answer(lambda question: {row: answer(question, row) for row in json.loads(keys[question])})


def found(ranges, against=(), sufficiency="sufficient", gaps=()):
    return {"for": ranges, "against": against, "class": "observed", "gaps": gaps, "sufficiency": sufficiency}


def scored(score, cite, **changes):
    plain = {"cite": cite, "rationale": "It is there.", "applies": True, "score": score, "confidence": "high"}
    return plain | {"missing": [], "actions": ["Say more."]} | changes


def dispute(score, cite, **changes):
    plain = {"type": "over_scored", "cite": cite, "missing": [], "argument": "Not so.", "score": score}
    return plain | {"confidence": "high"} | changes


def sound(asked, score=4):
    """Every role done validly: the first passage is the evidence, and the challenger agrees."""
    if asked.role == "doctor":
        return {"word": "marmalade"}
    if asked.role == "rows":
        return asked.rows()
    first = asked.find()[:1]
    return asked.answer(
        lambda _: {"extractor": found(first), "judge": scored(score, first), "challenger": []}[asked.role]
    )
