"""What an artifact is called, what kind it is and how risky: as the user gave it, else as its files state it."""

import re
from pathlib import PurePosixPath
from typing import get_args

from jurat.artifact.model import Artifact
from jurat.artifact.risk_and_authors import risk_of
from jurat.common.errors import InputError
from jurat.engine.options import Options
from jurat.record.model import Subject
from jurat.verdict.findings import Risk

_PART_OF_A_DECISION = re.compile(
    r"[\W\d]*(context|decision)(?: and problem(?: statement)?| outcome)?\W*", re.IGNORECASE
)


def describe(artifact: Artifact, options: Options) -> Subject:
    first = artifact.sources[0]
    stated = {key: value for source in reversed(artifact.sources) for key, value in source.metadata.items()}
    stem = PurePosixPath(first.name).stem
    risk = options.get("risk") or risk_of({source.name: source.metadata.get("risk", "") for source in artifact.sources})
    if risk not in get_args(Risk):
        raise InputError(f"risk must be one of {', '.join(get_args(Risk))}")
    return Subject(
        id=options.get("id") or stated.get("id") or stem,
        title=options.get("title") or stated.get("title") or stem,
        type=options.get("type") or stated.get("type") or _evident_type(artifact),
        version=stated.get("version"),
        owner=options.get("owner") or stated.get("owner"),
        risk=risk,
        uri=first.name,
        authors=(),
    )


def _evident_type(artifact: Artifact) -> str | None:
    """Decision records seldom state their type, but their name or their headings give it away."""
    headings = (passage.text for passage in artifact.passages if passage.is_heading)
    parts = {match[1].lower() for heading in headings if (match := _PART_OF_A_DECISION.fullmatch(heading))}
    named = re.search(r"(?<![a-z])(m?adrs?|decisions)(?![a-z])", artifact.sources[0].name.lower())
    return "adr" if named or parts == {"context", "decision"} else None
