"""One criterion put to the embedded models: which statements to read, and how strongly each shows presence."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

import regex

from jurat.artifact.checks.base import Matcher
from jurat.common.errors import CallError, InputError
from jurat.engine.passes.screening.models import Models
from jurat.engine.passes.screening.statements import MAX_CHARACTERS, Statement
from jurat.providers.prompts import render
from jurat.rubric.model import Criterion
from jurat.rubric.scale import Scale
from jurat.rubric.screen import Screen

CANDIDATES = 10
"""Statements that the reader looks at for a criterion, however long the document is."""
FINALISTS = 3
THRESHOLD = 1.0

# The three readings count once each. These two weights are from a logistic regression on the development set, rounded.
_RESEMBLANCE_WEIGHT = 6
_EVASION_WEIGHT = 6
_EVASION_FROM = -0.25
_MIN_EXAMPLES = 8
"""With fewer, resemblance still ranks statements, but its size means little."""
_MIN_RESEMBLANCE = -0.7
_MIN_TOPIC = math.log(0.02)
_OPTIONS = {"topic": ("B", "A", "C", "D")}
"""Each reading's answers, the one that it measures first. Any other reading is yes or no."""


@dataclass(frozen=True)
class Weighed:
    statement: Statement
    margin: float
    """Log-odds above the criterion's threshold. Positive means that the statement passes the check."""


class ScreenedItem:
    def __init__(self, criterion: Criterion, scale: Scale, models: Models) -> None:
        self._criterion, self._models = criterion, models
        self._screen = screen = criterion.screen or Screen()
        anchor = criterion.anchors.get(f"{float(scale.best):g}", "")
        # An anchor such as "Present" claims nothing.
        self._claims = screen.claims or ((anchor,) if len(anchor.split()) >= 4 else ())
        examples = _pieces(*screen.like, *criterion.examples.good)
        self._has_examples = len(examples) >= _MIN_EXAMPLES
        wording = _pieces(criterion.question, *self._claims, *criterion.required_evidence)
        self._like = examples if self._has_examples else examples + wording
        self._unlike = _pieces(*screen.unlike, *criterion.examples.bad) + _lines("screen_background")

    def retrieve(self, statements: Sequence[Statement]) -> list[Statement]:
        """The statements that most resemble a passing one, best first."""
        pattern, matcher = self._screen.pattern, Matcher()
        try:
            fitting = {s.text: s for s in reversed(statements) if not pattern or matcher.search(pattern, s.text)}
        except (InputError, regex.error) as error:
            raise CallError(f"{self._criterion.id}: screen: {error}") from None
        scores = dict(zip(fitting.values(), self._resemblance(list(fitting.values())), strict=True))
        best = sorted(scores, key=lambda statement: -scores[statement])[:CANDIDATES]
        return [statement for statement in best if not self._has_examples or scores[statement] > _MIN_RESEMBLANCE]

    def shortlist(self, statements: Sequence[Statement]) -> list[Statement]:
        """Those of the retrieved statements that the reader finds most to the point."""
        candidates = self.retrieve(statements)
        topics, votes = self._read("topic", candidates), self._votes(candidates)
        scores = {
            s: topic + vote for s, topic, vote in zip(candidates, topics, votes, strict=True) if topic > _MIN_TOPIC
        }
        return sorted(scores, key=lambda statement: -scores[statement])[:FINALISTS]

    def weigh(self, statements: Sequence[Statement]) -> list[Weighed]:
        """How strongly each statement passes, strongest first. Any one reading is noisy, but they err differently."""
        readings = [self._read("topic", statements), self._read("question", statements)]
        if claims := [self._read("claim", statements, claim) for claim in self._claims]:
            readings.append([max(column) for column in zip(*claims, strict=True)])
        threshold = THRESHOLD if self._screen.threshold is None else self._screen.threshold
        weighed = [
            Weighed(statement, vote + sum(odds) - threshold)
            for statement, vote, *odds in zip(statements, self._votes(statements), *readings, strict=True)
        ]
        return sorted(weighed, key=lambda one: -one.margin)

    def doubt(self, statements: Sequence[Statement]) -> list[float]:
        """For each statement, the log-odds that it says the opposite of what the check asks."""
        return self._read("denial", statements)

    def gaps(self, statements: Sequence[Statement]) -> list[str]:
        """The required evidence that no statement resembles."""
        texts, ordinary = [statement.text for statement in statements], _lines("screen_background")
        return [
            item
            for item in self._criterion.required_evidence
            if max(self._models.resemblance(texts, _pieces(item) or ordinary, ordinary), default=-1) < -0.4
        ]

    def _resemblance(self, statements: Sequence[Statement]) -> list[float]:
        return self._models.resemblance([statement.text for statement in statements], self._like, self._unlike)

    def _votes(self, statements: Sequence[Statement]) -> list[float]:
        """The embedder's share of the strength: for resembling the examples, and against being an evasion."""
        # Evasion is judged without labels, because "Rollback plan: TBD" convinces the reader by its label alone.
        plain = [line.rpartition(": ")[2] for line in self._like] + _lines("screen_background")
        evasive = _lines("screen_evasions", subject=self._criterion.id)
        evasions = self._models.resemblance([statement.words for statement in statements], evasive, plain)
        weight = _RESEMBLANCE_WEIGHT if self._has_examples else 0
        return [
            weight * resemblance - _EVASION_WEIGHT * max(0, evasion - _EVASION_FROM)
            for resemblance, evasion in zip(self._resemblance(statements), evasions, strict=True)
        ]

    def _read(self, reading: str, statements: Sequence[Statement], claim: str = "") -> list[float]:
        values = {"reading": reading, "criterion": self._criterion, "screen": self._screen, "claim": claim}
        prompts = [render("screen_reading", text=statement.text, **values) for statement in statements]
        answers = self._models.choose(prompts, _OPTIONS.get(reading, ("yes", "no")))
        return [math.log((first + 1e-4) / (sum(rest) + 1e-4)) for first, *rest in answers]


def _lines(template: str, **values: str) -> list[str]:
    return render(template, **values).splitlines()


def _pieces(*texts: str) -> list[str]:
    return [piece for text in texts for piece in textwrap.wrap(text, MAX_CHARACTERS)]
