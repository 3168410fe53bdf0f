# ruff: noqa: F811 (a test names the fixtures that are imported)
"""A change to what documents are judged by selects them all."""

from pathlib import Path

import pytest

from jurat.runs.batch.run import estimate_batch
from tests.support.git import checkout, commit, git  # noqa: F401

ALL = ["docs/edited.md", "docs/gone.md", "docs/old.md", "docs/same.md"]


@pytest.fixture
def selected(checkout, options):
    Path("base.md").write_text("- [ ] Is dated\n")
    Path("team.yaml").write_text("id: team\nversion: 1.0.0\ninherits: [base.md]\n")
    Path("jurat.toml").write_text('rubric = "rubric.yaml"\n')
    Path("said.csv").write_text("id,output,verdict\n1,Some text,pass\n")
    commit("sources/a.md", "sources/b.md", "specs/deep/a.md", "specs/deep/a.txt")
    given = options | {"rubric": "team.yaml", "context": ["sources", "specs/**/*.md"], "precedents": ["said.csv"]}

    def select():
        return sorted(name for name in estimate_batch("docs", changed_since="HEAD", **given).sent if "docs/" in name)

    return select


@pytest.mark.parametrize("name", ["team.yaml", "base.md", "jurat.toml", "said.csv", "sources/a.md", "specs/deep/a.md"])
def test_an_edit_selects_all(selected, name):
    assert selected() == []
    Path(name).write_text(Path(name).read_text() + "\n")
    assert selected() == ALL


@pytest.mark.parametrize("name", ["jurat.toml", "sources/b.md"])
def test_so_does_a_deletion(selected, name):
    git("rm", "-q", name)
    assert selected() == ALL


def test_what_does_not_apply_selects_nothing(selected):
    for name in ("rubric.yaml", "specs/deep/a.txt"):
        Path(name).write_text(Path(name).read_text() + "\n")
    assert selected() == []
