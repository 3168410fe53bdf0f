"""The documents and rubrics that `cost.py` reviews. All are generated from seeds."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

TOPICS = (
    *("problem", "scope", "alternatives", "tradeoffs", "interfaces", "storage", "security", "failures"),
    *("observability", "testing", "rollback", "ownership", "capacity", "privacy", "migration", "cost"),
    *("dependencies", "support", "schedule", "risks", "compliance", "latency", "backups", "training"),
)
LEVELS = (
    "is absent",
    "is named but not explained",
    "is explained with major gaps",
    "is explained with minor gaps",
    "is complete, specific and supported by evidence",
)
PROSE = (
    "a broker holds every order in one shared queue until some consumer takes it and confirms the write "
    "after which mirrors copy changed records to another region within their latency goal"
)
FAULT = "within an hour"
"""What a short row says where it is unfaithful."""


@dataclass(frozen=True)
class Workload:
    name: str
    documents: int
    tokens: int
    criteria: int
    judges: int

    def write(self, folder: Path) -> Path:
        """`rubric.json` and the documents, in a new folder."""
        (folder / "documents").mkdir(parents=True)
        criteria = [
            {
                "id": topic,
                "question": f"How well does the document treat {topic}, so that a reviewer could act on it?",
                "anchors": {str(score): f"Level {score}: {topic} {level}." for score, level in enumerate(LEVELS)},
            }
            for topic in TOPICS[: self.criteria]
        ]
        rubric = {
            "id": "design",
            "version": "1.0.0",
            "scale": {"min": 0, "max": 4},
            "dimensions": [{"id": f"part-{n}", "criteria": criteria[n : n + 3]} for n in range(0, len(criteria), 3)],
        }
        (folder / "rubric.json").write_text(json.dumps(rubric), encoding="utf-8")
        for index in range(self.documents):
            text = _document(f"{self.name}-{index}", self.tokens * 4)
            (folder / "documents" / f"{index:03}.md").write_text(text, encoding="utf-8")
        return folder


@dataclass(frozen=True)
class Rows(Workload):
    """Answers of `tokens` each, from three sources of 200 tokens. Every other one has two unsupported claims."""

    def write(self, folder: Path) -> Path:
        def prose(seed: str, tokens: int) -> str:
            return " ".join(_document(seed, tokens * 4 + 20).split("\n")[1:]).strip()

        with (folder / "rows.jsonl").open("w", encoding="utf-8") as file:
            for index in range(self.documents):
                claims = [f"Mirrors copy every changed record to the {n} region {FAULT}." for n in ("first", "last")]
                answer = "\n\n".join([prose(f"answer {index}", self.tokens), *claims * (index % 2)])
                sources = [prose(f"source {index} {number}", 200) for number in range(3)]
                row = {"id": index, "question": f"How is order {index} stored?", "contexts": sources, "answer": answer}
                file.write(json.dumps(row) + "\n")
        return folder


ROWS = Rows("rows", documents=200, tokens=160, criteria=1, judges=2)
W1 = Workload("w1", documents=20, tokens=8_000, criteria=12, judges=2)
W2 = Workload("w2", documents=500, tokens=150, criteria=12, judges=1)
LARGE = Workload("large", documents=5, tokens=60_000, criteria=24, judges=3)
SINGLE = Workload("w1", documents=1, tokens=8_000, criteria=12, judges=2)


def _document(seed: str, length: int) -> str:
    """Sentences of 8 to 20 words, three to a paragraph on average."""
    chance, words, text = random.Random(seed), PROSE.split(), f"# Design {seed}\n"
    while len(text) < length:
        sentence = " ".join(chance.choices(words, k=chance.randint(8, 20))).capitalize()
        text += sentence + (".\n\n" if chance.random() < 1 / 3 else ". ")
    return text[:length]


def edit(folder: Path) -> None:
    """Reword one paragraph, chosen at random, in each document."""
    for path in sorted((folder / "documents").iterdir()):
        chance, paragraphs = random.Random(path.name), path.read_text(encoding="utf-8").split("\n\n")
        index = chance.randrange(1, len(paragraphs))
        words = paragraphs[index].split()
        paragraphs[index] = " ".join(chance.sample(words, len(words)))
        path.write_text("\n\n".join(paragraphs), encoding="utf-8")
