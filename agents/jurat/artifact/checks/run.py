"""Runs a rubric's mechanical checks. What a check can't look at is unverified, and never a pass."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from jurat.artifact.checks.base import Fault, Matcher
from jurat.artifact.checks.data import check_front_matter, check_schema
from jurat.artifact.checks.links import check_links
from jurat.artifact.checks.tables import check_ids, check_table
from jurat.artifact.checks.text import check_custom, check_headings, check_patterns
from jurat.artifact.model import Artifact
from jurat.artifact.readers.formats import is_image
from jurat.artifact.rows import ArtifactFile, files_of
from jurat.common.errors import InputError
from jurat.rubric.checks import Check
from jurat.verdict.findings import Candidate, CheckResult, Place

MAX_NAMED = 10
MAX_DEFECTS = 50


def run_checks(checks: Iterable[Check], artifact: Artifact) -> tuple[CheckResult, ...]:
    files = [file for file in files_of(artifact) if not is_image(file.source.name)]
    return tuple(_result(check, artifact, files) for check in checks)


def _result(check: Check, artifact: Artifact, files: list[ArtifactFile]) -> CheckResult:
    def applies(name: str) -> bool:
        return fnmatchcase(f"/{name}".casefold(), f"*/{check.files}".casefold())

    faults = [
        Fault(f"text went unread in {u.file}: {u.what}", True) for u in artifact.unread if u.text and applies(u.file)
    ]
    try:
        for fault in _faults(check, [file for file in files if applies(file.source.name)]):
            faults.append(fault)
    except InputError as error:
        faults.append(Fault(str(error), unverified=True))
    if not faults:
        return CheckResult(id=check.id, result="pass")
    faults = sorted(dict.fromkeys(faults), key=lambda fault: not fault.unverified)
    more = [f"and {len(faults) - MAX_NAMED} more"] if len(faults) > MAX_NAMED else []
    detail = "; ".join([*(fault.text for fault in faults[:MAX_NAMED]), *more])
    wrong = [fault for fault in faults if not fault.unverified][:MAX_DEFECTS]
    return CheckResult(
        id=check.id,
        result="unverified" if faults[0].unverified else "fail",
        detail=detail,
        faults=tuple(_candidate(check, fault) for fault in wrong),
    )


def _candidate(check: Check, fault: Fault) -> Candidate:
    places: tuple[Place, ...] = ()
    what = fault.text
    if file := fault.file:
        places = (file.cut(fault.start, fault.end),)
        what = what.removeprefix(f"{file.locate(fault.start)}: ")  # so that it stays the same when lines move
    return Candidate(
        criterion=check.id,
        what=what,
        fix=f"Meet the check {check.id}" + (f": {check.description}" if check.description else "."),
        places=places,
        raised_by="check",
        severity="major" if check.blocking else "minor",
    )


def _faults(check: Check, files: list[ArtifactFile]) -> Iterator[Fault]:
    if not files:
        yield Fault(f"no file matches {check.files!r}")
        return
    matcher = Matcher()
    yield from check_headings(check.headings, files)
    for table in check.tables:
        yield from check_table(table, files)
    for ids in check.ids:
        yield from check_ids(ids, files, matcher)
    for patterns in check.patterns:
        yield from check_patterns(patterns, files, matcher)
    for file in files:
        if check.front_matter:
            yield from check_front_matter(check.front_matter, file.source, matcher)
        if check.json_schema:
            yield from check_schema(check.json_schema, file.source, matcher)
        if check.links:
            yield from check_links(file)
        for name in check.custom:
            yield from check_custom(name, file)
