"""The shape of a reply: the one small schema that is sent for every rubric, and the validation of what comes back.

A reply holds lists of entries with an id, and code checks that each criterion has exactly one. What decides a score
has no default: an empty reply must never read as a score or as agreement.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from jurat.common.base import Json, Number, plain
from jurat.common.files import problems
from jurat.providers.answers import InvalidReply
from jurat.providers.base import closed
from jurat.rubric.model import Criterion
from jurat.rubric.scale import Scale
from jurat.verdict.findings import (
    NA,
    ChallengeType,
    Confidence,
    DefectSeverity,
    EvidenceClass,
    Failure,
    Role,
    Sufficiency,
    Vote,
)

T = TypeVar("T")


def _number(value: object) -> object:
    """Models without an enforced schema often send a number as a string."""
    if isinstance(value, str):
        if value.strip().upper() in (NA, "NA"):
            return NA
        with suppress(ValueError):
            return float(value)
    return value


def _ranges(value: object) -> object:
    """A bare number, or a list of numbers and [first, last] pairs, says the same as the text that was asked for."""
    if type(value) is int:
        return str(value)
    if isinstance(value, list):
        return ", ".join("-".join(map(str, item)) if isinstance(item, list) else str(item) for item in value)
    return value


_AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Optional = BeforeValidator(lambda value: "" if value is None else value)
Ranges = Annotated[str, BeforeValidator(_ranges)]
Sentence = Annotated[str, Field(pattern=r"\S")]


class _Form(BaseModel):
    model_config = ConfigDict(defer_build=True, str_strip_whitespace=True, coerce_numbers_to_str=True)


class EvidenceForm(_Form):
    supports: Ranges = Field(alias="for")
    against: Ranges
    evidence_class: Annotated[EvidenceClass, _AnyCase] = Field(alias="class")
    sufficiency: Annotated[Sufficiency, _AnyCase]


class DefectForm(_Form):
    at: Annotated[Ranges, _Optional]
    words: Annotated[str, _Optional] = ""
    vs: Annotated[Ranges, _Optional] = ""
    vs_words: Annotated[str, _Optional] = ""
    what: Sentence
    fix: str
    severity: Annotated[DefectSeverity, _AnyCase]


class VoteForm(_Form):
    id: int
    vote: Annotated[Vote, _AnyCase]


class ScoreForm(_Form):
    cite: Ranges
    why: str
    score: Annotated[Number | Literal["N/A"], BeforeValidator(_number)]
    confidence: Annotated[Confidence, _AnyCase]
    next: Annotated[str, _Optional] = ""


class ChallengeForm(_Form):
    type: Annotated[ChallengeType, _AnyCase]
    cite: Ranges
    missing: Annotated[str, _Optional] = ""
    why: str
    score: Annotated[Number, BeforeValidator(_number)]
    confidence: Annotated[Confidence, _AnyCase]


class ObjectionForm(_Form):
    id: int
    why: Sentence


_TEXT, _INTEGER, _NUMBER = {"type": "string"}, {"type": "integer"}, {"type": "number"}


def one_of(words: Sequence[str]) -> Json:
    return {"type": "string", "enum": list(words)}


_CONFIDENCE = one_of(get_args(Confidence))
ENTRIES: dict[str, Json] = {  # in the order in which a model writes them
    "evidence": closed(
        dict.fromkeys(("id", "for", "against"), _TEXT)
        | {"class": one_of(get_args(EvidenceClass)), "sufficiency": one_of(get_args(Sufficiency))}
    ),
    "votes": closed({"id": _INTEGER, "vote": one_of(get_args(Vote))}),
    "defects": closed(
        dict.fromkeys(("criterion", "at", "words", "vs", "vs_words", "what", "fix"), _TEXT)
        | {"severity": one_of(get_args(DefectSeverity))}
    ),
    "scores": closed(
        dict.fromkeys(("id", "cite", "why"), _TEXT)
        | {"score": {"anyOf": [_NUMBER, one_of([NA])]}, "confidence": _CONFIDENCE, "next": _TEXT}
    ),
    "objections": closed({"id": _INTEGER, "why": _TEXT}),
    "challenges": closed(
        {"id": _TEXT, "type": one_of(get_args(ChallengeType))}
        | dict.fromkeys(("cite", "missing", "why"), _TEXT)
        | {"score": _NUMBER, "confidence": _CONFIDENCE}
    ),
    "agree": _TEXT,
}
_LISTS: dict[Role, tuple[str, ...]] = {
    "extractor": ("evidence", "defects", "agree"),
    "judge": ("votes", "defects", "scores", "agree"),
    "challenger": ("defects", "objections", "challenges", "agree"),
}


@cache
def schema(roles: tuple[Role, ...] = ("extractor", "judge", "challenger"), *, quick: bool = False) -> Json:
    """A model with several roles is sent one schema for all of them, since a change of schema empties its cache."""
    wanted = {"defects", "scores"} if quick else {name for role in roles for name in _LISTS[role]}
    return closed({name: {"type": "array", "items": entry} for name, entry in ENTRIES.items() if name in wanted})


def listed(reply: Json, name: str, *, required: bool = True) -> list[Any]:
    entries = reply.get(name)
    if entries is None and not required:
        return []
    if not isinstance(entries, list):
        raise InvalidReply(f'the reply has no "{name}" list')
    return entries


def by_criterion(
    reply: Json, name: str, known: Collection[str], key: str = "id", *, required: bool = True
) -> dict[str, list[Any]]:
    """The entries of one list, under the ids that they name."""
    spellings = {criterion.casefold(): criterion for criterion in known}
    found: dict[str, list[Any]] = {}
    for entry in listed(reply, name, required=required):
        named = entry if name == "agree" else entry.get(key) if isinstance(entry, dict) else None
        if not isinstance(named, str | int | float):
            raise InvalidReply(f'an entry under "{name}" has no "{key}"')
        criterion = str(named) if str(named) in known else spellings.get(str(named).strip().casefold())
        if criterion is None:
            raise InvalidReply(f"the reply names an unknown criterion, {str(named)[:60]!r}")
        found.setdefault(criterion, []).append(entry)
    return found


def the_entry(entries: Mapping[str, Sequence[Any]], criterion: Criterion) -> Any:
    if criterion.id not in entries:
        raise ValueError("the reply leaves it out")
    first, *others = entries[criterion.id]
    if others:
        raise ValueError("the reply gives it more than once")
    return first


def read_each(criteria: Sequence[Criterion], read: Callable[[Criterion], T]) -> dict[str, T]:
    """If only some criteria's entries are invalid, the error's `salvage` has the others."""
    valid, invalid = {}, {}
    for criterion in criteria:
        try:
            valid[criterion.id] = read(criterion)
        except ValueError as error:
            invalid[criterion.id] = explain(error)
    if invalid:
        examples = {problem: name for name, problem in reversed(invalid.items())}
        failure = InvalidReply("; ".join(f"{name}: {problem}" for problem, name in list(examples.items())[:4]))
        failure.salvage = valid | {name: Failure(error=problem) for name, problem in invalid.items()}
        raise failure
    return valid


Numbered = TypeVar("Numbered", VoteForm, ObjectionForm)


def by_number(reply: Json, name: str, form: type[Numbered], count: int) -> dict[int, Numbered]:
    """Entries about the defects that the request numbered from 1."""
    found: dict[int, Numbered] = {}
    for entry in listed(reply, name, required=False):
        try:
            read = form.model_validate(entry)
        except ValidationError as error:
            raise InvalidReply(f'under "{name}", {explain(error)}') from None
        if not 1 <= read.id <= count or read.id in found:
            raise InvalidReply(f'"{name}" names {read.id}, which it names twice or which was not listed')
        found[read.id] = read
    return found


def explain(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    if first["type"] == "missing":
        return problems(error)[0]
    return f"{repr(first['input'])[:40]} is invalid or out of range for {problems(error)[0]}"


def on_scale(score: Fraction, scale: Scale) -> Fraction:
    if score not in scale:
        raise ValueError(f"the score {plain(score)} is off the scale {scale}")
    return score
