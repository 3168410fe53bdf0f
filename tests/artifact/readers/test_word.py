"""Word documents, written here part by part."""

import io
from pathlib import Path

import pytest
from PIL import Image

from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.artifact.readers import word_package
from jurat.common.errors import InputError
from tests.support.word import build, para, run


@pytest.fixture(autouse=True)
def here(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def read(data: bytes) -> Artifact:
    Path("a.docx").write_bytes(data)
    return read_artifact(["a.docx"])


def blocks(artifact: Artifact) -> list[str]:
    return artifact.sources[0].text.split("\n\n")


def test_headings_and_numbers_come_from_styles() -> None:
    styles = (
        '<style w:styleId="berschrift1"><name w:val="heading 1"/><pPr><numPr><numId w:val="1"/></numPr></pPr></style>'
        '<style w:styleId="Mine"><basedOn w:val="berschrift1"/></style>'
    )
    numbering = (
        '<abstractNum w:abstractNumId="0"><lvl w:ilvl="0"><lvlText w:val="%1."/></lvl>'
        '<lvl w:ilvl="1"><numFmt w:val="lowerRoman"/><lvlText w:val="%1(%2)"/></lvl></abstractNum>'
        '<num w:numId="1"><abstractNumId w:val="0"/></num>'
    )
    item = para("Item", properties='<numPr><ilvl w:val="1"/><numId w:val="1"/></numPr>')
    heading = para("Part", properties='<pStyle w:val="Mine"/>')
    artifact = read(build(heading + item * 2 + heading + item, styles=styles, numbering=numbering))
    assert blocks(artifact) == ["1. Part", "1(i) Item", "1(ii) Item", "2. Part", "2(i) Item"]
    assert [passage.heading for passage in artifact.passages if passage.is_heading] == ["1. Part", "2. Part"]


def test_text_is_found_wherever_word_keeps_it() -> None:
    box = f"<txbxContent>{para('Boxed')}</txbxContent>"
    inner = f"<tbl><tr><tc>{para('Inner')}</tc></tr></tbl>"
    body = (
        para("Claim", '<r><footnoteReference w:id="2"/><endnoteReference w:id="2"/><commentReference w:id="0"/></r>')
        + f"<tbl><tr><tc>{para('A')}{para('B')}</tc><tc><p/></tc><tc>{inner}</tc></tr></tbl>"
        + f"<sdt><sdtContent>{para('Control')}</sdtContent></sdt>"
        + para("Anchor", f"<r><mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
               "</mc:AlternateContent></r>")
    )  # fmt: skip
    artifact = read(
        build(
            body,
            footnotes=f'<footnote w:id="0" w:type="separator"><p/></footnote><footnote w:id="2">{para("F")}</footnote>',
            endnotes=f'<endnote w:id="2">{para("E")}</endnote><endnote w:id="3">{para("Orphan")}</endnote>',
            comments=f'<comment w:id="0" w:author="Ann">{para("C")}</comment>',
            header=para("Draft"),
            footer=para("Secret"),
        )
    )
    assert blocks(artifact) == [
        *("Claim[footnote 1][endnote 1][comment 1]", "[footnote 1] F", "[endnote 1] E", "[comment 1, by Ann] C"),
        *("| A B | | | Inner | |", "Control", "Anchor", "[text box] Boxed", "[endnote 2] Orphan"),
        *("[page header] Draft", "[page footer] Secret"),
    ]
    assert artifact.unread == ()


def test_changes_and_formatting_that_carry_meaning() -> None:
    more = (
        f"<del><r><delText>old</delText></r></del><ins>{run('new ')}</ins>{run('void', '<strike/>')}{run(' 10')}"
        + run("6", '<vertAlign w:val="superscript"/>')
        + "<r><tab/><instrText>PAGE</instrText></r>"
        + "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
    )
    artifact = read(build(para("The ", more)))
    assert blocks(artifact) == ["The ~~old~~new ~~void~~ 10^6\t(1)/(2)"]
    assert [(item.what, item.text) for item in artifact.unread] == []


def test_images_charts_and_objects() -> None:
    Image.new("RGB", (200, 100)).save(png := io.BytesIO(), "PNG")
    drawings = ('<a:blip r:embed="image"/>', '<a:blip r:embed="emf"/>', '<c:chart r:id="chart"/>')
    body = "".join(f"<p><r><drawing>{drawing}</drawing></r></p>" for drawing in drawings)
    body += para("Costs", '<r><object><o:OLEObject ProgID="Excel.Sheet.12"/></object></r>')
    chart = "<a:p><a:r><a:t>Load</a:t></a:r></a:p><c:pt><c:v>42</c:v></c:pt>"
    artifact = read(build(body, image=png.getvalue(), emf=b"\1\0\0\0", chart=chart))
    assert blocks(artifact) == ["[image]", "[image]", "[chart: Load; 42]", "Costs"]
    assert len(artifact.passages[0].images) == 1
    assert [item.what for item in artifact.unread if item.text] == ["an embedded object Excel.Sheet.12"]
    assert len(artifact.unread) == 3


def test_properties() -> None:
    custom = '<property name="Author Model"><lpwstr>m</lpwstr></property>'
    source = read(build(para("Text"), core_properties="<title>T</title>", custom_properties=custom)).sources[0]
    assert (source.metadata, source.authors) == ({"title": "T"}, ("m",))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        pytest.param(build(para(" ")), "no text", id="blank"),
        pytest.param(b"\xd0\xcf\x11\xe0" + bytes(500), "encrypted", id="encrypted"),
        pytest.param(build(para("Text"))[:-30], "damaged", id="cut-off"),
        pytest.param(build("<p>"), "damaged", id="bad-xml"),
        pytest.param(build("<sdt>" * 5000 + "</sdt>" * 5000), "damaged", id="deep"),
        pytest.param(build(para("Text"), header=b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "DOCTYPE", id="entity"),
    ],
)
def test_refused(data: bytes, cause: str) -> None:
    with pytest.raises(InputError, match=f"a.docx: .*{cause}"):
        read(data)


def test_expansion_is_limited(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(word_package, "MAX_PART", 10_000)
    with pytest.raises(InputError, match="unzips past the limit"):
        read(build(para("a" * 10_000)))


def test_damage_is_never_a_traceback() -> None:
    whole = build(para("Text"))
    for at in range(0, len(whole), 3):
        try:
            assert blocks(read(whole[:at] + b"\xff" + whole[at + 1 :])) == ["Text"]
        except InputError as error:
            assert "a.docx" in str(error)
