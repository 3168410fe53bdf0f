"""GitHub Actions: annotations and the job summary. What a document or a model wrote stays text in both."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator

from jurat.common.text import count, printable
from jurat.report.markdown import AMBER, GREEN, GREY, RED, escape
from jurat.report.notices import LEVELS, Notice, NoticeEntry
from jurat.verdict.model import WORST_FIRST

PER_LEVEL = 10
"""GitHub shows no more annotations of one level from a step."""
SUMMARY_ROWS, SUMMARY_DEFECTS, CELL_LENGTH = 200, 50, 400
"""These keep a summary under GitHub's 1 MiB, past which it shows none of it."""

_CODES = {
    2: (GREY, "with bad input"),
    3: (GREY, "unverified"),
    1: (RED, "failed"),
    4: (AMBER, "for a person"),
    0: (GREEN, "passed"),
}


def annotations(entries: Iterable[NoticeEntry]) -> Iterator[str]:
    """Workflow commands, one a line. Each artifact's first notice comes before any artifact's second."""
    best: dict[str, list[tuple[int, int, int, Notice]]] = {level: [] for level in LEVELS}
    total = 0
    for entry in entries:
        for position, notice in enumerate(entry.notices):
            total += 1
            insort(best[notice.level], (position, WORST_FIRST.index(entry.exit_code), total, notice))
            del best[notice.level][PER_LEVEL:]
    shown = [_command(notice) for kept in best.values() for *_, notice in kept]
    yield from shown
    if total > len(shown):
        yield f"{count(total - len(shown), 'more finding')} did not fit in GitHub's annotations. --sarif has them all."


def _command(notice: Notice) -> str:
    properties = {"file": notice.file, "title": notice.rule}
    if notice.lines:
        properties |= {"line": str(notice.lines[0]), "endLine": str(notice.lines[1])}
    listed = ",".join(f"{k}={_data(v).replace(':', '%3A').replace(',', '%2C')}" for k, v in properties.items())
    return f"::{'notice' if notice.level == 'note' else notice.level} {listed}::{_data(notice.message)}"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")


def summary(entries: Iterable[NoticeEntry], *, failures_only: bool = False, report_only: bool = False) -> str:
    """Markdown: the counts, the defects, then a row for each artifact, the worst first."""
    counts = Counter[int]()
    rows: dict[int, list[str]] = {code: [] for code in WORST_FIRST}
    defects: dict[int, list[str]] = {code: [] for code in WORST_FIRST}
    for entry in entries:
        counts[entry.exit_code] += 1
        if failures_only and not entry.exit_code:
            continue
        if len(defects[entry.exit_code]) < SUMMARY_DEFECTS:
            defects[entry.exit_code] += (_defect_line(notice) for notice in entry.notices if notice.defect)
        if len(rows[entry.exit_code]) < SUMMARY_ROWS:
            rows[entry.exit_code].append(_row(entry))
    figures = ", ".join(f"{counts[code]:,} {words}" for code, (_, words) in _CODES.items() if counts[code])
    lines = [f"## Jurat: {figures or 'nothing was reviewed'}", ""]
    if report_only:
        lines += ["Report only: no verdict fails this job.", ""]
    if listed := [line for kept in defects.values() for line in kept]:
        lines += [*listed[:SUMMARY_DEFECTS], *["- More are in the records."] * (len(listed) > SUMMARY_DEFECTS), ""]
    if shown := [row for kept in rows.values() for row in kept][:SUMMARY_ROWS]:
        lines += ["| | Artifact | Status | Overall | Why | Weak criteria |", "|---|---|---|---|---|---|", *shown, ""]
    if left := counts.total() - (counts[0] if failures_only else 0) - len(shown):
        lines += [f"{left:,} more, none of them worse, are not listed.", ""]
    return "\n".join(lines) + "\n"


def _row(entry: NoticeEntry) -> str:
    criteria = dict.fromkeys(n.rule.removeprefix(f"{entry.group}/") for n in entry.notices if "/@" not in n.rule)
    why = ". ".join(filter(None, [entry.reason if entry.exit_code else "", entry.since]))
    cells = (entry.name, entry.status, entry.overall, why, ", ".join(criteria))
    return f"| {_CODES[entry.exit_code][0]} | {' | '.join(map(_cell, cells))} |"


def _defect_line(notice: Notice) -> str:
    first, *rest = notice.message.split("\n")
    fix = next((line for line in rest if line.startswith("Fix: ")), "")
    return f"- **{_cell(notice.file)}{f':{notice.lines[0]}' if notice.lines else ''}** {_cell(first)} {_cell(fix)}"


def _cell(text: str) -> str:
    return escape(text if len(text) <= CELL_LENGTH else text[:CELL_LENGTH] + "…")
