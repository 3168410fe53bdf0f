"""Diagrams that text files link to, and image files beside a document."""

import base64
import io
import os
from pathlib import Path

import pytest
from PIL import Image

from jurat.artifact.model import Artifact
from jurat.artifact.read import read_artifact
from jurat.artifact.readers import images
from jurat.common.errors import InputError
from jurat.common.files import blob_hash

LONG = "A paragraph long enough to be a passage of its own."


def picture(size: tuple[int, int] = (200, 100), mode: str = "RGB", kind: str = "PNG", colour: int = 0) -> bytes:
    Image.new(mode, size, colour).save(data := io.BytesIO(), kind)
    return data.getvalue()


@pytest.fixture(autouse=True)
def here(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "work/docs").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    Path("docs/my flow.png").write_bytes(picture())


def read(text: str, name: str = "docs/a.md") -> Artifact:
    Path(name).write_text(text, encoding="utf-8")
    return read_artifact([name])


def shown(artifact: Artifact) -> list[Image.Image]:
    return [Image.open(io.BytesIO(image.data)) for passage in artifact.passages for image in passage.images]


@pytest.mark.parametrize(
    ("name", "link"),
    [
        ("a.md", "![flow](my%20flow.png?raw=true)"),
        ("a.md", "![flow](</docs/my flow.png>)"),
        ("a.md", "![flow][f]\n\n[f]: ../docs/my%20flow.png"),
        ("a.md", '<p align="center"><IMG width=300 src="my flow.png"></p>'),
        ("a.md", '| a |\n|---|\n| flow <img src="my flow.png"> |'),
        ("a.rst", ".. figure:: my flow.png\n   :width: 300"),
        ("a.html", '<p><img alt="the flow" src="my%20flow.png"></p>'),
    ],
)
def test_a_linked_image_goes_where_it_stands(name: str, link: str) -> None:
    artifact = read(f"{LONG}\n\n{link}\n\n{LONG}", f"docs/{name}")
    (passage,) = (passage for passage in artifact.passages if passage.images)
    assert (passage.kind, passage.images[0].may_hold_text) == ("own", False)
    assert any(mark in passage.text for mark in ("flow.png", "][f]", "[image]"))
    assert artifact.attachments == {"docs/my flow.png": blob_hash(picture())}
    assert artifact.unread == ()


def test_a_data_uri() -> None:
    artifact = read(f'Text <img src="data:image/png;base64,{base64.b64encode(picture()).decode()}">', "a.html")
    assert (artifact.sources[0].text, len(shown(artifact)), artifact.attachments) == ("Text [image]", 1, {})


def test_an_image_in_code_is_not_a_link() -> None:
    assert read("`![a](gone.png)`\n\n```\n![a](gone.png)\n```\n\n<!-- <img src=gone.png> -->").unread == ()


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("gone.png", "no such file"),
        ("a%00.png", "no such file"),
        ("x" * 5000, "no such file"),
        ("http://127.0.0.1:9/a.png", "never fetched"),
        ("//127.0.0.1/a.png", "never fetched"),
        ("../../private.png", "outside"),
        ("a.svg", "not a PNG"),
        ("cut.png", "damaged"),
        ("data:image/png;base64,A", "base64"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_shown_is_listed(link: str, cause: str) -> None:
    Path("../private.png").write_bytes(picture())
    Path("docs/a.svg").write_text("<svg/>")
    Path("docs/cut.png").write_bytes(picture()[:60])
    artifact = read(f"![a]({link})")
    (unread,) = artifact.unread
    assert (unread.file, unread.text, shown(artifact)) == ("docs/a.md", False, [])
    assert cause in unread.what


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_symbolic_link_does_not_lead_outside() -> None:
    Path("../private.png").write_bytes(picture())
    Path("docs/link.png").symlink_to("../../private.png")
    artifact = read("![a](link.png)")
    assert "outside" in artifact.unread[0].what
    assert artifact.attachments == {}


def test_decorations_and_repeats_are_skipped() -> None:
    Path("docs/icon.png").write_bytes(picture((16, 16)))
    artifact = read("![](icon.png) ![](my%20flow.png) ![](my%20flow.png)")
    assert (len(shown(artifact)), artifact.unread) == (1, ())


@pytest.mark.parametrize(
    ("mode", "kind", "colour", "sent_as", "grey"),
    [
        pytest.param("RGBA", "PNG", 0, "PNG", 255, id="clear-becomes-white"),
        pytest.param("I;16", "PNG", 257 * 100, "PNG", 100, id="sixteen-bits"),
        pytest.param("P", "GIF", 0, "PNG", 0, id="gif"),
        pytest.param("CMYK", "JPEG", 0, "JPEG", 255, id="photo"),
    ],
)
def test_images_are_made_fit_to_send(mode: str, kind: str, colour: int, sent_as: str, grey: int) -> None:
    Path("docs/big").write_bytes(picture((3136, 200), mode, kind, colour))
    (image,) = shown(read("![](big)"))
    assert (image.size, image.format, image.getpixel((9, 9))) == ((1568, 100), sent_as, (grey,) * 3)


@pytest.mark.parametrize("limit", ["MAX_PIXELS", "MAX_IMAGES"])
def test_limits(limit: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(images, limit, 0)
    assert "past the limit" in read("![](my%20flow.png)").unread[0].what


def test_an_image_file_beside_a_document() -> None:
    read("![](my%20flow.png)")
    Path("docs/0.jpg").write_bytes(picture(kind="JPEG"))
    artifact = read_artifact(["docs"])
    assert [(p.source.name, len(p.images)) for p in artifact.passages] == [("docs/a.md", 1), ("docs/0.jpg", 1)]


def test_a_damaged_image_file_is_refused_only_if_it_was_named() -> None:
    read("Text")
    Path("docs/cut.png").write_bytes(picture()[:60])
    assert [item.file for item in read_artifact(["docs"]).unread] == ["docs/cut.png"]
    with pytest.raises(InputError, match=r"cut\.png: .*damaged"):
        read_artifact(["docs/a.md", "docs/cut.png"])


def test_a_missing_image_may_have_mattered() -> None:
    assert [unread.unseen_image for unread in read("![a](gone.png)").unread] == [True]
