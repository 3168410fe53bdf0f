"""`jurat rubric` and `template`."""

import sys
from pathlib import Path
from typing import Any

import click

from jurat.apps.cli import StrictGroup, main, options
from jurat.apps.cli.printing import print_json_line, say, say_list
from jurat.common.text import count

force = click.option("--force", is_flag=True, help="Replace an existing file, keeping it as FILE.bak.")


@main.group(cls=StrictGroup)
def rubric() -> None:
    """List, show, start, lint, import and approve rubrics."""


@rubric.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the built-in rubrics and overlays."""
    from jurat.apps.cli.terminal import Terminal
    from jurat.rubric.authoring import list_rubrics

    rows = [
        {"name": name, "kind": r.kind, "version": r.version, "criteria": len(r.criteria), "title": r.title}
        for name, r in list_rubrics().items()
    ]
    if as_json:
        print_json_line(rows)
    else:
        Terminal().grid([[key.upper() for key in rows[0]], *(map(str, row.values()) for row in rows)])


@rubric.command()
@click.argument("name", metavar="R")
@options.overlays
@options.as_json
def show(name: str, overlays: tuple[str, ...], as_json: bool) -> None:
    """Print a rubric with all that it inherits, as a file that loads again."""
    from jurat.rubric.authoring import composed_data, show_rubric

    if as_json:
        print_json_line(composed_data(name, overlays))
    else:
        click.echo(show_rubric(name, overlays), nl=False)


@rubric.command()
@click.argument("file")
@click.option("--inherits", metavar="R", help="Build on this rubric.")
@force
def new(file: str, inherits: str | None, force: bool) -> None:
    """Start a rubric (FILE.yaml) or a checklist (FILE.md)."""
    from jurat.rubric.authoring import new_rubric

    say(f"Wrote {new_rubric(file, inherits=inherits, force=force)}. Edit it, then run `jurat rubric lint` on it.")


@rubric.command()
@click.argument("names", nargs=-1, required=True, metavar="R...")
@options.overlays
@options.as_json
def lint(names: tuple[str, ...], overlays: tuple[str, ...], as_json: bool) -> None:
    """Find vague, overlapping or missing anchors, gaps in bands, and unreachable gates. Exits with 1 if any."""

    from jurat.rubric.lint import lint_rubric

    results = {name: lint_rubric(name, overlays) for name in names}
    for name, problems in results.items():
        if as_json:
            print_json_line({"rubric": name, "problems": problems})
        else:
            say(*[f"{name}: {p.severity}: {p.message} [{p.rule}]" for p in problems] or [f"{name}: no problems"])
    sys.exit(1 if any(results.values()) else 0)


@rubric.command("import")
@click.argument("source")
@click.option("-o", "--out", metavar="FILE", help="Where to write the draft. [default: SOURCE's name, .draft.yaml]")
@click.option(
    "--from",
    "format",
    type=click.Choice(["table", "promptfoo", "autorubric", "prose"], case_sensitive=False),
    help="What SOURCE is. By default, told from its name and content.",
)
@click.option("--scale", metavar="0-4", help="The scale, if the source has none.")
@click.option("--pass-at", type=click.FloatRange(-1e9, 1e9), metavar="N", help="The lowest overall score that passes.")
@click.option("--model", metavar="M", help="The model that reads prose, as PROVIDER/MODEL.")
@click.option("--base-url", metavar="URL", help="The address of a compat/… model.")
@force
@options.as_json
def import_(source: str, out: str | None, as_json: bool, **given: Any) -> None:
    """Turn a table (CSV, xlsx, Markdown), a promptfoo or autorubric file, or prose into a draft."""
    import shlex

    from jurat.importing import import_rubric

    out = out or f"{Path(source).stem}.draft.yaml"
    draft = import_rubric(source, out, **given)
    criteria = sum(len(dimension.criteria) for dimension in draft.dimensions)
    if as_json:
        print_json_line(
            {"path": out, "id": draft.id, "criteria": criteria, "human_reviewed": False, "lacks": draft.lacks}
        )
        return
    say(
        f"Wrote {out}, a draft with {count(criteria, 'criterion', 'criteria')}.",
        *(f"  - {lack}" for lack in draft.lacks),
        f"It can't score until a person has read it and run: jurat rubric approve {shlex.quote(out)} --by NAME",
    )


@rubric.command()
@click.argument("file")
@click.option("--by", required=True, metavar="NAME", help="The person who has read the draft and answers for it.")
def approve(file: str, by: str) -> None:
    """Let a draft score. Any later edit voids the approval."""
    from jurat.rubric.drafts import approve_rubric

    lacks = approve_rubric(file, by=by).lacks
    say_list(f"{file} is approved by {by}." + (" It still notes:" if lacks else ""), lacks)


@main.command()
@click.argument("rubric", metavar="R")
def template(rubric: str) -> None:
    """Print a blank artifact in the format that a rubric expects, such as spec-gate's."""
    from jurat.rubric.authoring import template_of

    click.echo(template_of(rubric), nl=False)
