"""One of Jurat's requests as a scripted model sees it, for the stand-in, the cost simulator and the tests."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

ROLES = {
    "extract": "extractor",
    "search the changes": "extractor",
    "judge": "judge",
    "recheck": "recheck",
    "challenge": "challenger",
    "answer each question for each of its rows": "rows",
}
_FENCED = re.compile(r"^<(\w+-\w{16})>\n(.*?)\n</\1>$", re.DOTALL | re.MULTILINE)
_PASSAGE = re.compile(r"^\[S?(\d+)(?:, \w+)?\] ", re.MULTILINE)
_SCALE = re.compile(r"^Scores(?: here)?: (?:any number from )?(\S+) to ([^\s,]+).*, where (\S+) is best", re.MULTILINE)


@dataclass
class Asked:
    model: str
    text: str
    """The user's message."""
    body: Json
    headers: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.fenced: dict[str, str] = {}
        for tag, content in _FENCED.findall(self.text):
            name = tag.partition("-")[0]
            self.fenced[name] = f"{self.fenced[name]}\n{content}" if name in self.fenced else content
        self.unfenced = _FENCED.sub("", self.text)
        tasks = re.findall(r"^# Your task: (.*)", self.unfenced, re.MULTILINE)
        self.task = tasks[-1] if tasks else ""
        self.role = ROLES.get(self.task, "doctor")
        named = re.findall(r"^(?:Criteria|Questions): (\[.*\])$", self.unfenced, re.MULTILINE)
        self.criteria: list[str] = json.loads(named[-1]) if named else []
        self.whole_passages = _passages(self.fenced.get("artifact", ""))
        self.passages = {number: text.partition("\n")[0] for number, text in self.whole_passages.items()}
        """The first line of each."""
        marked = re.findall(r"^\[(\d+), (\w+)\] ", self.fenced.get("artifact", ""), re.MULTILINE)
        self.marks = {int(number): mark for number, mark in marked}
        """Of the passages that are context or hidden."""
        self.quick = self.role == "judge" and not re.search("The extractor found|It lists no candidate", self.unfenced)
        self.sources = _passages(self.fenced.get("sources", ""))

    @property
    def candidates(self) -> list[tuple[str, str]]:
        """Each one's criterion and line, in the order of their numbers."""
        lines = re.findall(r"^Candidate \d+, under (.*)", self.fenced.get("evidence", ""), re.MULTILINE)
        longest_first = sorted(self.criteria, key=len, reverse=True)
        return [(next(name for name in longest_first if line.startswith(name)), line) for line in lines]

    @property
    def changed(self) -> set[int]:
        """After an edit: the passages that are new."""
        match = re.search(r"Passages ([\d, -]+) are new", self.unfenced)
        ends = [list(map(int, item.split("-"))) for item in match[1].split(", ")] if match else []
        return {number for pair in ends for number in range(pair[0], pair[-1] + 1)}

    def scale(self, criterion: str) -> tuple[float, float]:
        """Its worst score and its best."""
        section = self.unfenced.partition(f"\n### {criterion}\n")[2].partition("\n#")[0]
        match = _SCALE.search(section) or _SCALE.search(self.unfenced)
        assert match
        low, high, best = map(json.loads, match.groups())
        return (low if best == high else high), best

    def find(self, words: str = "") -> list[list[int]]:
        return [[number, number] for number, text in self.passages.items() if words in text]

    def answer(self, entry: Callable[[str], Any]) -> Json:
        """A reply from `entry(criterion id)`: what `found` or `scored` makes, or a list of disputes and defects.

        An empty list agrees: with the panel, or that an edit has no bearing on the criterion.
        """
        lists: dict[str, list[Any]] = {name: [] for name in self._lists}
        own = {"extractor": "evidence", "judge": "scores", "challenger": "challenges"}.get(self.role)
        votes: dict[str, Any] = {}
        for name in self.criteria:
            given = entry(name)
            entries = [dict(item) for item in given] if isinstance(given, list) else [dict(given)]
            defects = [item for item in entries if "what" in item]
            entries = [item for item in entries if "what" not in item]
            for item in entries:
                defects += item.pop("defects", ())
                votes[name] = item.pop("vote", "minor")
            if "Give only the evidence." not in self.unfenced:
                lists["defects"] += [{"criterion": name} | item for item in defects]
            if own and "List only the defects." not in self.unfenced:
                lists[own] += [{"id": name} | item for item in entries]
            if not entries:
                lists.setdefault("agree", []).append(name)
        if self.role == "judge" and (candidates := self.candidates):
            words = [votes[name](line) if callable(votes[name]) else votes[name] for name, line in candidates]
            lists["votes"] = [{"id": number, "vote": word} for number, word in enumerate(words, 1)]
        return lists

    def rows(self, answer: Callable[[str, str], Any] = lambda question, row: "no") -> Json:
        """A reply with `answer(question id, row key)` for each row of each question."""
        keys = map(json.loads, re.findall(r"^Rows: (.*)", self.unfenced, re.MULTILINE))
        entries = [
            {"id": question, "answers": [{"row": row, "answer": answer(question, row)} for row in listed]}
            for question, listed in zip(self.criteria, keys, strict=True)
        ]
        return {"rows": entries}

    @property
    def _lists(self) -> Iterable[str]:
        """Those of the schema that was sent or, with none, all."""
        body = self.body
        shape = body.get("response_format", {}).get("json_schema") or body.get("text", {}).get("format") or {}
        shape = shape or body.get("output_config", {}).get("format") or {}
        everything = ("evidence", "votes", "defects", "scores", "objections", "challenges", "agree")
        named: Iterable[str] = shape.get("schema", {}).get("properties", everything)
        return named


def _passages(text: str) -> dict[int, str]:
    _, *parts = _PASSAGE.split(text)
    return {int(number): passage.removesuffix("\n") for number, passage in zip(parts[::2], parts[1::2], strict=True)}


def ranges(cited: Any) -> Any:
    """[[3, 5], [12, 12]] as a model writes it. Anything else is left as it is."""
    if not isinstance(cited, list | tuple) or not all(isinstance(pair, list | tuple) for pair in cited):
        return cited
    return ", ".join("-".join(map(str, dict.fromkeys(pair))) for pair in cited)


def defect(at: Any = "", words: str = "", **changes: Any) -> Json:
    entry = {"at": str(ranges(at)), "words": words, "vs": "", "vs_words": "", "what": "It is wrong.", "fix": "Mend it."}
    return entry | {"severity": "major"} | changes


def found(
    supports: Any, against: Any = (), sufficiency: str = "sufficient", gaps: Sequence[str] = (), **changes: Any
) -> Json:
    """An extractor's entry. Its `gaps` and `defects` become the reply's candidates."""
    entry = {"for": ranges(supports), "against": ranges(against), "class": "observed", "sufficiency": sufficiency}
    return entry | {"defects": [defect(what=gap) for gap in gaps]} | changes


def scored(
    score: Any,
    cite: Any,
    rationale: str = "It is there.",
    actions: Sequence[str] = ("Say more.",),
    missing: Sequence[str] = (),
    **changes: Any,
) -> Json:
    """A judge's entry. It may have `defects` to add, and a `vote`: a word, or a function of each candidate's line."""
    entry = {"cite": ranges(cite), "why": rationale, "score": score, "confidence": "high", "next": " ".join(actions)}
    return entry | {"defects": [defect(what=gap, fix="", severity="minor") for gap in missing]} | changes


def dispute(score: Any, cite: Any, argument: str = "Not so.", missing: Sequence[str] = (), **changes: Any) -> Json:
    entry = {"type": "over_scored", "cite": ranges(cite), "missing": "; ".join(missing), "why": argument}
    return entry | {"score": score, "confidence": "high"} | changes
