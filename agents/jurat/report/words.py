"""Phrases that every view of a record shares."""

from fractions import Fraction
from functools import partial

from jurat.artifact.model import Quote
from jurat.common.base import whole_percent
from jurat.common.text import count
from jurat.providers.base import Cost
from jurat.record.model import Record
from jurat.record.summary import STATE_WORDS, calibrated_text, overall_text, score_text
from jurat.rubric.model import Rubric
from jurat.verdict.consensus import EXCLUDED

DOING = {"extractor": "Finding evidence", "judge": "Judging", "challenger": "Challenging"}


def dollars(usd: float | None) -> str:
    if usd is None:
        return "price unknown"
    return f"${usd:.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}"


def roughly(usd: float | None, most: float | None = None) -> str:
    if usd is not None and most and dollars(most) != dollars(usd):
        return f"roughly {dollars(usd)} to {dollars(most)}"
    return dollars(usd) if usd is None else f"roughly {dollars(usd)}"


def cost_text(cost: Cost) -> str:
    if not cost.requests and not cost.reused:
        return "nothing: no request was sent"
    parts = [dollars(cost.usd), count(cost.requests, "request")]
    if cost.tokens.input:
        cached = f" ({cost.tokens.cache_read:,} cached)" if cost.tokens.cache_read else ""
        parts.append(f"{cost.tokens.input:,} tokens in{cached} and {cost.tokens.output:,} out")
    if cost.reused:
        parts.append(f"{count(cost.reused, 'answer')} reused from an earlier run")
    return ", ".join(parts)


def coverage_text(record: Record) -> str:
    left_out = [f"{number} {STATE_WORDS[state]}" for state in EXCLUDED if (number := record.summary.counts.get(state))]
    return whole_percent(record.coverage) + (f" ({', '.join(left_out)})" if left_out else "")


def person_text(record: Record) -> str:
    """What a person is wanted for. The reasons follow it."""
    task = {
        "fail": "confirm this rejection, which stands until then",
        "diverged": "settle what the reviewers disagree on",
        "unverified": "look at it once the review is complete",
        "conditional": "accept or change this result",
    }.get(record.outcome, "sign off before this counts as a pass")
    return f"A person is required to {task}"


def figures_text(record: Record) -> str:
    """What stands beside the status. It leaves out whatever would only repeat that."""
    rubric, parts = record.rubric, []
    if record.overall is not None and rubric.aggregation == "all_pass":
        scored = [result for result in record.criteria if result.possible_scores]
        met = sum(result.score == rubric.scale_of(result.id).best for result in scored)
        parts.append(f"{met} of {count(len(scored), 'criterion', 'criteria')} met")
    elif record.overall is not None:
        parts.append(f"overall {overall_text(rubric, record.overall)}")
    if parts and record.coverage < 1:
        parts.append(f"coverage {coverage_text(record)}")
    return ", ".join(parts)


def template_values(record: Record) -> dict[str, object]:
    """What both the Markdown and the HTML template are given."""
    rubric = record.rubric
    return {
        "r": record,
        "results": {result.id: result for result in record.criteria},
        "questions": {question.id: question for question in rubric.row_questions},
        "rounds": (*record.findings.earlier_rounds, record.as_round()),
        "score": partial(score_text, rubric),
        "calibrated": partial(calibrated_text, record.findings),
        "overall": partial(overall_text, rubric),
        "label": partial(label_of, rubric),
        "cost": cost_text(record.cost),
    }


def label_of(rubric: Rubric, criterion: str, score: Fraction | str) -> str:
    return score if isinstance(score, str) else rubric.scale_of(criterion).label(score)


def lines_text(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}-{last}"


def place(quote: Quote, *, with_file: bool = True) -> str:
    parts = [quote.file] if with_file else []
    if quote.lines:
        parts.append(lines_text(*quote.lines))
    elif quote.page:
        parts.append(f"page {quote.page}")
    else:
        parts.append(f"passage {quote.passages[0]}")
    return ", ".join(parts)
