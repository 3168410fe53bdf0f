"""Published documents, where a copy of them lies beside the repository."""

from pathlib import Path

import pytest

from jurat.artifact.passages import MAX_PASSAGE
from jurat.artifact.read import read_artifact

SHARED = Path(__file__).parents[3] / "shared"
pytestmark = pytest.mark.skipif(not (SHARED / "documents").is_dir(), reason="the third-party samples are absent")


@pytest.mark.parametrize(
    ("name", "title", "images"),
    [
        ("documents/pep-0405.rst", "Python Virtual Environments", 0),
        ("documents/pep-0703.rst", "Making the Global Interpreter Lock Optional in CPython", 0),
        ("documents/madr-0008-add-status-field.md", "Add Status Field", 3),
        ("earos/examples/example-adr/artifact.yaml", "Use PostgreSQL", 0),
        ("earos/examples/aws-event-driven-order-processing/artifact.yaml", "Event-Driven Order Processing", 0),
        ("earos/standard/EAROS_Standard_v2.docx", "Enterprise Architecture Rubric", 0),
    ],
)
def test_a_real_document(name: str, title: str, images: int) -> None:
    artifact = read_artifact([SHARED / name])
    texts = [passage.text for passage in artifact.passages]
    assert artifact.sources[0].metadata["title"].startswith(title)
    assert "".join("".join(texts).split()) == "".join(artifact.sources[0].text.split())
    assert max(map(len, texts)) <= MAX_PASSAGE
    assert sum(map(len, texts)) / len(texts) > 50
    assert sum(len(passage.images) for passage in artifact.passages) == images
    assert not any(item.text for item in artifact.unread)
