"""Which of people's earlier decisions hold for a new review.

A score against the artifact stands while its words do, and after an edit it holds a pass until the criterion is judged
on changed evidence. A score in its favour, and a sign-off, answer what the judges said, and lapse with it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from jurat.record.build import amend
from jurat.record.model import Record
from jurat.record.revisions.matching import Edit, basis, inputs_of, is_revision, panel_of, same_question
from jurat.record.store.scoring_log import panels_verdict
from jurat.verdict.decisions import decided, signed_off
from jurat.verdict.findings import Decision, Hold
from jurat.verdict.model import Defect

_MORE_THAN_TEXT = (".pdf", ".docx")
"""A picture within such a file can change while its words stay."""


@dataclass(frozen=True)
class DecidedReview:
    """A review that people decided something on, set against the new one."""

    edit: Edit
    own: bool
    """It is in the same history. From any other, only what counts against the artifact is taken."""

    @property
    def record(self) -> Record:
        return self.edit.before.record

    @property
    def only_respaced(self) -> bool:
        """The same panel was asked about the same words, in files that were renamed or whose white space changed."""
        then, now = self.record, self.edit.after.record
        pictures = [{f.blob for f in r.stamp.files if f.name.lower().endswith(_MORE_THAN_TEXT)} for r in (then, now)]
        asked_alike = panel_of(then) == panel_of(now) and pictures[0] == pictures[1]
        return self.own and inputs_of(then) != inputs_of(now) and asked_alike and same_question(then, now)


class _Scored(NamedTuple):
    decision: Decision
    earlier: DecidedReview


def with_decisions(record: Record, found: list[DecidedReview], previous: Record | None) -> Record:
    """`found` is oldest first. A person's latest word on a criterion or a defect is the one that counts."""
    decisions, holds = list[Decision](), list[Hold]()
    for decision, earlier in _latest_scores(found, record):
        if _score_stands(decision, earlier, record):
            decisions.append(decision)
        elif _is_adverse(decision, record) and not _answered(decision, earlier, previous):
            holds.append(Hold(reason=_overruled(decision, earlier.record), score=decision))
    for decision, defect, earlier in _latest_on_defects(found):
        if again := earlier.edit.pairs([defect]).get(defect.id):
            decisions.append(decision.model_copy(update={"defect": again.id, "carried_from": earlier.record.id}))
        elif decision.kind == "confirm" and defect.severity == "major" and (defect.places or earlier.edit.same_words):
            reason = f"{decision.by} confirmed a defect in {earlier.record.id} whose text is unchanged: {defect.what}"
            holds.append(Hold(reason=reason))
    decisions.sort(key=lambda decision: decision.date)
    record = amend(record, decisions=tuple(decisions), holds=(*record.findings.holds, *holds))
    return _as_people_left_it(record, found, holds)


def _latest_scores(found: list[DecidedReview], record: Record) -> Iterator[_Scored]:
    """For each criterion, the one score that bears on the new review."""
    given: dict[str, list[_Scored]] = {}
    for earlier in found:
        if not earlier.own or is_revision(earlier.record, record):
            for decision in _scores_of(earlier.record):
                given.setdefault(decision.criterion or "", []).append(_Scored(decision, earlier))
    for name, scores in given.items():
        scores.sort(key=lambda each: each.decision.date)
        on_these_words = [each for each in scores if same_question(each.earlier.record, record)][-1:]
        on_this_evidence = [each for each in scores if not each.earlier.edit.changed_evidence(name)][-1:]
        closest_first = [*on_these_words, *on_this_evidence] or scores[-1:]
        yield next((each for each in closest_first if _is_adverse(each.decision, record)), closest_first[0])


def _scores_of(record: Record) -> Iterator[Decision]:
    """Whoever signs off a verdict vouches for the scores that it rests on."""
    scored = {d.criterion: d for d in record.findings.decisions if d.criterion and d.score is not None}
    yield from scored.values()
    if signed_off(record.findings, record):
        for result in record.criteria:
            if result.id not in scored and result.score_at_worst is not None:
                vouched = {"criterion": result.id, "score": result.score_at_worst}
                yield record.findings.decisions[-1].model_copy(update=vouched)


def _is_adverse(decision: Decision, record: Record) -> bool:
    """Whether the judges now think better of the criterion, or may be found to, than the person did."""
    criterion = record.rubric.criteria.get(decision.criterion or "")
    if criterion is None or not isinstance(decision.score, Fraction):
        return False
    scale, result = record.rubric.scale_of(criterion), next(r for r in record.criteria if r.id == criterion.id)
    best = result.possible_scores[-1] if result.possible_scores else scale.best
    return decision.score in scale and scale.merit(decision.score) < scale.merit(best)


def _score_stands(decision: Decision, earlier: DecidedReview, record: Record) -> bool:
    """A score against the artifact stands while its words do. One in its favour answers what the judges said."""
    if decision.kind == "sign_off" or not same_question(earlier.record, record):
        return False
    if _is_adverse(decision, record) and _held_it_back(decision, earlier.record):
        return True
    if earlier.own and basis(earlier.record) == basis(record):
        return True
    name = decision.criterion or ""
    return earlier.only_respaced and _panel_result(earlier.record, name) == _panel_result(record, name)


def _held_it_back(decision: Decision, record: Record) -> bool:
    return _is_adverse(decision, record.model_copy(update={"criteria": panels_verdict(record).criteria}))


def _panel_result(record: Record, criterion: str) -> object:
    return next((c.state, c.possible_scores) for c in panels_verdict(record).criteria if c.id == criterion)


def _answered(decision: Decision, earlier: DecidedReview, previous: Record | None) -> bool:
    """Whether the criterion has been judged afresh on changed evidence, now or in a review since."""
    name, record = decision.criterion or "", earlier.edit.after.record
    if not earlier.edit.changed_evidence(name):
        return False
    if not any(answer.reused for answer in record.findings.judgements(name).values()):
        return True
    if previous is None or previous.id == earlier.record.id:
        return False
    held = any(hold.score and hold.score.criterion == name for hold in previous.findings.holds)
    return not held and name not in decided(previous.rubric, previous.findings)


def _overruled(decision: Decision, earlier: Record) -> str:
    name = decision.criterion or ""
    assert isinstance(decision.score, Fraction)
    score = earlier.rubric.scale_of(name).label(decision.score)
    did = f"signed off {score} for {name}" if decision.kind == "sign_off" else f"scored {name} {score}"
    why = f' ("{decision.reason}")' if decision.reason else ""
    return f"{decision.by} {did} in {earlier.id}{why}, and the judges have scored no new evidence for it since"


def _latest_on_defects(found: list[DecidedReview]) -> Iterable[tuple[Decision, Defect, DecidedReview]]:
    """Those whose defect's text is unchanged, oldest first."""
    last: dict[str, tuple[Decision, Defect, DecidedReview]] = {}
    for earlier in found:
        defects = {defect.id: defect for defect in earlier.record.defects}
        for decision in earlier.record.findings.decisions:
            # Only the words that the person read count, however a model has quoted them since.
            defect = None if decision.carried_from else defects.get(decision.defect or "")
            if defect and (earlier.own or decision.kind == "confirm") and earlier.edit.untouched(defect):
                again = earlier.edit.pairs([defect]).get(defect.id, defect)
                last[again.id] = decision, defect, earlier
    return last.values()


def _as_people_left_it(record: Record, found: list[DecidedReview], carried: list[Hold]) -> Record:
    """Where nothing has changed for the people who last decided, their whole list, with any sign-off."""
    same = [earlier for earlier in found if earlier.own and same_question(earlier.record, record)]
    if not same:
        return record
    then, last = same[-1].record, same[-1].record.findings.decisions[-1]
    same_answers = basis(then) == basis(record)
    if not (same_answers or (same[-1].only_respaced and _panels_conclusions(then) == _panels_conclusions(record))):
        return record
    if decided(then.rubric, then.findings) != decided(record.rubric, record.findings):
        return record
    # A precedent may be one of these very decisions, so its hold is news only if it keeps the pass from standing.
    holds = (hold for hold in record.findings.holds if hold in carried or hold.reason in record.human_review.reasons)
    seen = {hold.reason for hold in then.findings.holds}
    if any(hold.reason not in seen for hold in holds):
        return record
    if same_answers and _defect_states(then) == _defect_states(record):
        return amend(record, decisions=tuple(_carried_whole(then)))
    return amend(record, decisions=(*record.findings.decisions, last)) if last.kind == "sign_off" else record


def _carried_whole(record: Record) -> Iterator[Decision]:
    for decision in record.findings.decisions:
        if decision.defect:
            yield decision.model_copy(update={"carried_from": decision.carried_from or record.id})
        elif decision.kind != "dismiss":  # that closed the review while its file was gone
            yield decision


def _defect_states(record: Record) -> object:
    return [(defect.id, defect.state) for defect in record.defects]


def _panels_conclusions(record: Record) -> object:
    """The panel's verdict, without its wording."""
    verdict = panels_verdict(record.model_copy(update={"findings": record.findings.model_copy(update={"holds": ()})}))
    scores = [(result.state, result.possible_scores) for result in verdict.criteria]
    return verdict.status, scores, len(verdict.human_review.reasons), record.findings.risk
