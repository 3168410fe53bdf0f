"""Which files an artifact is made of, what they are called, and what is refused."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jurat.artifact import document, inputs
from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError
from jurat.common.files import blob_hash
from tests.support.files import write


@pytest.fixture(autouse=True)
def here(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def names(*given: str | Path | Inline) -> list[str]:
    return [source.name for source in read_artifact(given).sources]


def test_a_folder_is_read_in_order_without_hidden_files() -> None:
    for name in ("d/b.md", "d/a/z.txt", "d/c.py", "d/.secret", "d/.git/config", "d/~$lock.docx"):
        write(name)
    artifact = read_artifact(["d"])
    assert [source.name for source in artifact.sources] == ["d/a/z.txt", "d/b.md", "d/c.py"]
    assert [passage.number for passage in artifact.passages] == [1, 2, 3]
    assert {(unread.what, unread.text) for unread in artifact.unread} == {("left out, as it is hidden", False)}


def test_a_folder_lists_what_it_cannot_read() -> None:
    write("d/a.md"), write("d/empty.py", ""), write("d/deck.pptx", b"PK\3\4"), write("d/m.pyc", b"\xa7\r\r\n\0\0\0")
    unread = {item.file: item.text for item in read_artifact(["d"]).unread}
    assert unread == {"d/deck.pptx": True, "d/empty.py": False, "d/m.pyc": False}
    with pytest.raises(InputError, match=r"deck\.pptx"):
        read_artifact(["d", "d/deck.pptx"])


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and pipes")
def test_a_folder_does_not_lead_outside_or_hang() -> None:
    write("d/a.md")
    Path("d/out.md").symlink_to(write("../private.md").resolve())
    Path("d/loop").symlink_to("loop")
    Path("d/self").symlink_to(".")
    os.mkfifo("d/pipe")
    artifact = read_artifact(["d"])
    assert [source.name for source in artifact.sources] == ["d/a.md"]
    assert sorted([item.file for item in artifact.unread]) == ["d/loop", "d/out.md", "d/pipe", "d/self"]


def test_globs_and_repeats() -> None:
    write("d/b.md"), write("d/e/a.md"), write("d/c.txt"), write("[draft].md")
    assert names("d/**/*.md", Path("d/b.md").resolve(), "d/e/../b.md") == ["d/b.md", "d/e/a.md"]
    assert names("[draft].md") == ["[draft].md"]


def test_a_file_outside_the_working_folder_has_its_absolute_name() -> None:
    path = write("../a.md")
    assert names(path) == [path.resolve().as_posix()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_windows_files(encoding: str) -> None:
    data = "---\r\nauthor_model: m\r\n---\r\n# 設計\r\n\r\nCafé\r\n".encode(encoding)
    artifact = read_artifact([write("A.MD", data)])
    (source,) = artifact.sources
    assert (source.blob, source.authors, source.metadata) == (blob_hash(data), ("m",), {"title": "設計"})
    assert (artifact.passages[-1].text, artifact.passages[-1].lines) == ("Café", (6, 6))


def test_text_in_memory() -> None:
    artifact = read_artifact([Inline("{{ x }} {% if %} {rubric} \ud800"), Inline('{"id": 7}', "a.json")])
    assert [passage.text for passage in artifact.passages] == ["{{ x }} {% if %} {rubric} \ufffd", '{"id": 7}']
    assert [source.name for source in artifact.sources] == ["output.md", "a.json"]
    with pytest.raises(InputError, match="two inputs have this name"):
        read_artifact([Inline("a"), Inline("b")])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", "", "empty"),
        ("a.md", " \n\t\u3000\n", "blank"),
        ("a.md", "---\ntitle: T\n---\n\n", "only front matter"),
        ("a.txt", "---\ntitle: T\n---", "only front matter"),
        ("a.html", "<title>T</title><script>go()</script>", "no text"),
        ("a.bin", bytes(range(256)), "binary"),
        ("a.txt", b"text\0with a NUL", "binary"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "Save it as"),
        ("a.png", b"\x89PNG", "only beside a document"),
    ],
)
def test_nothing_to_judge(name: str, content: str | bytes, cause: str) -> None:
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_artifact([write(name, content)])


@pytest.mark.parametrize(
    ("given", "message"),
    [([], "no file was given"), (["*.md"], "no file matches"), (["a.md"], "no such file"), (["."], "no files")],
)
def test_no_match(given: list[str], message: str) -> None:
    with pytest.raises(InputError, match=message):
        read_artifact(given)


def test_limits(monkeypatch: pytest.MonkeyPatch) -> None:
    write("a.md"), write("b.md")
    monkeypatch.setattr(document, "MAX_CHARACTERS", 15)
    with pytest.raises(InputError, match="limit of 15 characters"):
        read_artifact(["."])
    monkeypatch.setattr(inputs, "MAX_FILES", 1)
    with pytest.raises(InputError, match="limit of 1 files"):
        read_artifact(["."])


def test_text_needs_no_heavy_library() -> None:
    code = "import sys, json; from jurat.artifact.read import *; read_artifact([Inline('Hi')]); "
    code += "print(json.dumps(list(sys.modules)))"
    modules = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert not {"PIL", "lxml", "pypdfium2"} & set(modules)
