# ruff: noqa: F811 (a test names the fixtures that are imported)

from pathlib import Path

import pytest

from jurat.artifact.diff.changed_files import changed_files
from jurat.common.errors import InputError
from tests.support.git import (
    checkout,  # noqa: F401
    commit,
    git,
)

ODD = ["docs/-rf.md", "docs/[a]*.md", "docs/naïve 日本.md", 'docs/say "$(hi)".md']


def test_edits_renames_and_odd_names_count_and_deletions_do_not(checkout):
    git("mv", "docs/old.md", "docs/new.md")
    git("rm", "-q", "docs/gone.md", "lone/only.md")
    commit("docs/edited.md", "docs/.hidden.md", ".notes/a.md", "code.py", *ODD)
    Path("docs/draft.md").write_text("Not added yet.")
    assert changed_files("main", ["docs"]) == sorted(["docs/draft.md", "docs/edited.md", "docs/new.md", *ODD])
    assert changed_files("main", ["**/e*.md", ".notes", "lone"]) == [".notes/a.md", "docs/edited.md"]
    assert changed_files("main", ["docs/[a]*.md"]) == ["docs/[a]*.md"]


def test_a_document_has_changed_if_a_picture_that_it_shows_has(checkout):
    shown = {
        "a.md": "![](../art/the%20flow.png)",
        "b.html": '<img src="../art/gone.svg">',
        "c.md": "![](../art/same.png)",
    }
    for name, text in (shown | {"d.py": "# the flow.png"}).items():
        Path("docs", name).write_text(text)
    commit("art/the flow.png", "art/gone.svg", "art/same.png")
    git("rm", "-q", "art/gone.svg")
    commit("art/the flow.png")
    assert changed_files("HEAD~1", ["docs"]) == ["docs/a.md", "docs/b.html"]
    assert changed_files("HEAD~1", ["lone"]) == []


def test_what_main_did_since_is_no_change_of_this_branch(checkout):
    git("checkout", "-q", "main")
    commit("docs/edited.md")
    git("checkout", "-q", "work")
    assert changed_files("main") == []


def test_names_start_from_the_working_folder(checkout, monkeypatch):
    commit("docs/edited.md", "lone/only.md")
    monkeypatch.chdir("docs")
    assert changed_files("main") == ["edited.md"]
    assert changed_files("main", ["../lone"]) == ["../lone/only.md"]
    assert changed_files("main", [Path("../lone").resolve()]) == ["../lone/only.md"]


@pytest.mark.parametrize(
    ("ref", "path", "cause"),
    [("mian", "docs", "fetch-depth"), ("--all", "docs", "not a commit"), ("", ".", "not a"), ("main", "dosc", "dosc")],
)
def test_a_fault_is_never_an_empty_list(checkout, ref, path, cause):
    with pytest.raises(InputError, match=cause):
        changed_files(ref, [path])


def test_a_link_out_of_the_checkout_is_refused(checkout, tmp_path_factory):
    private = tmp_path_factory.mktemp("elsewhere") / "private.md"
    private.write_text("Not for a model.")
    Path("docs/link.md").symlink_to(private)
    with pytest.raises(InputError, match="a link to what is outside"):
        changed_files("main")


def test_outside_a_checkout_or_without_git(checkout, monkeypatch):
    Path(".git").rename("was-git")
    with pytest.raises(InputError, match="only in a git checkout"):
        changed_files("main")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="could not be run"):
        changed_files("main")
