"""Defects put into a finished record, at words that a test chooses."""

from jurat.record.build import amend
from jurat.verdict.findings import Candidate, Place


def place_of(record, words, part="artifact"):
    file = next(file for file in (*record.document, *record.context) if file.part == part and words in file.text)
    start = file.text.index(words)
    number = next(number for number, (_, end) in enumerate(file.passages, file.first) if end > start)
    line, turn = file.text.count("\n", 0, start) + 1, getattr(file.layout.get(number), "turn", None)
    lines = None if turn or file.name.endswith(".docx") else (line, line + words.count("\n"))
    where = {"passage": number, "start": start, "end": start + len(words), "lines": lines, "turn": turn}
    return Place(file=file.name, text=words, part=part, **where)


def defect(record, words=None, *, against=None, part="artifact", votes=("major", "major"), **more):
    """With `against`, those words of that part conflict with it."""
    plain = {"criterion": record.criteria[0].id, "what": f"Wrong: {words}", "fix": "Mend it.", "raised_by": "extractor"}
    return Candidate(
        places=[place_of(record, words)] if words else [],
        conflicts_with=[place_of(record, against, part)] if against else [],
        votes={seat.name: vote for seat, vote in zip(record.findings.seats, votes, strict=False)},
        **plain | more,
    )


def with_defects(record, *candidates):
    return amend(record, candidates=candidates)
