"""SARIF 2.1.0, for code scanning."""

import io
import json
import re
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import PurePath
from urllib.parse import quote

from jurat.common.base import digest
from jurat.report.notices import Entry, Notice
from jurat.report.words import count, printable

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif(entries: Iterable[Entry]) -> bytes:
    """One run, written a result at a time. It is marked unsuccessful if anything went unreviewed."""
    out, rules, incomplete, comma = io.BytesIO(), dict[str, str](), 0, ""
    out.write(f'{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": [{{"results": ['.encode())
    for entry in entries:
        incomplete += entry.exit_code in (2, 3)
        for notice in entry.notices:
            rules.setdefault(notice.rule, notice.title)
            out.write(f"{comma}\n{json.dumps(_result(entry, notice))}".encode())
            comma = ","
    driver = {
        "name": "Jurat",
        "version": version("jurat"),
        "rules": [{"id": rule, "shortDescription": _message(title)} for rule, title in rules.items()],
    }
    failure = {"level": "error", "message": _message(f"No verdict was reached on {count(incomplete, 'input')}.")}
    invocation = {"executionSuccessful": not incomplete, "toolExecutionNotifications": [failure] if incomplete else []}
    out.write(
        f'\n], "tool": {json.dumps({"driver": driver})}, "invocations": {json.dumps([invocation])}}}]}}\n'.encode()
    )
    return out.getvalue()


def _result(entry: Entry, notice: Notice) -> dict[str, object]:
    first, last = notice.lines or (1, 1)  # GitHub shows no result that lacks a region
    path = PurePath(notice.file)
    uri = path.as_uri() if path.is_absolute() else quote(notice.file, errors="replace")
    location = {"artifactLocation": {"uri": uri}, "region": {"startLine": first, "endLine": last}}
    return {
        "ruleId": notice.rule,
        "level": notice.level,
        "message": _message(notice.message),
        "locations": [{"physicalLocation": location}],
        # Without the judge's words or the line, so that an alert keeps its identity from one run to the next.
        "partialFingerprints": {"jurat/v1": digest([entry.name, notice.rule, notice.about])[:32]},
        "properties": {"artifact": entry.name, "status": entry.status},
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, brackets make links and braces are placeholders."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)))}
