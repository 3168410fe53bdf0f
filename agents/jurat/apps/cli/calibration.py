"""A calibration in the terminal: the answer, the options and the next steps, and then the details."""

from jurat.apps.cli.terminal import Terminal, text
from jurat.calibration.advice import Option
from jurat.calibration.result import CalibrationResult, figure
from jurat.report.words import dollars

_MEETS = {"fit": "yes", "tolerance": "passes only", "no": "no"}


def show_calibration(result: CalibrationResult, files: list[tuple[str, str]]) -> None:
    out, advice = Terminal(), result.advice
    out.say(result.fitness.statement, style={"fit": "green", "unfit": "red"}.get(result.fitness.status, "yellow"))
    out.say(f"{result.pass_rule}\n", style="dim")
    heads = ("", "Option", "Items", "Agrees", "Kappa", "False passes", "Price", "May gate")
    out.table(heads, map(_option_row, advice.options), "bold")
    out.print()
    weakest = {"judge": advice.weakest_judge, "criterion": advice.weakest_criterion}
    out.facts(
        ("Advice", advice.recommendation),
        ("Precedents", result.gain.statement if result.gain else ""),
        ("Doubtful", result.doubtful.statement if result.doubtful else ""),
        ("Weakest", "; ".join(f"the {what} {name}" for what, name in weakest.items() if name)),
        *(("Next", step) for step in advice.next_steps),
    )
    if advice.toml:
        out.say(f"\n{advice.toml}")
    out.print()
    if result.criteria:
        _criteria(out, result)
    out.facts(
        ("Fit", result.fit.statement if result.criteria else ""),
        ("Automate", result.automation.statement),
        ("Cascade", result.cascade.statement if result.cascade and result.cascade.share_settled else ""),
        ("Pass rate", result.pass_rate.statement),
        ("Challenger", result.challenger.statement if result.challenger else ""),
        *(("Bias", bias) for bias in result.biases),
        ("Label next", ", ".join(result.random_to_label)),
        ("Least sure", ", ".join(each.item for each in result.next_to_label)),
        *(("Note", note) for note in result.notes),
        *((text("Missed", "red"), breach) for breach in result.breaches),
        *files,
    )


def _option_row(option: Option) -> tuple[str, ...]:
    spread = f" ({option.interval[0]:.0%} to {option.interval[1]:.0%})" if option.interval else ""
    return (
        ">" if option.recommended else "",
        option.name,
        str(option.n),
        figure(option.agreement, ".0%") + spread,
        figure(option.kappa),
        f"{option.false_passes} of {option.passes}",
        f"{option.calls:.3g} call{'s' * (option.calls != 1)}" if option.usd is None else dollars(option.usd),
        _MEETS[option.meets],
    )


def _criteria(out: Terminal, result: CalibrationResult) -> None:
    heads = ("Criterion", "Scores", "Alpha", "Exact", "Kappa", "Spearman", "Bias", "RMSE", "Constant", "Fitted")
    pooled = [("(pooled)", result.overall)] if result.overall and len(result.criteria) > 1 else []
    rows = [
        (
            name,
            str(c.n),
            *map(figure, (c.human_alpha, c.panel.exact, c.panel.qwk, c.panel.spearman, c.panel.bias, c.panel.rmse)),
            *map(figure, (c.constant_rmse, c.fitted.rmse if c.fitted else None)),
        )
        for name, c in [*result.criteria.items(), *pooled]
    ]
    out.table(heads, rows, "bold")
    out.say("Alpha is among people. The rest is the panel's mean against theirs.\n", style="dim")
