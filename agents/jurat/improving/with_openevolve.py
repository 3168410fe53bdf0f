"""New weights by OpenEvolve, and the example of a custom back end: a function from a `Task` to `Changes`.

The "program" that evolves is the weights as JSON, which is parsed and never run.
"""

import asyncio
import json
import logging
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from openevolve import run_evolution
from openevolve.config import Config, LLMModelConfig

from jurat.common.base import Json
from jurat.improving.changes import Changes, changed
from jurat.improving.task import Task
from jurat.providers.base import closed
from jurat.providers.prompts import render
from jurat.rubric.shares import shares

HOURS = 3_600


def propose(task: Task) -> Changes:
    config = Config(language="json", diff_based_evolution=False, log_level="CRITICAL", random_seed=0)
    config.max_code_length, config.max_tasks_per_child = 1_000_000, 1_000_000  # with a limit, workers are not forked
    config.llm.models = [LLMModelConfig(name=task.writer().name, init_client=partial(_Proposer, task), timeout=HOURS)]
    config.llm.evaluator_models = config.llm.models
    config.prompt.system_message = render("improve_weights", rubric=task.rubric, trials=task.trial(Changes()))
    with TemporaryDirectory() as folder, _process_as_it_was():
        start = Path(folder, "weights.json")
        start.write_text(Changes(weights=shares(task.rubric)).model_dump_json(include={"weights"}), encoding="utf-8")
        rounds = max(task.budget // len(task.examples), 1)
        result = run_evolution(start, partial(_evaluate, task), config, iterations=rounds, target_score=1)
    return Changes.model_validate_json(result.best_code or "{}")


def _evaluate(task: Task, path: str) -> dict[str, float]:
    trials = task.trial(Changes.model_validate_json(Path(path).read_bytes()))
    return {"combined_score": fmean(trial.agreement for trial in trials)}


@dataclass
class _Proposer:
    """OpenEvolve's model client, with Jurat's provider behind it."""

    task: Task
    config: Any

    @property
    def model(self) -> str | None:
        return self.task.model

    async def generate_with_context(self, system_message: str, messages: list[dict[str, str]], **_: object) -> str:
        def read(reply: Json) -> str:
            changes = Changes.model_validate({"weights": reply.get("weights")})
            changed(self.task.rubric, changes)
            return json.dumps({"weights": changes.weights})

        if self.task.failure:
            raise RuntimeError(self.task.failure)
        schema = closed({"weights": closed({name: {"type": "number"} for name in self.task.rubric.criteria})})
        prompt = "\n\n".join([*(message["content"] for message in messages), system_message])
        return await asyncio.to_thread(self.task.ask, prompt, schema, read)


@contextmanager
def _process_as_it_was() -> Iterator[None]:
    """OpenEvolve takes over the root logger and two signals, and leaves them so."""
    root, signals = logging.getLogger(), {each: signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)}
    level, handlers = root.level, list(root.handlers)
    try:
        yield
    finally:
        root.setLevel(level)
        for handler in set(root.handlers) - set(handlers):
            root.removeHandler(handler)
            handler.close()
        for each, previous in signals.items():
            signal.signal(each, previous)
