"""Options that several commands share."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from jurat.common.errors import InputError

_RESULTS_HEADERS = (BOM_UTF8 + b'"id",', BOM_UTF8 + b'"jurat_id",')

Decorator = Callable[[Any], Any]


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _file(context: click.Context, option: click.Parameter, name: str | None) -> Path | None:
    """The library reads a `str` as text, and a `Path` as a file."""
    if name == "":
        raise click.BadParameter("it needs a file's name")
    return None if name is None else Path(name)


def _files(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> list[Path | None] | None:
    return [_file(context, option, name) for name in names] or None


def refuse_to_overwrite(path: Path, option: str, mark: bytes) -> None:
    """An output replaces only an empty file, or an earlier report, which has this mark near its start."""
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(1_000).lstrip()
        if head and not (head.startswith((b"<", b"{")) and mark in head):
            raise InputError(f"{path}: {option} would overwrite this file, which is not an earlier report")


def page_file(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    """`jurat track --html doc.md` is easily typed for the history of `doc.md`."""
    if name:
        refuse_to_overwrite(Path(name), option.opts[0], b"content=\"default-src 'none'; style-src 'sha256-")
    return name


def rubrics(help: str, *, required: bool = False) -> Decorator:
    def one_or_all(context: click.Context, option: click.Parameter, names: tuple[str, ...]) -> object:
        return list(names) if len(names) > 1 else next(iter(names), None)

    help = f"{help} Repeatable: all apply, and the strictest verdict stands."
    return click.option("--rubric", multiple=True, required=required, metavar="R", callback=one_or_all, help=help)


overlays = click.option(
    "--overlay", "overlays", multiple=True, metavar="R", help="Add an overlay's criteria. Repeatable."
)
only = click.option("--only", multiple=True, metavar="ID", help="Apply just these criteria or dimensions.")
skip = click.option("--skip", multiple=True, metavar="ID", help="Leave out these criteria or dimensions.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
RUBRIC_HELP = "A built-in rubric's name, or a file."

rubric = together(
    rubrics(f"{RUBRIC_HELP} By default, chosen from the artifact's type."),
    overlays,
    only,
    skip,
    click.option("--author", multiple=True, metavar="A", help="The model that wrote it, or `human`. It takes no role."),
    click.option("--input", metavar="FILE", callback=_file, help="The task or question that was set."),
    click.option(
        "--context", multiple=True, metavar="FILE", callback=_files, help="A source that judges may cite. Repeatable."
    ),
    click.option("--reference", metavar="FILE", callback=_file, help="The expected answer, for criteria that use one."),
    click.option("--quick", is_flag=True, help="Ask only the judges, in one call each. Nothing challenges them."),
    click.option(
        "--precedents",
        multiple=True,
        metavar="PATH",
        help="Show the models people's verdicts: a data set, a sheet or a folder of records. Repeatable.",
    ),
)
records = click.option("--out", metavar="DIR", help="The folder of records. [default: .jurat/reviews]")
labels = click.option("--labels", metavar="CSV", help="The sheet of labels. [default: .jurat/labels.csv]")
by = click.option("--by", required=True, metavar="NAME", help="Who you are.")
calibration = click.option("--calibration", metavar="FILE", help="Apply a fit saved by `jurat calibrate`, or `none`.")
cache = click.option("--cache/--no-cache", default=True, help="Reuse and keep the answers to identical requests.")
dry_run = click.option("--dry-run", is_flag=True, help="Show the plan and the estimated cost, and call no model.")
sources = click.option("--sources", metavar="FILE", help="A table of each file's tier, subject or author.")
saving = together(
    click.option("--out", metavar="DIR", help="Where to save records and reports. [default: .jurat/reviews]"),
    cache,
    click.option("--refresh", is_flag=True, help="Ask again, and replace the answers that were kept."),
    dry_run,
)
page = click.option("--html", metavar="FILE", callback=page_file, help="Also write a page with plots.")
panel = together(
    click.option("--judge", "judges", multiple=True, metavar="M", help="A seat, as PROVIDER/MODEL. Repeatable."),
    click.option("--extractor", metavar="M", help="The model that finds evidence. By default, a judge."),
    click.option("--challenger", metavar="M", help="The model that disputes the scores. By default, a judge."),
    click.option("--base-url", metavar="URL", help="The address of compat/… models."),
)
gates = together(
    click.option(
        "--min-pass-rate",
        multiple=True,
        metavar="[CRITERION=]RATE",
        help="Pass if this share of rows passes, such as 0.9, or meets one criterion. Repeatable.",
    ),
    click.option("--baseline", metavar="BATCH.json", help="Fail on a regression from this earlier batch's summary."),
    click.option("--by", multiple=True, metavar="COLUMN", help="Give the pass rate for each value. Repeatable."),
    click.option(
        "--csv", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write the results as a table."
    ),
)
"""About a run as a whole, for `batch` and `merge`."""


def floors(given: tuple[str, ...]) -> dict[str, Any]:
    """`--min-pass-rate` as the API's two options."""
    rates: dict[str, str] = {}
    for criterion, _, rate in (each.rpartition("=") for each in given):
        if rates.setdefault(criterion.strip(), rate) != rate:
            raise click.UsageError(f"--min-pass-rate is given twice for {criterion or 'the whole run'}.")
    return {"min_pass_rate": rates.pop("", None), "floors": rates}


def check_csv(path: Path, inputs: Iterable[str]) -> None:
    if any(path.resolve() == Path(name).resolve() for name in inputs):
        raise click.UsageError(f"--csv would overwrite {path}, which this run reads.")
    if path.suffix.lower() in (".xlsx", ".json", ".jsonl"):
        raise click.UsageError(f"--csv writes CSV, so name it {path.with_suffix('.csv')}.")
    if path.is_file():
        with path.open("rb") as file:
            header = file.readline(100_000)
        # A spreadsheet saves it again without the quotation marks, and by then it may hold people's verdicts.
        if header.strip(BOM_UTF8 + b"\r\n") and not header.startswith(_RESULTS_HEADERS):
            raise InputError(f"{path}: --csv would overwrite this file, which is not as an earlier run left it")
