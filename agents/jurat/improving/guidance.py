"""Guidance for the judges, distilled from people's comments in one call."""

from jurat.common.base import Json
from jurat.common.errors import InputError
from jurat.common.text import one_line
from jurat.engine.precedents.excerpts import on_another_input
from jurat.improving.changes import MAX_GUIDANCE, Changes, rewordable
from jurat.improving.examples import Example
from jurat.improving.task import Task
from jurat.providers.base import closed
from jurat.providers.prompts import render
from jurat.record.labelled.records import label_on
from jurat.record.labelled.words import verdict_word
from jurat.record.store.scoring_log import panels_verdict

CASE_TOKENS = 24_000


def propose(task: Task) -> Changes:
    task.writer()
    if not any(map(_comment, task.examples)):
        raise InputError("Guidance is drawn from people's comments, and these verdicts have none.")
    names, cases, room = rewordable(task.rubric), [], CASE_TOKENS
    # The judges' errors teach most, and then whatever has a reason.
    for example in sorted(task.examples, key=lambda example: (_agreed(example), not _comment(example))):
        verdict = verdict_word(bool(example.passed))
        shown = on_another_input(label_on(example.record, None, verdict, _comment(example), ""), verdict, share=2)
        if (room := room - shown.tokens) >= 0:
            case = shown.model_dump(include={"input", "sources", "text", "verdict", "comment"}, exclude_defaults=True)
            cases.append(case | {"judges_agreed": _agreed(example)})

    def read(reply: Json) -> Changes:
        if not isinstance(given := reply.get("guidance"), dict) or given.keys() != set(names):
            raise ValueError("give exactly the criteria that were asked for")
        texts = {name: one_line(text) if isinstance(text, str) else text for name, text in given.items()}
        return Changes.model_validate({"guidance": {name: text for name, text in texts.items() if text != ""}})

    prompt = render("improve_guidance", rubric=task.rubric, names=names, cases=cases, most=MAX_GUIDANCE)
    return task.ask(prompt, closed({"guidance": closed({name: {"type": "string"} for name in names})}), read)


def _comment(example: Example) -> str:
    return " / ".join([*example.comments, *(f"{name}: {reason}" for name, reason in example.reasons.items())])


def _agreed(example: Example) -> bool:
    return (panels_verdict(example.record).outcome == "pass") == example.passed
