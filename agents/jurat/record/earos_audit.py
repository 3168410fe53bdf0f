"""Auditing an EAROS evaluation made elsewhere: its criteria, arithmetic, status and quotations."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import PurePosixPath

import yaml

from jurat.artifact.model import Artifact, Source
from jurat.common.base import plain, plain_or_none
from jurat.common.text import one_line, squeezed
from jurat.record.earos import STATUSES, Evaluation, earos_status, recompute
from jurat.rubric.compose import select
from jurat.rubric.model import Rubric
from jurat.verdict.model import Verdict

_TYPOGRAPHY = str.maketrans(dict.fromkeys('"\u2018\u2019\u201c\u201d\u00ab\u00bb', "'"))
_ELLIPSIS = re.compile(r"\[\.\.\.\]|\.\.\.")


@dataclass(frozen=True)
class Quotation:
    criterion: str
    text: str


@dataclass(frozen=True)
class Audit:
    faults: tuple[str, ...]
    notes: tuple[str, ...]
    stated_status: str
    status: str
    stated_overall: float
    overall: float | None
    missing: tuple[str, ...]
    unknown: tuple[str, ...]
    quotations: int
    misquotations: tuple[Quotation, ...]


def audit(evaluation: Evaluation, rubric: Rubric, artifact: Artifact | None) -> Audit:
    rubric = select(rubric, evaluation.jurat.only, evaluation.jurat.skip)
    verdict = recompute(rubric, evaluation)
    given = Counter(result.criterion_id for result in evaluation.criterion_results)
    missing = tuple(name for name in rubric.criteria if name not in given and name not in evaluation.jurat.unscored)
    unknown = tuple(name for name in given if name not in rubric.criteria)
    quotations = [
        Quotation(result.criterion_id, one_line(text))
        for result in evaluation.criterion_results
        for text in result.quotations
    ]
    words = ArtifactWords(artifact) if artifact else None
    invented = tuple(quotation for quotation in quotations if words and not words.contain(quotation.text))
    faults = [
        *([f"criteria of the rubric that it does not score: {', '.join(missing)}"] if missing else []),
        *([f"criteria that the rubric does not have: {', '.join(unknown)}"] if unknown else []),
        *(f"{name} is scored {times} times" for name, times in given.items() if times > 1),
        *(
            f"{result.id} has no valid score: {result.note.partition(': ')[2]}"
            for result in verdict.criteria
            if result.state == "error" and result.id in given
        ),
        *_arithmetic(evaluation, rubric, verdict),
        *_status(evaluation, verdict),
        *_gates(evaluation, verdict),
    ]
    if quotations and not artifact:
        faults.append(f"its quotations ({len(quotations)}) can't be checked: give the artifact with --artifact")
    if invented:
        faults.append(f"{len(invented)} of its {len(quotations)} quotations are not wholly the artifact's words")
        faults += (f"{quotation.criterion}, not in the artifact: {quotation.text}" for quotation in invented)
    return Audit(
        faults=tuple(faults),
        notes=tuple(_notes(evaluation, rubric, verdict)),
        stated_status=evaluation.overall_status,
        status=earos_status(verdict),
        stated_overall=plain(evaluation.overall_score),
        overall=plain_or_none(verdict.overall),
        missing=missing,
        unknown=unknown,
        quotations=len(quotations),
        misquotations=invented,
    )


def _agrees(stated: Fraction, exact: Fraction) -> bool:
    """Whether `stated` is `exact`, rounded or cut at its own last place, which is the first decimal at the least."""
    decimals = next((places for places in range(1, 6) if (stated * 10**places).denominator == 1), 6)
    unit = Fraction(1, 10**decimals)
    return abs(stated - exact) <= unit / 2 or stated == int(exact / unit) * unit


def _figure(exact: Fraction, stated: Fraction) -> str:
    """Two decimals, or as many as it takes to differ from what was stated."""
    roundings = (round(float(exact), places) for places in range(2, 7))
    return f"{next((rounded for rounded in roundings if rounded != plain(stated)), 0):.12g}"


def _arithmetic(evaluation: Evaluation, rubric: Rubric, verdict: Verdict) -> Iterator[str]:
    stated = evaluation.overall_score
    if verdict.overall is None:
        if stated:
            yield f"overall_score is stated as {plain(stated)}, but no criterion has a score"
    elif not _agrees(stated, verdict.overall):
        yield f"overall_score is stated as {plain(stated)}, but its scores give {_figure(verdict.overall, stated)}"
    computed = {d.id: (result.score, d.weight) for d, result in zip(rubric.dimensions, verdict.dimensions, strict=True)}
    for dimension in evaluation.dimension_results:
        name = dimension.dimension_id
        if name not in computed:
            yield f"the rubric has no dimension {name}"
            continue
        score, weight = computed[name]
        # Evaluations differ on whether `weighted_score` has been multiplied by the dimension's weight.
        for figure, factor in ((dimension.score, Fraction(1)), (dimension.weighted_score, weight)):
            if figure is None or score is None:
                continue
            if not (_agrees(figure, score) or _agrees(figure, score * factor)):
                yield f"dimension {name} is stated as {plain(figure)}, but its scores give {_figure(score, figure)}"
                break


def _status(evaluation: Evaluation, verdict: Verdict) -> Iterator[str]:
    stated, computed = evaluation.overall_status, earos_status(verdict)
    if stated not in STATUSES:
        yield f"overall_status is {stated}, which is none of {', '.join(STATUSES)}; its scores give {computed}"
    elif held_back := evaluation.jurat.held_back:
        # What the scores can't show may make a status worse, and may fail a review that they leave unverified.
        ceiling = "conditional_pass" if verdict.outcome == "unverified" else computed
        if STATUSES.index(stated) >= STATUSES.index(ceiling) and not {stated, computed} <= set(STATUSES[:3]):
            yield f"overall_status is stated as {stated}, although it was held back: {held_back[0]}"
    elif stated != computed:
        gap = verdict.outcome == "unverified"
        why = "not every criterion has a valid score" if gap else "; ".join(verdict.reasons[:3])
        yield f"overall_status is stated as {stated}, but its scores give {computed}: {why}"


def _gates(evaluation: Evaluation, verdict: Verdict) -> Iterator[str]:
    if evaluation.gate_failures is None:
        return
    listed = [f if isinstance(f, str) else f.criterion_id for f in evaluation.gate_failures]
    failed = {gate.criterion for gate in verdict.gates if gate.result == "fail"}
    for gate in verdict.gates:
        if gate.result == "fail" and gate.severity != "advisory" and gate.criterion not in listed:
            yield f"{gate.criterion} fails its {gate.severity} gate, which gate_failures leaves out"
    for result in verdict.criteria:
        if result.id in listed and result.id not in failed and result.state in ("scored", "na"):
            yield f"gate_failures lists {result.id}, which fails no gate"


def _notes(evaluation: Evaluation, rubric: Rubric, verdict: Verdict) -> Iterator[str]:
    extension = evaluation.jurat
    overall = "none" if verdict.overall is None else f"{round(float(verdict.overall), 2):g}"
    yield f"recomputed with {rubric.id}@{rubric.version}: {earos_status(verdict)}, overall {overall}"
    if evaluation.rubric_id and rubric.id not in (evaluation.rubric_id, *evaluation.profiles_applied):
        yield f"note: it names another rubric, {evaluation.rubric_id}"
    if lacking := [name for name in evaluation.overlays_applied if name not in rubric.overlay_ids]:
        yield f"note: it names overlays that were not given with --overlay: {', '.join(lacking)}"
    if extension.only or extension.skip:
        yield f"note: it covers only part of the rubric: {', '.join(rubric.criteria)}"
    if extension.unscored:
        yield f"note: it says that it has no score for {', '.join(extension.unscored)}"
    if extension.held_back:
        yield f"note: its status is {evaluation.overall_status} because {'; '.join(extension.held_back[:3])}"
    if bare := [result.criterion_id for result in evaluation.criterion_results if not any(result.quotations)]:
        yield f"note: it quotes nothing for {', '.join(bare)}"


class ArtifactWords:
    """An artifact's words. White space, folding and the shape of quotation marks make no difference."""

    def __init__(self, artifact: Artifact) -> None:
        self._texts = [_bare(text) for source in artifact.sources for text in (source.text, _values(source))]

    def contain(self, quotation: str) -> bool:
        """Marks around the whole and a closing full stop are not part of it, and an ellipsis leaves words out."""
        text = _bare(quotation)
        if any(text in whole for whole in self._texts):
            return True
        if text[0] == text[-1] == "'":
            text = text[1:-1]
        *pieces, last = _ELLIPSIS.split(text)
        pieces = [piece for piece in (*pieces, last.removesuffix(".")) if piece]
        return bool(pieces) and any(_in_order(pieces, whole) for whole in self._texts)


def _bare(text: str) -> str:
    return squeezed(unicodedata.normalize("NFC", text).replace("\u2026", "...").translate(_TYPOGRAPHY))


def _values(source: Source) -> str:
    """A YAML or JSON file's strings, with their escapes and doubled quotation marks undone."""
    values: list[str] = []
    if PurePosixPath(source.name).suffix.lower() in (".yaml", ".yml", ".json"):
        with suppress(yaml.YAMLError):
            events = yaml.parse(source.text, yaml.CSafeLoader)
            values += (event.value for event in events if isinstance(event, yaml.ScalarEvent))
    return "\0".join(values)


def _in_order(pieces: list[str], text: str) -> bool:
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True
