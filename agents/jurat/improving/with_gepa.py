"""New anchors by GEPA (Agrawal and others, 2025): a model reads where the panel and people differ, and rewords."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch, ProposalFn
from gepa.core.result import GEPAResult

from jurat.common.base import Json
from jurat.common.text import one_line
from jurat.improving.changes import MAX_ANCHOR, Changes, anchors_of, rewordable
from jurat.improving.examples import Example, split
from jurat.improving.task import ProposalTrial, Task
from jurat.providers.base import closed
from jurat.providers.prompts import render
from jurat.record.model import Record
from jurat.record.summary import score_text

Candidate = dict[str, str]
"""By criterion, its anchors as JSON."""
Cases = Mapping[str, Sequence[Mapping[str, Any]]]

MINIBATCH = 4
QUOTES, QUOTE_LENGTH = 3, 600


def propose(task: Task) -> Changes:
    task.writer()
    names = [name for name in rewordable(task.rubric) if any(name in example.scores for example in task.examples)]
    reflecting, choosing = split(task.examples)
    adapter = _Adapter(task)
    result: GEPAResult[float, int] = optimize(
        seed_candidate={name: json.dumps(anchors_of(task.rubric, name)) for name in names},
        trainset=reflecting,
        valset=choosing[: max(task.budget // 5, 1)],  # each kept candidate is tried on all of these
        adapter=adapter,
        module_selector="all",
        reflection_minibatch_size=MINIBATCH,
        max_metric_calls=task.budget,
        stop_callbacks=lambda gepa_state: task.failure is not None,
        logger=adapter,
    )
    return _changes(result.candidates[result.best_idx])


def _changes(candidate: Candidate) -> Changes:
    anchors = {name: json.loads(text) for name, text in candidate.items()}
    return Changes(anchors={name: {s: text for s, text in each.items() if text} for name, each in anchors.items()})


class _Adapter:
    def __init__(self, task: Task) -> None:
        self._task = task
        self.propose_new_texts: ProposalFn | None = self._reword

    def log(self, message: str) -> None:
        """GEPA would print its steps on standard output."""

    def evaluate(
        self, batch: list[Example], candidate: Candidate, capture_traces: bool = False
    ) -> EvaluationBatch[ProposalTrial, float]:
        trials = self._task.trial(_changes(candidate), batch)
        scores = [trial.agreement for trial in trials]
        return EvaluationBatch(outputs=scores, scores=scores, trajectories=trials if capture_traces else None)

    def make_reflective_dataset(
        self, candidate: Candidate, eval_batch: EvaluationBatch[ProposalTrial, float], components_to_update: list[str]
    ) -> Cases:
        cases: dict[str, list[Json]] = {name: [] for name in components_to_update}
        for trial in eval_batch.trajectories or ():
            assert isinstance(trial.verdict, Record)
            for result in trial.verdict.criteria:
                if result.id in cases and result.id in (people := trial.example.scores):
                    case = {
                        "passages": [quote.text[:QUOTE_LENGTH] for quote in result.evidence[:QUOTES]],
                        "judges_score": score_text(self._task.rubric, result),
                        "judges_rationale": result.rationale,
                        "peoples_score": round(people[result.id], 2),
                        "peoples_reason": trial.example.reasons.get(result.id, ""),
                        "agree": result.score is not None and abs(result.score - people[result.id]) < 1e-9,
                    }
                    cases[result.id].append(case)
        return cases

    def _reword(self, candidate: Candidate, reflective_dataset: Cases, components_to_update: list[str]) -> Candidate:
        """One request for all the criteria on which the panel and people differed."""
        cases = {n: reflective_dataset[n] for n in components_to_update}
        anchors = {n: json.loads(candidate[n]) for n in cases if not all(case["agree"] for case in cases[n])}
        if not anchors or self._task.failure:
            return {}

        def read(reply: Json) -> Candidate:
            new = Changes.model_validate({"anchors": reply.get("anchors")}).anchors
            if {n: each.keys() for n, each in new.items()} != {n: each.keys() for n, each in anchors.items()}:
                raise ValueError("give exactly the criteria and the scores that were asked for")
            return {n: json.dumps({s: one_line(new[n][s]) for s in each}) for n, each in anchors.items()}

        schema = closed({name: closed({score: {"type": "string"} for score in each}) for name, each in anchors.items()})
        prompt = render("improve_anchors", rubric=self._task.rubric, anchors=anchors, cases=cases, most=MAX_ANCHOR)
        return self._task.ask(prompt, closed({"anchors": schema}), read)
