"""PDFs, written here object by object."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from jurat.artifact import pdf
from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError

SENTENCE = "The service keeps each order for seven years and no longer."
PIXELS = bytes(range(256)).hex() * 16
SCAN = "q 612 0 0 792 0 0 cm /Im Do Q "
FIGURE = "q 200 0 0 100 72 500 cm /Im Do Q "
DIAGRAM = "72 500 90 40 re S 300 500 90 40 re S 162 520 m 300 520 l S 292 516 m 300 520 l 292 524 l f "


def line(text: str = SENTENCE, y: int = 700, size: int = 10, font: str = "F") -> str:
    return f"BT /{font} {size} Tf 72 {y} Td ({text}) Tj ET "


def build(*pages: str, catalog: str = "", on_page: str = "", trailer: str = "", extra: tuple[str, ...] = ()) -> bytes:
    """Objects 4 and on are `extra`, then come each page and its content."""
    first = 4 + len(extra)
    kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
    unmapped = "/Encoding /Identity-H /DescendantFonts [<</Subtype /CIDFontType2 /BaseFont /X>>]"
    fonts = f"/F <</Subtype /Type1 /BaseFont /Helvetica>> /X <</Subtype /Type0 /BaseFont /X {unmapped}>>"
    image = "/Subtype /Image /Width 64 /Height 64 /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /ASCIIHexDecode"
    objects = [
        f"<</Type /Catalog /Pages 2 0 R {catalog}>>",
        f"<</Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792]>>",
        f"<<{image} /Length {len(PIXELS)}>> stream\n{PIXELS}\nendstream",
        *extra,
    ]
    for content in pages:
        resources = f"/Resources <</Font <<{fonts}>> /XObject <</Im 3 0 R>>>>"
        objects.append(f"<</Type /Page /Parent 2 0 R /Contents {len(objects) + 2} 0 R {resources} {on_page}>>")
        objects.append(f"<</Length {len(content)}>> stream\n{content}\nendstream")
    text, table = "%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer <</Size {len(objects) + 1} /Root 1 0 R {trailer}>>\nstartxref\n{len(text)}\n%%EOF"
    return (text + table + end).encode("latin-1")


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
