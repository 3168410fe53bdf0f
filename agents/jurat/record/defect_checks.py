"""Whether a record's defects are those that its findings and its text give."""

from collections.abc import Iterator, Sequence

from jurat.record.document import DocumentFile
from jurat.record.model import Record
from jurat.verdict.candidates import candidates_of
from jurat.verdict.findings import Place
from jurat.verdict.model import Defect


def defect_faults(record: Record, computed: Sequence[Defect]) -> Iterator[str]:
    stated = {defect.id: defect for defect in record.defects}
    for defect in computed:
        if (found := stated.pop(defect.id, None)) is None:
            yield f"the defect {defect.id} is left out, but its findings give it"
        # The note is wording, which a later release may improve.
        elif differing := [name for name, value in defect if name != "note" and getattr(found, name) != value]:
            yield f"the defect {defect.id} differs from its findings in: {', '.join(differing)}"
    yield from (f"the defect {name} is stated, but its findings give none" for name in stated)
    files = {(file.part, file.name): file for file in (*record.document, *record.context)}
    places = (place for each in candidates_of(record.findings) for place in (*each.places, *each.conflicts_with))
    for place in dict.fromkeys(places):
        if not ((file := files.get((place.part, place.file))) and _is_there(place, file)):
            yield f"a defect's words are not at their place in {place.file}: {place.text[:60]!r}"


def _is_there(place: Place, file: DocumentFile) -> bool:
    if place.start < 0 or file.text[place.start : place.end] != place.text:
        return False
    if not place.lines or any(layout.line for layout in file.layout.values()):
        return True  # the text's own lines are not the file's, as in a diff
    first = file.text.count("\n", 0, place.start) + 1
    return place.lines[0] <= first and first + place.text.rstrip().count("\n") <= place.lines[1]
