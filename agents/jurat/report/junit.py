"""JUnit XML: cases in, one `<testsuite>` out. That root is what both Ant's schema and Jenkins's accept."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from jurat.common.text import printable

_NOT_XML = re.compile(r"[\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class JUnitCase:
    name: str
    group: str
    """What viewers show as the class."""
    result: Literal["passed", "failure", "error", "skipped"] = "passed"
    """A failure is a verdict against the thing tested. An error is no verdict at all."""
    message: str = ""
    detail: str = ""
    kind: str = ""
    """A word for the sort of failure or error."""
    seconds: float = 0.0


def junit(name: str, cases: Iterable[JUnitCase]) -> bytes:
    listed = list(cases)
    totals = {"failures": "failure", "errors": "error", "skipped": "skipped"}
    suite = Element(
        "testsuite",
        name=_safe(name),
        tests=str(len(listed)),
        attrib={total: str(sum(case.result == result for case in listed)) for total, result in totals.items()},
        time=f"{sum(case.seconds for case in listed):.3f}",
        timestamp=f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}",
        hostname="localhost",
    )
    SubElement(suite, "properties")
    for case in listed:
        test = SubElement(
            suite, "testcase", name=_safe(case.name), classname=_safe(case.group), time=f"{case.seconds:.3f}"
        )
        if case.result != "passed":
            kind = {} if case.result == "skipped" else {"type": _safe(case.kind or case.result)}
            SubElement(test, case.result, kind, message=_safe(case.message)).text = _safe(case.detail)
    SubElement(suite, "system-out")
    SubElement(suite, "system-err")
    indent(suite)
    return bytes(tostring(suite, encoding="utf-8", xml_declaration=True)) + b"\n"


def _safe(text: str) -> str:
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", printable(text))
