"""PDFs, written here object by object."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.artifact.readers import pdf
from jurat.common.errors import InputError
from tests.support.pdf import DIAGRAM, FIGURE, SCAN, SENTENCE, build, line


@pytest.fixture(autouse=True)
def here(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def read(data: bytes) -> Artifact:
    Path("a.pdf").write_bytes(data)
    return read_artifact(["a.pdf"])


def pictures(artifact: Artifact) -> list[tuple[int | None, bool]]:
    return [(passage.page, image.may_hold_text) for passage in artifact.passages for image in passage.images]


def test_headings_paragraphs_and_pages() -> None:
    first = line("Plan", 740, 18) + line(y=700) + line(y=688) + line(y=660) + line("1.1 Risks", 630) + line(y=618)
    bookmarks = ("<</First 5 0 R /Last 5 0 R>>", "<</Title (Risks) /Parent 4 0 R /Dest [6 0 R /Fit]>>")
    artifact = read(build(first, line(), catalog="/Outlines 4 0 R", extra=bookmarks))
    assert [(p.page, p.heading, p.is_heading, p.text) for p in artifact.passages] == [
        (1, "Plan", True, "Plan"),
        (1, "Plan", False, f"{SENTENCE}\n{SENTENCE}"),
        (1, "Plan", False, SENTENCE),
        (1, "Plan > 1.1 Risks", True, "1.1 Risks"),
        (1, "Plan > 1.1 Risks", False, SENTENCE),
        (2, "Plan > 1.1 Risks", False, SENTENCE),
    ]
    assert (artifact.sources[0].metadata, artifact.unread, pictures(artifact)) == ({"title": "Plan"}, (), [])


def test_an_exponent_is_not_a_digit() -> None:
    content = "BT /F 10 Tf 72 700 Td (In 2026, 10) Tj /F 7 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( calls) Tj ET"
    assert read(build(content)).sources[0].text == "In 2026, 10^6 calls"


def test_properties() -> None:
    source = read(build(line(), extra=("<</Title (T) /AuthorModel (m)>>",), trailer="/Info 4 0 R")).sources[0]
    assert (source.metadata, source.authors) == ({"title": "T"}, ("m",))


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        pytest.param("", [], id="blank"),
        pytest.param(SCAN, [(2, True)], id="scan"),
        pytest.param(SCAN + line("Page 2", 20), [(2, True)], id="stamped-scan"),
        pytest.param(line("\\0\\1\\0\\2\\0\\3" * 9, font="X") + DIAGRAM, [(2, True)], id="undecodable-font"),
        pytest.param(line() + FIGURE, [(2, False)], id="figure"),
        pytest.param(line() + DIAGRAM, [(2, False)], id="diagram"),
        pytest.param(line() + "72 400 30 90 re f 112 400 30 50 re f 152 400 30 70 re f", [(2, False)], id="bar-chart"),
        pytest.param(line() + "q 12 0 0 12 50 700 cm /Im Do Q", [], id="icon"),
        pytest.param(".9 g 70 690 400 30 re f 0 g " + line() + "70 690 m 470 690 l S " * 9, [], id="rules-and-shading"),
    ],
)
def test_which_pages_are_shown(page: str, expected: list[tuple[int, bool]]) -> None:
    artifact = read(build(line(), page))
    assert (pictures(artifact), artifact.unread) == (expected, ())


def test_a_figure_stands_in_its_place_once() -> None:
    artifact = read(build(line() + FIGURE + line("Figure 1", 480), line() + FIGURE))
    assert artifact.sources[0].text.split("\n\n") == [SENTENCE, "[image]", "Figure 1", SENTENCE]
    assert pictures(artifact) == [(1, False)]


def test_a_diagram_is_shown_again_only_if_it_changed() -> None:
    pages = (DIAGRAM, DIAGRAM, DIAGRAM + "170 516 m 162 520 l 170 524 l f")
    assert pictures(read(build(*(line() + page for page in pages)))) == [(1, False), (3, False)]


def test_fields_annotations_and_attachments() -> None:
    box = "/Rect [72 72 200 90]"
    notes = (
        f"<</Subtype /Widget /FT /Tx /T (Approver) /V (Nobody) {box}>>",
        f"<</Subtype /Text /Contents (Not agreed) {box}>>",
        f"<</Subtype /Ink {box}>>",
    )
    catalog = "/AcroForm <</Fields [4 0 R]>> /Names <</EmbeddedFiles <</Names [(x) <</F (terms.txt)>>]>>>>"
    artifact = read(build(line(), extra=notes, catalog=catalog, on_page="/Annots [4 0 R 5 0 R 6 0 R]"))
    assert artifact.sources[0].text.endswith("[form field] Approver: Nobody\n\n[annotation] Not agreed")
    assert [(item.what, item.text) for item in artifact.unread] == [
        ("an annotation on page 1 (Ink)", False),
        ("the attached file terms.txt", True),
    ]


LOCK = f"/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}>>> /ID [(a) (a)]"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        pytest.param(build(SCAN, ""), "no text", id="image-only"),
        pytest.param(build(line(), trailer=LOCK), "encrypted", id="encrypted"),
        pytest.param(build(line())[:200], "damaged", id="cut-off"),
        pytest.param(b"<html>Not found</html>", "not a PDF", id="misnamed"),
    ],
)
def test_refused(data: bytes, cause: str) -> None:
    with pytest.raises(InputError, match=f"a.pdf: .*{cause}"):
        read(data)


def test_limits(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(pdf, "MAX_IMAGES", 0)
    assert [item.text for item in read(build(line(), SCAN)).unread] == [True]
    monkeypatch.setattr(pdf, "MAX_PAGES", 1)
    with pytest.raises(InputError, match="past the limit"):
        read(build(line(), line()))


def test_damage_is_never_a_traceback() -> None:
    whole, chance = build(line() + "72 500 90 40 re S", line()), random.Random(0)
    for _ in range(40):
        data = bytearray(whole)
        for _ in range(30):
            data[chance.randrange(len(data))] = chance.randrange(256)
        with suppress(InputError):
            read(bytes(data))


def test_threads() -> None:
    expected = read(build(line(), line()))
    with ThreadPoolExecutor(4) as pool:
        assert all(artifact == expected for artifact in pool.map(read_artifact, [["a.pdf"]] * 20))


@pytest.mark.parametrize(("flags", "kind"), [(4, "own"), (2, "hidden"), (32, "hidden")])
def test_a_form_field_that_is_not_shown_is_hidden(flags, kind):
    widget = f"<</Subtype /Widget /FT /Tx /F {flags} /T (Approver) /V (Ada) /Rect [72 72 200 90]>>"
    artifact = read(build(line(), extra=(widget,), catalog="/AcroForm <</Fields [4 0 R]>>", on_page="/Annots [4 0 R]"))
    assert [passage.kind for passage in artifact.passages if "Approver: Ada" in passage.text] == [kind]
