"""`jurat improve`."""

import shlex
import sys
from typing import Any

import click

from jurat.apps.cli import options
from jurat.apps.cli.printing import print_json


@click.command()
@click.option("--rubric", metavar="R", help=f"{options.RUBRIC_HELP} By default, that of jurat.toml.")
@click.option(
    "--backend",
    default="weights",
    show_default=True,
    metavar="B",
    help="weights, guidance (from comments), gepa (anchors), openevolve (weights), or your own FILE.py:FUNCTION.",
)
@click.option("--change", type=click.Choice(["weights", "anchors", "guidance"]), help="What your own back end changes.")
@click.option("--records", metavar="DIR", help="The records and their scoring log. [default: .jurat/reviews]")
@click.option("--verdicts", metavar="SHEET", help="People's own verdicts, in the columns id, verdict and comment.")
@click.option("--model", metavar="M", help="The model that writes proposals, for guidance, gepa and openevolve.")
@options.panel
@click.option("--budget", default=150, show_default=True, help="Trials for the search. For anchors, each is a review.")
@click.option("--out", metavar="FILE", help="Where to write the draft. [default: in .jurat/proposals]")
@options.dry_run
@options.as_json
def improve(as_json: bool, **given: Any) -> None:
    """Propose new weights, anchors or guidance from people's verdicts, scores and comments.

    A proposal is a draft, and changes nothing until a person approves it. Exits 1 for no gain, 3 for too few records.
    """
    from jurat.apps.cli.terminal import Terminal, text
    from jurat.improving import run
    from jurat.report.words import cost_text

    result = run.improve(progress=lambda plan: Terminal(stderr=True).say(plan, style="dim"), **given)
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        out = Terminal()
        out.say(result.statement, style="bold")
        out.grid([("  -", change) for change in result.changes])
        rows = [("Note", note) for note in result.notes]
        rows += [("Cost", cost_text(result.cost))] * bool(result.cost.requests or result.cost.reused)
        out.grid(rows)
        if result.draft:
            command = f"jurat rubric approve {shlex.quote(str(result.draft))} --by NAME"
            out.print(text(f"Read the draft. To let it score, run: {command}"), soft_wrap=True)
    sys.exit(result.exit_code)
