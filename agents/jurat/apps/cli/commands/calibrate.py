"""The commands that learn from people's labels: `calibrate` and `improve`."""

import csv
import io
import json
import re
import shlex
import sys
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from jurat.apps.cli import main, options
from jurat.apps.cli.printing import print_json, say
from jurat.common.errors import InputError
from jurat.common.text import printable

_SHARE = click.FloatRange(0, 1)


@main.command()
@click.option("--human", metavar="SHEET", help="People's verdicts (id, verdict, comment) or scores: CSV or xlsx.")
@click.option(
    "--judges", multiple=True, required=True, metavar="PATH", help="A sheet, a record or a folder. Repeatable."
)
@click.argument("more", nargs=-1, metavar="[RECORD]...")
@click.option("--scale", metavar="1-5", help="The scale of a sheet. Records have their own.")
@click.option("--items", metavar="JSONL", help="Each item's id, group, author and text.")
@click.option("--save", metavar="FILE", help="Save the calibration, as JSON.")
@click.option("--apply", metavar="FILE", help="Print the fitted scores by a saved calibration, as CSV.")
@click.option(
    "--report",
    metavar="FILE",
    callback=options.page_file,
    help="Where the HTML report goes.  [default: .jurat/calibration.html]",
)
@click.option("--rubric", metavar="ID", help="Use only the records made with this rubric.")
@click.option("--pass-at", type=float, help="The worst score that passes.  [default: the middle of the scale]")
@click.option("--pass-rule", type=click.Choice(["mean", "all"]), help="What must reach it: the mean, or all criteria.")
@click.option("--higher-is-worse", is_flag=True, help="On the sheet's scale, low scores are the good ones.")
@click.option("--keep-off-scale", is_flag=True, help="Measure judges' off-scale scores as they are.")
@click.option("--tolerate", default=0.1, show_default=True, help="The share of passes that may be false.")
@click.option("--confidence", default=0.95, show_default=True, help="Of the guarantee and of every interval.")
@click.option(
    "--try",
    "tries",
    multiple=True,
    type=click.Choice(["precedents", "quick"]),
    help="Review labelled items again this way, and measure the gain. It shows the price first. Repeatable.",
)
@click.option("--try-rows", type=click.IntRange(1), default=100, show_default=True, help="The most items to try on.")
@click.option("--yes", is_flag=True, help="Pay for --try without asking.")
@click.option("--base-url", metavar="URL", help="The address of compat/… models, for --try.")
@click.option("--first", multiple=True, metavar="JUDGE", help="The cheap judge that goes first. Repeatable.")
@click.option("--min-judges", type=click.IntRange(1), default=1, help="The fewest judges that may settle an item.")
@click.option("--suggest", type=click.IntRange(0), default=10, metavar="N", help="How many items to suggest labelling.")
@click.option("--require-fit", is_flag=True, help="Exit 1 if it is not fit to gate, and 3 with too few labels.")
@click.option("--min-kappa", type=click.FloatRange(-1, 1), help="Exit 1 if the verdict's kappa is lower.")
@click.option("--max-false-pass", type=_SHARE, help="Exit 1 if a larger share of passes is false.")
@click.option("--max-unverified", type=_SHARE, help="Exit 1 if a larger share of labelled items has no verdict.")
@click.option("--min-qwk", type=click.FloatRange(-1, 1), help="Exit 1 if any criterion's weighted kappa is lower.")
@click.option("--min-spearman", type=click.FloatRange(-1, 1), help="Exit 1 if any criterion's Spearman is lower.")
@click.option("--max-rmse", type=click.FloatRange(0), help="Exit 1 if any criterion's RMSE is higher.")
@options.as_json
def calibrate(
    human: str | None,
    judges: tuple[str, ...],
    more: tuple[str, ...],
    save: str | None,
    apply: str | None,
    report: str | None,
    as_json: bool,
    yes: bool,
    **settings: Any,
) -> None:
    """Measure the judges against people, and fit a correction.

    It says whether the panel is fit to gate, the cheapest way to run it that is, and what to do next.
    """
    if apply:
        source = click.get_current_context().get_parameter_source
        names = ["human", "save", "report", *(name for name in settings if name != "scale")]
        if given := [name for name in names if source(name) != ParameterSource.DEFAULT]:
            raise InputError(
                f"--apply needs only --judges. Leave out --{given[0].replace('tries', 'try').replace('_', '-')}."
            )
        return _apply(apply, judges + more, as_json)
    if not human:
        raise InputError("Give people's verdicts or scores with --human, or a saved calibration with --apply.")
    from jurat.calibration import run
    from jurat.calibration.fitness import Limits
    from jurat.calibration.result import calibration_html
    from jurat.common.files import STATE_FOLDER, write_whole
    from jurat.record.calibration import save_calibration

    page = Path(report) if report else Path(STATE_FOLDER, "calibration.html")
    taken = [Path(path).resolve() for path in (human, *judges, *more, settings["items"]) if path]
    for output in (Path(path) for path in (save, page) if path):
        if output.resolve() in taken:
            raise InputError(f"{output} is in use by another option, and would be overwritten")
        taken.append(output.resolve())
    limits = Limits(**{field.name: settings.pop(field.name) for field in fields(Limits)})
    result = run.calibrate(human, judges + more, limits=limits, approve=partial(_approve, yes), **settings)
    if save:
        save_calibration(result.calibration, save)
    write_whole(page, calibration_html(result).encode())
    if as_json:
        click.echo(result.model_dump_json())
    else:
        from jurat.apps.cli.calibration import show_calibration

        show_calibration(result, [("Report", str(page)), *([("Saved", save)] if save else [])])
    sys.exit(result.exit_code)


def _approve(yes: bool, price: object) -> bool:
    say(f"The trial takes {price}.", err=True)
    return yes or (sys.stdin.isatty() and click.confirm("Run it?", err=True))


def _apply(calibration: str, judges: tuple[str, ...], as_json: bool) -> None:
    from jurat.calibration.apply import apply_calibration

    def cell(text: str) -> str:
        """A spreadsheet would run a name such as `=1+1`."""
        return printable(f"'{text}" if re.match(r"[=@]|[-+](?![\w.]*$)", text) else text)

    applied = apply_calibration(calibration, judges)
    for note in applied.notes:
        say(note, err=True)
    rows = [(item, name, estimate) for item, given in applied.estimates.items() for name, estimate in given.items()]
    if as_json:
        click.echo(json.dumps([{"item": item, "criterion": name} | asdict(each) for item, name, each in rows]))
        return
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(("item", "criterion", "score"))
    writer.writerows((cell(item), cell(name), estimate.score) for item, name, estimate in rows)
    click.echo(text.getvalue(), nl=False)


@main.command()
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
