"""The shape of each pass's reply: the schema that is sent, and the validation of what comes back.

A reply is an object keyed by criterion id, so a server that enforces the schema can't skip, repeat or invent one.
Nothing has a default: an empty reply must never read as a score or as agreement.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, StrictInt, ValidationError

from jurat.common.base import Json, Number, plain
from jurat.common.files import problems
from jurat.providers.answers import InvalidReply
from jurat.providers.base import closed
from jurat.rubric.model import Criterion, Rubric
from jurat.rubric.scale import Scale
from jurat.verdict.findings import ChallengeType, Confidence, EvidenceClass, Failure, Span, Sufficiency, spans

T = TypeVar("T")
Section = Literal["evidence", "scores", "challenges", "changes"]
Layout = Mapping[Section, Sequence[Criterion]]
"""The sections that a reply may have, and the criteria in each."""

# Unless the pair is bounded, a small model writes out every number of a range.
Ranges = list[Annotated[list[StrictInt], Field(max_length=2)]]
_AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class _Form(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Found(_Form):
    supports: Ranges = Field(alias="for")
    against: Ranges
    evidence_class: Annotated[EvidenceClass, _AnyCase] = Field(alias="class")
    gaps: list[str]
    sufficiency: Annotated[Sufficiency, _AnyCase]


class Scored(_Form):
    cite: Ranges
    rationale: str
    applies: StrictBool
    score: Number
    confidence: Annotated[Confidence, _AnyCase]
    missing: list[str]
    actions: list[str]


class Dispute(_Form):
    type: Annotated[ChallengeType, _AnyCase]
    cite: Ranges
    missing: list[str]
    argument: str
    score: Number
    confidence: Annotated[Confidence, _AnyCase]


_FORMS: dict[Section, type[_Form]] = {"evidence": Found, "scores": Scored, "challenges": Dispute, "changes": Found}


def every_pass(criteria: Sequence[Criterion], scored: Sequence[Criterion] | None = None) -> Layout:
    """After an edit, only some of the criteria are `scored` again."""
    return {"evidence": criteria, "scores": scored or criteria, "challenges": criteria}


def schema(rubric: Rubric, sections: Layout) -> Json:
    """With several sections each may be null, so that all the passes send one schema and share one cached prefix."""
    definitions: dict[tuple[Section, Scale | None, bool], str] = {}
    root: Json = {}
    for section, criteria in sections.items():
        entries = {}
        for criterion in criteria:
            scale = None if _FORMS[section] is Found else rubric.scale_of(criterion)
            kind = (section, scale, section == "scores" and rubric.offers_na(criterion))
            entries[criterion.id] = {"$ref": f"#/$defs/{definitions.setdefault(kind, f'd{len(definitions)}')}"}
        root[section] = {"anyOf": [closed(entries), {"type": "null"}]} if len(sections) > 1 else closed(entries)
    return closed(root) | {"$defs": {name: _entry(*kind) for kind, name in definitions.items()}}


@cache
def _entry(section: Section, scale: Scale | None, offers_na: bool) -> Json:
    fields = {
        name: {key: value for key, value in described.items() if key != "title"}
        for name, described in _FORMS[section].model_json_schema()["properties"].items()
        if name != "applies" or offers_na
    }
    if scale and not scale.continuous:
        whole = all(level.denominator == 1 for level in scale.levels)
        fields["score"] = {"type": "integer" if whole else "number", "enum": [plain(level) for level in scale.levels]}
    return {"type": "array", "items": closed(fields)} if section in ("challenges", "changes") else closed(fields)


def read_entries(
    reply: Json, section: Section, criteria: Sequence[Criterion], read: Callable[[Criterion, Any], T]
) -> dict[str, T]:
    """Each criterion's entry, through `read`. If only some are invalid, the error's `salvage` has the others."""
    entries = reply.get(section)
    if not isinstance(entries, dict):
        raise InvalidReply(f'the reply has no "{section}" object')
    if unknown := entries.keys() - {criterion.id for criterion in criteria}:
        raise InvalidReply(f"the reply names an unknown criterion, {min(unknown)[:60]!r}")
    valid, invalid = {}, {}
    for criterion in criteria:
        try:
            if criterion.id not in entries:
                raise ValueError("the reply leaves it out")
            valid[criterion.id] = read(criterion, entries[criterion.id])
        except ValidationError as error:
            invalid[criterion.id] = _explain(error)
        except ValueError as error:
            invalid[criterion.id] = str(error)
    if invalid:
        examples = {problem: name for name, problem in reversed(invalid.items())}
        failure = InvalidReply("; ".join(f"{name}: {problem}" for problem, name in list(examples.items())[:4]))
        failure.salvage = valid | {name: Failure(error=problem) for name, problem in invalid.items()}
        raise failure
    return valid


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "missing":
        return problems(error)[0]
    return f"{repr(first['input'])[:40]} is invalid or out of range for {problems(error)[0]}"


def cited(ranges: Ranges, shown: Collection[int]) -> tuple[Span, ...]:
    """The shown passages in these ranges, in the model's order. One that doesn't exist makes the reply invalid."""
    found: list[Span] = []
    for ends in ranges:
        if not ends or ends[0] > ends[-1]:
            raise ValueError(f"{ends} is not a range [first, last]")
        for number in ends:
            if number not in shown:
                raise ValueError(f"it cites passage {number}, which does not exist in what was shown (out of range)")
        found += spans(number for number in range(ends[0], ends[-1] + 1) if number in shown)
    return tuple(dict.fromkeys(found))


def on_scale(score: Fraction, scale: Scale) -> Fraction:
    if score not in scale:
        raise ValueError(f"the score {plain(score)} is off the scale {scale}")
    return score


def phrases(items: Sequence[str]) -> tuple[str, ...]:
    return tuple(item.strip() for item in items if item.strip())
