"""The outputs for CI that `review`, `batch` and `test` share."""

import os
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any, Self

import click

from jurat.apps.cli.options import refuse_to_overwrite, together
from jurat.common.errors import InputError

if TYPE_CHECKING:
    from jurat.record.model import Record
    from jurat.report.notices import NoticeEntry

_FILE = click.Path(dir_okay=False, path_type=Path)
_OPTIONS = together(
    click.option("--junit", type=_FILE, metavar="FILE", help="Write JUnit XML."),
    click.option("--sarif", type=_FILE, metavar="FILE", help="Write SARIF, with findings on the artifact's lines."),
    click.option(
        "--github/--no-github",
        default=lambda: os.environ.get("GITHUB_ACTIONS") == "true",
        help="Print annotations and write a job summary. [default: in GitHub Actions]",
    ),
    click.option("--failures-only", is_flag=True, help="Leave out what passed. JUnit and records stay whole."),
    click.option("--report-only", is_flag=True, help="Exit with 0 whatever the verdict. Bad input still exits with 2."),
)


def options(command: Callable[..., None]) -> Any:
    """Adds the options to a command, which gets them as its one argument `outputs`."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        chosen = {name: given.pop(name) for name in Outputs.__dataclass_fields__}
        command(outputs=Outputs(**chosen), **given)

    return _OPTIONS(gathered)


@dataclass
class Outputs:
    """Do the work inside `with outputs:`, add each result as it comes, then exit with `outputs.exit_code()`.

    Results wait in a temporary file. If the work stops early, the outputs say so and keep what was finished.
    """

    junit: Path | None = None
    sarif: Path | None = None
    github: bool = False
    failures_only: bool = False
    report_only: bool = False

    def __enter__(self) -> Self:
        from jurat.record.formats import signing_key

        signing_key()  # a fault in it must show before anything is spent
        if self.junit and self.sarif and self.junit.resolve() == self.sarif.resolve():
            raise InputError(f"{self.junit}: --junit and --sarif need a file each")
        for path, option, mark in ((self.junit, "--junit", b"<testsuite"), (self.sarif, "--sarif", b'"runs"')):
            if path:
                _clear(path, option, mark)
        self._codes, self._spool, self._resume = set[int](), TemporaryFile(), secrets.token_hex(16)
        self._gates: list[str] = []
        if self.github:  # the runner would obey a command in a document's or a model's text
            click.echo(f"::stop-commands::{self._resume}", err=True)
        return self

    def add(self, record: "Record", row: tuple[str, int] | None = None) -> None:
        """`row` is the manifest and the line that hold an artifact with no file of its own."""
        from jurat.report.notices import entry_of

        if self.junit or self.sarif or self.github:
            self.add_entry(entry_of(record).at(row))
        self._codes.add(record.exit_code)

    def add_error(self, name: str, message: str, exit_code: int = 2, row: tuple[str, int] | None = None) -> None:
        """An input with no record: 2 if it is bad, and 3 if it was not reached."""
        from jurat.report.notices import problem

        self.add_entry(problem(name, message, exit_code).at(row))

    def add_gate(self, name: str, detail: str, exit_code: int) -> None:
        """A gate on the whole run. It heads the job summary, and is a result of its own unless it passed."""
        from jurat.report.markdown import escape

        self._gates.append(f"**Gate {'not ' * bool(exit_code)}passed** ({escape(name)}): {escape(detail)}\n\n")
        if exit_code:
            self.add_error(f"gate: {name}", detail, exit_code)

    def add_entry(self, entry: "NoticeEntry") -> None:
        self._codes.add(entry.exit_code)
        self._spool.write(entry.model_dump_json().encode() + b"\n")

    def exit_code(self, code: int = 0, *, gated: bool = False) -> int:
        """The worst of this code and all that was added, or 0 if that is only to be reported. A gate's stands alone."""
        from jurat.verdict.model import worst_exit_code

        worst = code if gated else worst_exit_code([code, *self._codes])
        if self.report_only and worst not in (0, 2):
            click.echo(f"Report only: exit code {worst} is turned into 0.", err=True)
            return 0
        return worst

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        from jurat.common.files import write_whole
        from jurat.report import github
        from jurat.report.junit import junit
        from jurat.report.notices import as_case
        from jurat.report.sarif import sarif

        with self._spool:
            if self.github:
                click.echo(f"::{self._resume}::", err=True)
            if isinstance(error, InputError):
                self.add_error("jurat", str(error))
            elif error and not isinstance(error, SystemExit):
                self.add_error("jurat", f"The run did not finish: {type(error).__name__}.", 3)
            if self.github:
                click.echo("".join(f"{line}\n" for line in github.annotations(self._shown())), err=True, nl=False)
            if self.junit:
                write_whole(self.junit, junit("jurat", map(as_case, self._entries())))
            if self.sarif:
                write_whole(self.sarif, sarif(self._shown()))
            if self.github and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
                text = github.summary(self._entries(), failures_only=self.failures_only, report_only=self.report_only)
                _append(Path(path), "".join(self._gates) + text)

    def _entries(self) -> Iterator["NoticeEntry"]:
        from jurat.report.notices import NoticeEntry

        self._spool.seek(0)
        return map(NoticeEntry.model_validate_json, self._spool)

    def _shown(self) -> Iterator["NoticeEntry"]:
        """With paths from the repository's root, which is where GitHub looks for them."""
        root, here = Path(os.environ.get("GITHUB_WORKSPACE", "")).resolve(), Path.cwd().resolve()
        for entry in self._entries():
            if entry.exit_code or not self.failures_only:
                yield entry if root == here else entry.rooted(here, root)


def _clear(path: Path, option: str, mark: bytes) -> None:
    """Remove an earlier run's output, so that a run which is killed leaves no old pass, but never another file."""
    from jurat.common.files import make_folder

    try:
        if path.exists():
            if not path.is_file():
                raise InputError(f"{path}: {option} needs a regular file")
            refuse_to_overwrite(path, option, mark)
            path.unlink()
        make_folder(path.parent)
        TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"{path} can't be written: {error.strerror}") from None


def _append(path: Path, text: str) -> None:
    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"The job summary, {path}, could not be written: {error.strerror}") from None
