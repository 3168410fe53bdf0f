"""What CI is told about one artifact: small enough to keep for thousands, and the one source of every CI format."""

import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from textwrap import indent
from typing import Literal

from jurat.artifact.document import clean
from jurat.common.base import Model, digest
from jurat.common.text import count, squeezed
from jurat.record.model import CriterionResult, Record
from jurat.record.naming import subject_of
from jurat.record.summary import overall_text, score_text
from jurat.report import defects
from jurat.report.junit import JUnitCase
from jurat.report.words import place
from jurat.verdict.findings import CheckResult, Place
from jurat.verdict.model import Defect

Level = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")
QUOTE_LENGTH = 300


class Related(Model):
    """Another place that a notice is about."""

    file: str
    lines: tuple[int, int] | None
    message: str


class Notice(Model):
    level: Level
    rule: str
    """The same for the same fault in any artifact, such as `adr/decision`."""
    title: str
    """What the rule asks."""
    message: str
    file: str
    lines: tuple[int, int] | None = None
    """None where it is about the whole file, about something absent, or about a file that has no lines."""
    quote: str = ""
    about: str = ""
    """Tells apart the notices of one rule, by what no edit elsewhere changes."""
    related: tuple[Related, ...] = ()
    defect: str | None = None
    age: Literal["new", "remains"] | None = None


class NoticeEntry(Model):
    """An artifact's review, a fixture's test, or an input that could not be read."""

    name: str
    group: str
    status: str
    exit_code: int
    overall: str = ""
    reason: str = ""
    since: str = ""
    notices: tuple[Notice, ...] = ()
    case: JUnitCase | None = None
    """A fixture's own account of itself, for JUnit."""

    def at(self, row: tuple[str, int] | None) -> "NoticeEntry":
        """With every notice on this line of this file."""
        place = {"file": row[0], "lines": (row[1], row[1]), "related": ()} if row else {}
        return self.model_copy(update={"notices": tuple(notice.model_copy(update=place) for notice in self.notices)})

    def rooted(self, here: Path, root: Path) -> "NoticeEntry":
        """With its files, which are named from `here`, named from `root` where they lie under it."""

        def from_root(file: str) -> str:
            return (here / file).relative_to(root).as_posix() if (here / file).is_relative_to(root) else file

        def moved(notice: Notice) -> Notice:
            related = tuple(other.model_copy(update={"file": from_root(other.file)}) for other in notice.related)
            return notice.model_copy(update={"file": from_root(notice.file), "related": related})

        return self.model_copy(update={"notices": tuple(map(moved, self.notices))})


def entry_of(record: Record) -> NoticeEntry:
    needed = (f"a person is required: {why}" for why in record.human_review.reasons if record.exit_code == 4)
    reason = "; ".join([*record.reasons, *needed])
    notices = sorted(_other_notices(record), key=lambda notice: LEVELS.index(notice.level))
    if record.exit_code:
        kind, title = {
            1: ("verdict", "The artifact passes the rubric"),
            3: ("unverified", "The review is complete"),
            4: ("needs-a-person", "The verdict needs no person"),
        }[record.exit_code]
        verdict = Notice(
            level="warning" if record.exit_code == 4 else "error",
            rule=f"{record.rubric.id}/@{kind}",
            title=title,
            message=f"{record.status}: {reason}",
            file=record.artifact.uri,
        )
        notices.insert(0, verdict)
    return NoticeEntry(
        name=subject_of(record),
        group=record.rubric.id,
        status=record.status,
        exit_code=record.exit_code,
        overall=overall_text(record.rubric, record.overall),
        reason=reason,
        since=defects.since_text(record),
        notices=(*(_defect_notice(record, defect) for defect in defects.not_dismissed(record)), *notices),
    )


def problem(name: str, message: str, exit_code: int = 2) -> NoticeEntry:
    """What has no record to speak for it: by default bad input, and with exit code 3 work that was not done."""
    name, message = clean(name), clean(message)
    status, rule, title = {
        2: ("ERROR", "bad-input", "The input can be reviewed"),
        3: ("UNVERIFIED", "unverified", "The review is complete"),
    }.get(exit_code, ("FAILED", "expectation", "The result is as expected"))
    notice = Notice(level="error", rule=f"jurat/@{rule}", title=title, message=message, file=name)
    return NoticeEntry(name=name, group="jurat", status=status, exit_code=exit_code, reason=message, notices=(notice,))


def fixture_entry(case: JUnitCase) -> NoticeEntry:
    """A fixture passes by getting the verdict that it expects, so its record can't speak for it."""
    code = {"failure": 1, "error": 2 if case.kind == "invalid" else 3}.get(case.result, 0)
    if not code:
        status = "PASSED" if case.result == "passed" else "EXCUSED"
        return NoticeEntry(name=case.name, group=case.group, status=status, exit_code=0, case=case)
    entry = problem(case.name, case.detail or case.message, code)
    return entry.model_copy(update={"status": case.kind.upper(), "reason": case.message, "case": case})


def shortfalls(record: Record) -> list[CriterionResult]:
    """The criteria that are weak, fail a gate, or lack a verified score."""
    weak = {point.criterion for point in record.summary.weaknesses}
    weak |= {gate.criterion for gate in record.gates if gate.result in ("fail", "open")}
    if record.outcome in ("fail", "conditional") and not weak:  # each is good, and together they are not enough
        weak = {c.id for c in record.criteria if _merit(record, c) < 1}
    return [c for c in record.criteria if c.id in weak or c.state not in ("scored", "na")]


def _merit(record: Record, result: CriterionResult) -> Fraction:
    return Fraction(1) if result.score is None else record.rubric.scale_of(result.id).merit(result.score)


def _other_notices(record: Record) -> Iterator[Notice]:
    """What is amiss, and is not among the defects."""
    explained = {defect.criterion for defect in defects.not_dismissed(record)}
    checks = (check for check in record.findings.checks if check.result != "pass" and check.id not in explained)
    yield from (_check_notice(record, check) for check in checks)
    # The verdict's notice says once why answers are missing.
    short = (result for result in shortfalls(record) if result.state != "error" and result.id not in explained)
    yield from (_criterion_notice(record, result) for result in short)
    if not any("row" in defect.raised_by for defect in record.defects):
        yield from _row_notices(record)


def _defect_notice(record: Record, defect: Defect) -> Notice:
    rule, title = _rule_of(record, defect)
    first = next(iter(defect.places), None)
    in_memory = {file.name for file in record.stamp.context_files if file.inline}
    others = [(other, "It is here too") for other in defect.places[1:]]
    others += [(other, "It conflicts with this") for other in defect.conflicts_with]
    lines = [
        f"{defects.grade(defect).capitalize()}: {defects.what(record, defect)} ({defects.tags(record, defect)})",
        *([f"See {defects.where(first)}."] if first and not first.lines else []),
        *(f"{label[0].upper()}{label[1:]}: {value}" for label, value in defects.details(defect)),
    ]
    return Notice(
        level=_level(record, grave=defect.is_confirmed_major),
        rule=f"{record.rubric.id}/{rule}",
        title=title,
        message="\n".join(lines),
        file=first.file if first else record.artifact.uri,
        lines=first.lines if first else None,
        about=_first_line(record, first) if first else defect.what if "check" in defect.raised_by else "",
        related=tuple(
            Related(file=other.file, lines=other.lines, message=f'{how}: "{defects.quoted(other)}"')
            for other, how in others
            if other.file not in in_memory
        ),
        defect=defect.id,
        age=defects.age(record, defect),
    )


def _rule_of(record: Record, defect: Defect) -> tuple[str, str]:
    name = defect.criterion
    if "check" in defect.raised_by:
        return f"@check/{name}", f"The mechanical check {name} passes"
    if criterion := record.rubric.criteria.get(name):
        return name, criterion.question
    return f"@row/{name}", next((asked.question for asked in record.rubric.row_questions if asked.id == name), name)


def _first_line(record: Record, place: Place) -> str:
    """A hash of the line on which it starts, which stays when a model quotes a word more or less."""
    text = next((file.text for file in record.document if file.name == place.file), "")
    start, end = text.rfind("\n", 0, place.start) + 1, text.find("\n", place.start)
    return digest(squeezed(text[start : end if end >= 0 else None]))[:16]


def _level(record: Record, *, grave: bool) -> Level:
    if not record.exit_code:
        return "note"
    return "error" if grave and record.outcome == "fail" else "warning"


def _check_notice(record: Record, result: CheckResult) -> Notice:
    blocking = any(check.blocking for check in record.rubric.checks if check.id == result.id)
    first = result.detail.partition("; ")[0]
    file = next((file.name for file in record.document if first.startswith(file.name)), record.artifact.uri)
    line = re.search(r"\bline ([1-9]\d*)", first.removeprefix(file))
    return Notice(
        level=_level(record, grave=blocking),
        rule=f"{record.rubric.id}/@check/{result.id}",
        title=f"The mechanical check {result.id} passes",
        message=f"Check {result.id} {'failed' if result.result == 'fail' else 'could not run'}: {result.detail}",
        file=file,
        lines=(int(line[1]), int(line[1])) if line else None,
    )


def _criterion_notice(record: Record, result: CriterionResult) -> Notice:
    gates = [gate.severity for gate in record.gates if gate.criterion == result.id and gate.result == "fail"]
    quote = next((quote for quote in result.evidence if quote.stance == "against"), None)
    quote = quote or next(iter(result.evidence), None)
    failed = "".join(", trips its veto" if gate == "veto" else f", fails its {gate} gate" for gate in gates)
    lines = [
        f"{result.id}: {score_text(record.rubric, result)}{failed}. {result.rationale}".strip(),
        *([f"No settled score: {result.note}."] if result.note else []),
        *([f"See {place(quote)}."] if quote and not quote.lines else []),
        *(f"Missing: {text}" for text in result.missing),
        *(f"To do: {text}" for text in result.actions),
    ]
    return Notice(
        level=_level(record, grave=bool({*gates} - {"advisory"}) or _merit(record, result) < Fraction(1, 2)),
        rule=f"{record.rubric.id}/{result.id}",
        title=result.question,
        message="\n".join(lines),
        file=quote.file if quote else record.artifact.uri,
        lines=quote.lines if quote else None,
        quote=quote.text[:QUOTE_LENGTH] if quote else "",
    )


def _row_notices(record: Record) -> Iterator[Notice]:
    """A counted criterion's notice stands on one of its rows, so each flagged row gets one of its own."""
    rows = {row.id: row for row in record.findings.rows}
    questions = {question.id: question.question for question in record.rubric.row_questions}
    with_lines = {quote.file for result in record.criteria for quote in result.evidence if quote.lines}
    for found in (found for found in record.rows if found.flagged):
        number = rows[found.row].span[0]
        file = next(file for file in reversed(record.document) if file.first <= number)
        yield Notice(
            level=_level(record, grave=False),
            rule=f"{record.rubric.id}/@row/{found.question}",
            title=questions[found.question],
            message=f"{found.row} is flagged: {questions[found.question]}",
            file=file.name,
            lines=file.lines_of(*file.extent(number)) if file.name in with_lines else None,
            about=found.row,
        )


def as_case(entry: NoticeEntry) -> JUnitCase:
    """For JUnit. Whatever is no pass is red: a skipped test would let a build through."""
    if entry.case or not entry.exit_code:
        return entry.case or JUnitCase(entry.name, entry.group)
    detail = "\n\n".join(
        f"{notice.file}{f':{notice.lines[0]}' if notice.lines else ''}: {notice.message}\n" + indent(notice.quote, "> ")
        for notice in entry.notices
    )
    detail += f"\n{entry.since}" if entry.since else ""
    listed = sum(notice.defect is not None for notice in entry.notices)
    message = f"{entry.status}: {count(listed, 'defect') + '; ' if listed else ''}{entry.reason}"
    result: Literal["failure", "error"] = "error" if entry.exit_code in (2, 3) else "failure"
    return JUnitCase(entry.name, entry.group, result, message, detail, entry.status)
