"""Styled and aligned output. It loads rich, so commands import it on use."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from jurat.common.text import printable

Row = Iterable[str | Text]

_COLOURS = {"pass": "green", "scored": "green", "conditional": "yellow", "diverged": "yellow", "fail": "red"}


def colour(outcome: str) -> str:
    return _COLOURS.get(outcome, "magenta")


def text(value: str, style: str = "") -> Text:
    """Never read as markup, and safe to print."""
    return Text(printable(value), style)


class Terminal(Console):
    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, highlight=False)
        if not self.is_terminal:
            self.width = 10_000  # a log or a pipe wants whole lines

    def say(self, *lines: str, style: str = "") -> None:
        for line in lines:
            self.print(text(line, style))

    def heading(self, title: str) -> None:
        self.say(f"\n{title}", style="bold")

    def grid(self, rows: Iterable[Row]) -> None:
        """Aligned columns, each wrapping within itself."""
        cells = [[cell if isinstance(cell, Text) else text(cell) for cell in row] for row in rows]
        table = Table.grid(padding=(0, 1))
        for _ in cells[0] if cells else ():
            table.add_column(overflow="fold")
        for row in cells:
            table.add_row(*row)
        for line in self.render_lines(table, pad=False):
            row_text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
            row_text.rstrip()
            self.print(row_text)

    def table(self, headings: Iterable[str], rows: Iterable[Row], style: str = "dim") -> None:
        self.grid([[text(heading, style) for heading in headings], *rows])

    def facts(self, *facts: tuple[str | Text, str | Text]) -> None:
        """Each value that is not empty, beside its label. A label with no style of its own is dim."""
        self.grid((text(label, "dim") if isinstance(label, str) else label, value) for label, value in facts if value)
