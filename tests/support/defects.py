"""Defects put straight into a review's findings, for tests of what is done with them afterwards."""

import pytest

from jurat.record.build import amend
from jurat.record.carrying import continued
from jurat.verdict.findings import Candidate, Place


def place_of(record, words, nth=0):
    """None if the words are in none of the record's files."""
    for file in (*record.document, *record.context):
        if file.text.count(words) > nth:
            start = len(words.join(file.text.split(words)[: nth + 1]))
            line, end = file.text.count("\n", 0, start) + 1, start + len(words)
            passage = file.first + sum(stop <= start for _, stop in file.passages)
            lines = (line, line + words.count("\n"))
            return Place(file=file.name, text=words, lines=lines, part=file.part, passage=passage, start=start, end=end)
    return None


def flaw(words, what="It is wrong.", *, against=None, criterion="options", vote="minor", nth=0):
    """Raised wherever the artifact has these words. With None for them, something is absent."""

    def candidate(record):
        if words and not place_of(record, words, nth):
            return None
        return Candidate(
            criterion=criterion,
            what=what,
            fix="Say what is so.",
            places=(place_of(record, words, nth),) if words else (),
            conflicts_with=(place_of(record, against),) if against else (),
            raised_by="extractor",
            votes={seat.name: vote for seat in record.findings.seats},
        )

    return candidate


@pytest.fixture
def flaws(monkeypatch):
    """A list to fill with `flaw`s, which every later review then raises."""
    listed = []

    def with_flaws(record, folder):
        return continued(amend(record, candidates=tuple(filter(None, (each(record) for each in listed)))), folder)

    monkeypatch.setattr("jurat.engine.review.continued", with_flaws)
    return listed
