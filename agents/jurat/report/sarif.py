"""SARIF 2.1.0, for code scanning."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from itertools import starmap
from pathlib import PurePath
from urllib.parse import quote

from jurat.common.base import digest
from jurat.common.text import count, printable
from jurat.record.model import this_release
from jurat.report.notices import LEVELS, Notice, NoticeEntry, Related

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
MAX_RESULTS, MAX_RELATED, MAX_DESCRIPTION = 25_000, 100, 500
"""Within GitHub's limits, past which it refuses the file."""


def sarif(entries: Iterable[NoticeEntry]) -> bytes:
    """One run. It always counts as successful, or GitHub would refuse it whole: what went unreviewed is a result."""
    results: dict[str, list[str]] = {level: [] for level in LEVELS}
    rules, seen, incomplete, total = dict[str, str](), Counter[str](), 0, 0
    for entry in entries:
        incomplete += entry.exit_code in (2, 3)
        for notice in entry.notices:
            total += 1
            if len(results[notice.level]) < MAX_RESULTS:
                rules.setdefault(notice.rule, notice.title)
                # Without the judge's words or the line's number, so that an alert keeps its identity between runs.
                identity = digest([entry.name, notice.rule, notice.about])[:16]
                seen[identity] += 1
                result = _result(entry, notice, f"{identity}:{seen[identity]}")
                results[notice.level].append(json.dumps(result))
    kept = [result for level in LEVELS for result in results[level]][:MAX_RESULTS]
    notes = [f"No verdict was reached on {count(incomplete, 'input')}."] if incomplete else []
    notes += [f"{count(total - len(kept), 'finding')} did not fit, and none is worse."] if total > len(kept) else []
    run = {
        "tool": {"driver": {"name": "Jurat", "version": this_release(), "rules": list(starmap(_rule, rules.items()))}},
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [{"level": "warning", "message": _message(note)} for note in notes],
            }
        ],
    }
    listed, rest = ",\n".join(kept), json.dumps(run).removeprefix("{")
    return f'{{"$schema": "{SCHEMA}", "version": "2.1.0", "runs": [{{"results": [\n{listed}\n], {rest}]}}\n'.encode()


def _rule(name: str, title: str) -> dict[str, object]:
    text = _message(title[:MAX_DESCRIPTION] or name)
    return {"id": name, "shortDescription": text, "fullDescription": text, "help": text}


def _result(entry: NoticeEntry, notice: Notice, fingerprint: str) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": notice.rule,
        "level": notice.level,
        "message": _message(notice.message),
        "locations": [_location(notice)],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},  # the only one that GitHub reads
        "properties": {"artifact": entry.name, "status": entry.status}
        | ({"defect": notice.defect} if notice.defect else {}),
    }
    if related := list(enumerate(notice.related[:MAX_RELATED], 1)):
        result["relatedLocations"] = [
            {"id": number, **_location(other), "message": _message(other.message)} for number, other in related
        ]
        links = ", ".join(f"[place {number}]({number})" for number, _ in related)  # GitHub shows only linked ones
        result["message"] = {"text": f"{_message(notice.message)['text']}\nSee {links}."}
    if notice.age:
        result["baselineState"] = "new" if notice.age == "new" else "unchanged"
    return result


def _location(place: Notice | Related) -> dict[str, object]:
    first, last = place.lines or (1, 1)  # GitHub shows no result that lacks a region
    path = PurePath(place.file)
    uri = path.as_uri() if path.is_absolute() else quote(place.file, errors="replace")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": first, "endLine": last}}}


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, brackets make links and braces are placeholders."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)))}
