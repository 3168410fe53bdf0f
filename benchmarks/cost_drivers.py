"""Runs one tool on the workload in the working folder: `cost_drivers.py TOOL MODE URL MODEL...`, for `cost.py`.

A peer's `default` mode asks about one criterion a call. Its `tuned` mode is its cheapest, with 16 calls in flight.
Each driver fails unless every document was scored, so that no bill is low for work left undone.
"""

import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

IN_FLIGHT = 16


@dataclass(frozen=True)
class Job:
    tuned: bool
    url: str
    models: list[str]
    paths: list[Path]
    criteria: list[dict[str, Any]]

    @property
    def texts(self) -> list[str]:
        return [path.read_text(encoding="utf-8") for path in self.paths]


def _wording(criterion: dict[str, Any]) -> str:
    return "\n".join([criterion["question"], *criterion["anchors"].values()])


def run_one_call(url: str, models: list[str], *, faults: bool) -> None:
    """On the short rows, with Jurat's own rubric."""
    from one_call import one_call
    from openai import OpenAI

    import jurat

    client, rubric = OpenAI(base_url=url), jurat.load_rubric("faithfulness")

    def ask(line: str, model: str) -> None:
        row = json.loads(line)
        request = one_call(rubric, row["answer"], row["question"], row["contexts"], faults=faults)
        client.chat.completions.create(
            model=model,
            messages=[{"role": "system", "content": request.system}, {"role": "user", "content": request.task}],
            response_format={"type": "json_schema", "json_schema": {"name": "review", "schema": request.schema}},
        )

    lines = Path("rows.jsonl").read_text(encoding="utf-8").splitlines()
    with ThreadPoolExecutor(IN_FLIGHT) as pool:
        list(pool.map(lambda pair: ask(*pair), product(lines, models)))


def run_pydantic_evals(job: Job) -> bool:
    from pydantic import Field, create_model

    evals, kinds = import_module("pydantic_evals"), import_module("pydantic_evals.evaluators")
    provider = import_module("pydantic_ai.providers.openai").OpenAIProvider(base_url=job.url)
    models = [import_module("pydantic_ai.models.openai").OpenAIChatModel(m, provider=provider) for m in job.models]
    fields: dict[str, Any] = {}
    for criterion in job.criteria:
        fields[f"{criterion['id']}_why"] = (str, Field(description=f"Reason for the {criterion['id']} level."))
        fields[criterion["id"]] = (int, Field(ge=0, le=4, description=_wording(criterion)))
    if job.tuned:
        form = create_model("Review", __doc__="A review of a design document.", **fields)
        judges = [kinds.StructuredJudge(form, model=model) for model in models]
    else:
        judges = [kinds.LLMJudge(_wording(criterion), model=model) for criterion in job.criteria for model in models]
    texts = job.texts

    async def output(index: int) -> str:
        return texts[index]

    dataset = evals.Dataset(name="designs", cases=[evals.Case(inputs=n) for n in range(len(texts))], evaluators=judges)
    limit = IN_FLIGHT // len(models) if job.tuned else None
    report = dataset.evaluate_sync(output, max_concurrency=limit, progress=False)
    return not report.failures and not any(case.evaluator_failures for case in report.cases)


def run_inspect_ai(job: Job) -> bool:
    inspect, model = import_module("inspect_ai"), import_module("inspect_ai.model")
    config = model.GenerateConfig(max_connections=IN_FLIGHT // len(job.models) if job.tuned else None)
    models = [model.get_model(f"openai/{m}", base_url=job.url, config=config, responses_api=False) for m in job.models]
    # The stock template has a nonce in it, which guards against injection but defeats a prefix cache.
    template = "Assess this document.\n[BEGIN DATA]\n{answer}\n[END DATA]\n\n{instructions}\n" if job.tuned else None
    scorers = [
        import_module("inspect_ai.scorer").model_graded_qa(
            template=template,
            instructions=f"{_wording(criterion)}\nExplain, then end with 'GRADE: N', N from 0 to 4.",
            grade_pattern=r"GRADE: ([0-4])\b",
            model=models if len(models) > 1 else models[0],
        )
        for criterion in job.criteria
    ]
    texts = job.texts

    async def solve(state: Any, generate: object) -> Any:
        state.output = model.ModelOutput.from_content("stored", texts[state.sample_id - 1])
        return state

    sample = import_module("inspect_ai.dataset").Sample
    samples = [sample(id=n + 1, input="Write a design document.", target="See below.") for n in range(len(texts))]
    solver = import_module("inspect_ai.solver").solver(name="stored")(lambda: solve)()
    task = inspect.Task(dataset=samples, solver=solver, scorer=scorers, name="designs")
    (log,) = inspect.eval(task, model="none/none", display="none", max_samples=len(texts) if job.tuned else None)
    return bool(log.status == "success")


def run_autorubric(job: Job) -> bool:
    library, graders = import_module("autorubric"), import_module("autorubric.graders")
    rubric = library.Rubric.from_dict(
        [
            {
                "name": criterion["id"],
                "requirement": criterion["question"],
                "scale_type": "ordinal",
                "options": [{"label": text, "value": int(score) / 4} for score, text in criterion["anchors"].items()],
            }
            for criterion in job.criteria
        ]
    )
    settings = {"api_base": job.url, "max_parallel_requests": IN_FLIGHT if job.tuned else None}
    judges = [graders.JudgeSpec(library.LLMConfig(f"openai/{name}", **settings), name) for name in job.models]
    grader = graders.CriterionGrader(judges=judges, llm_calls="per_item" if job.tuned else "per_criterion")
    items = [library.DataItem(text, path.name) for text, path in zip(job.texts, job.paths, strict=True)]
    dataset = library.RubricDataset(prompt="Write a design document.", rubric=rubric, items=items, name="designs")
    result = asyncio.run(library.evaluate(dataset, grader, show_progress=False))
    return not any(item.report.error or any(c.error for c in item.report.report) for item in result.item_results)


DRIVERS = {
    "pydantic-evals": run_pydantic_evals,
    "inspect-ai": run_inspect_ai,
    "autorubric": run_autorubric,
}

if __name__ == "__main__":
    tool, mode, address, *names = sys.argv[1:]
    if tool == "one-call":
        run_one_call(address, names, faults=mode == "faults")
        sys.exit()
    dimensions = json.loads(Path("rubric.json").read_text(encoding="utf-8"))["dimensions"]
    questions = [criterion for dimension in dimensions for criterion in dimension["criteria"]]
    if not DRIVERS[tool](Job(mode == "tuned", address, names, sorted(Path("documents").iterdir()), questions)):
        sys.exit(f"{tool} left some documents unscored")
