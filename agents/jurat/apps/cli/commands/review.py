"""`jurat review`."""

import sys
from typing import Any

import click

from jurat.apps.cli import main, options, outputs
from jurat.apps.cli.outputs import Outputs
from jurat.apps.cli.printing import print_json
from jurat.common.errors import MissingInput

RISKS = click.Choice(["normal", "high", "customer-facing"], case_sensitive=False)
_QUESTIONS = {"rubric": "Which rubric (a name or a file)", "author": "Who wrote it (a model's name, or human)"}


@main.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option("--diff", metavar="REF", help="Review the change since a git ref, or a patch file. PATH narrows it.")
@options.rubric
@options.panel
@options.sources
@click.option("--id", help="The artifact's id, for the record.")
@click.option("--title", help="The artifact's title.")
@click.option("--owner", help="Who is responsible for the artifact.")
@click.option("--type", help="The kind of artifact, such as adr.")
@click.option("--risk", type=RISKS, help="Anything but normal requires a person.")
@click.option("-i", "--interactive", is_flag=True, help="Ask for those details, and confirm the plan.")
@options.calibration
@options.saving
@click.option("--show-prompts", is_flag=True, help="With --dry-run, also print what each model would be sent.")
@outputs.options
@options.as_json
def review(
    paths: tuple[str, ...],
    interactive: bool,
    dry_run: bool,
    show_prompts: bool,
    as_json: bool,
    outputs: Outputs,
    **given: Any,
) -> None:
    """Review files, a folder or a change as one artifact.

    With no model named here or in jurat.toml, the embedded screening models run and nothing leaves this machine.
    """

    import jurat
    from jurat.apps.cli import reviews
    from jurat.record.formats import to_data
    from jurat.report.notices import shortfalls

    if not paths and given["diff"] is None:
        raise click.UsageError("Missing argument 'PATH...'. Name what to review, or give --diff.")
    if show_prompts and not dry_run:
        raise click.UsageError("--show-prompts is for --dry-run.")
    if interactive or (sys.stdin and sys.stdin.isatty()):
        _interview(paths, given, every_detail=interactive)
    if dry_run or interactive:
        plan = jurat.plan(paths, show_prompts=show_prompts, **given)
        if dry_run and as_json:
            print_json(plan)
            return
        reviews.show_plan(plan)
        if dry_run:
            if show_prompts:
                reviews.show_prompts(plan)
            return
        click.confirm("Run it", default=True, abort=True, err=True)
    with outputs:
        with reviews.Watcher(announce=not interactive) as watcher:
            result = jurat.review(paths, progress=watcher, **given)
        outputs.add(result)
        if as_json:
            print_json(to_data(result))
        elif outputs.failures_only:
            reviews.show_review(result.model_copy(update={"criteria": tuple(shortfalls(result))}))
        else:
            reviews.show_review(result)
    sys.exit(outputs.exit_code())


def _interview(paths: tuple[str, ...], given: dict[str, Any], *, every_detail: bool) -> None:
    """Ask for what the review can't do without and, if wanted, for the record's details."""
    from jurat.engine.job import make_job

    while every_detail or not (given["rubric"] and given["author"]):
        try:
            subject = make_job(paths, given).subject  # type: ignore[arg-type]
            break
        except MissingInput as missing:
            click.echo(
                str(missing) if missing.option == "rubric" else "The author may take no role in the review.", err=True
            )
            given[missing.option] = click.prompt(_QUESTIONS[missing.option], err=True)
    if every_detail:
        for name in ("id", "title", "owner"):
            given[name] = click.prompt(f"Artifact {name}", getattr(subject, name) or "", err=True)
        given["risk"] = click.prompt("Risk", subject.risk, type=RISKS, err=True)
        more = click.prompt("Overlays to add (security, data, regulatory)", "", show_default=False, err=True)
        given["overlays"] = (*given["overlays"], *more.replace(",", " ").split())
