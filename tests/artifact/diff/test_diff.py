import difflib
import random
from pathlib import Path

import pytest
from PIL import Image

from jurat.artifact.checks.run import run_checks
from jurat.artifact.model import Inline
from jurat.artifact.under_review import read_under_review
from jurat.common.errors import InputError
from jurat.rubric.checks import Check
from tests.support.checkouts import branch_from, commit, git, write

CODE = "".join(f"line {number}\n" for number in range(1, 31))
TEST = "def test_total():\n    assert total([]) == 0\n"
KEY = "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"src/app.py": CODE, "tests/test_app.py": TEST, "run.sh": "echo hi\n", "old_deploy": KEY}
    branch_from({**files, "prod.env": "TOKEN=hunter2\n", ".gitignore": "*.log\n"})


def read(diff="main", *paths):
    return read_under_review(paths, diff)[0]


def own(artifact):
    return [(p.source.name, p.lines, p.text) for p in artifact.passages if p.kind == "own"]


def all_text(artifact):
    whole = artifact.whole_files.sources if artifact.whole_files else ()
    return "".join(source.text for source in (*artifact.sources, *whole))


def unread_text(artifact):
    return [unread.file for unread in artifact.unread if unread.text]


@pytest.mark.usefixtures("checkout")
class TestInACheckout:
    def test_only_what_changed_is_its_own_and_at_its_real_lines(self):
        edited = CODE.replace("line 10\n", "ten\nand more\n").replace("line 25\n", "")
        commit({"src/app.py": edited})
        artifact = read()
        assert own(artifact) == [
            ("src/app.py", (10, 10), "-line 10"),
            ("src/app.py", (10, 11), "+ten\n+and more"),
            ("src/app.py", (26, 26), "-line 25"),
        ]
        assert [(source.name, source.text) for source in artifact.whole_files.sources] == [("src/app.py", edited)]

    def test_a_change_that_only_deletes_a_test(self):
        commit({"tests/test_app.py": None})
        assert own(read()) == [
            ("tests/test_app.py", (1, 1), "File deleted: tests/test_app.py"),
            ("tests/test_app.py", (1, 2), "-def test_total():\n-    assert total([]) == 0"),
        ]

    def test_uncommitted_work_counts_and_the_index_is_left_alone(self):
        Path("run.sh").chmod(0o755)
        write({"src/app.py": None, "lib/my café.py": CODE, "a.png": b"\0", "a.so": b"\0\1", "a.log": "x", "e.py": ""})
        before = git("status", "--porcelain")
        artifact = read()
        assert [text for _, _, text in own(artifact)] == [
            "File added: a.png (binary, so its content is not shown)",
            "File added: a.so (binary, so its content is not shown)",
            "File added: e.py",
            "File renamed: src/app.py -> lib/my café.py",
            "File changed: run.sh (was a plain file, mode 100644; is now an executable file, mode 100755)",
        ]
        assert unread_text(artifact) == ["a.so"]
        assert git("status", "--porcelain") == before

    def test_it_starts_where_the_branch_left_the_ref(self):
        git("switch", "--quiet", "main")
        commit({"theirs.py": "x\n"})
        git("switch", "--quiet", "work")
        commit({"mine.py": "x\n"})
        write({"draft.py": "y\n"})
        assert [source.name for source in read().sources] == ["draft.py", "mine.py"]
        assert [source.name for source in read("main...HEAD").sources] == ["mine.py"]
        assert [source.name for source in read("main", "d*.py").sources] == ["draft.py"]

    @pytest.mark.parametrize(("diff", "cause"), [("main", "Nothing to review"), ("mian", "not a commit"), ("", "none")])
    def test_no_change_is_no_pass(self, diff, cause):
        with pytest.raises(InputError, match=cause):
            read(diff)

    @pytest.mark.parametrize("as_patch", [False, True])
    def test_keys_are_withheld_and_their_change_is_not_passed(self, as_patch):
        commit({"prod.env": "TOKEN=hunter2\nB=1\n", "old_deploy": None, "new_deploy": KEY.replace("RSA", "EC") * 9})
        artifact = read(git("diff", "main") if as_patch else "main")
        assert "hunter2" not in all_text(artifact)
        assert [source.name for source in artifact.sources] == ["new_deploy", "old_deploy", "prod.env"]
        assert unread_text(artifact) == ["new_deploy", "prod.env"]

    def test_so_is_an_edit_far_down_a_key(self):
        commit({"deploy": KEY + CODE})
        write({"deploy": KEY + CODE + "more of the key\n"})
        assert all_text(read("HEAD")) == "File changed: deploy (a key file, so its content is not shown)"

    def test_a_named_key_file_is_sent(self):
        commit({"prod.env": "TOKEN=other\n"})
        assert "+TOKEN=other" in all_text(read("main", ".", "prod.env"))

    def test_a_hidden_file_is_sent_once_git_tracks_it(self):
        write({".ci/job.yml": "run: hunter2\n", "new.py": "x\n"})
        assert ("hunter2" in all_text(read()), unread_text(read())) == (False, [".ci"])
        git("add", ".ci")
        assert ("hunter2" in all_text(read()), unread_text(read())) == (True, [])

    def test_a_link_is_not_followed(self):
        Path("notes.md").symlink_to("prod.env")
        assert all_text(read()).startswith("File added: notes.md (a symbolic link)\n+prod.env\n")

    def test_neither_attributes_nor_settings_hide_a_change(self):
        git("config", "diff.noprefix", "true")
        git("config", "color.ui", "always")
        commit({".gitattributes": "*.py -diff\n", "src/app.py": CODE + "launch()\n"})
        assert ("src/app.py", (31, 31), "+launch()") in own(read())

    @pytest.mark.parametrize("at", ["work", "main"])
    @pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
    def test_a_patch_file_reads_as_its_branch_does(self, at, encode):
        commit({"src/app.py": CODE.replace("line 10", "ten"), "tests/test_app.py": None, "a.png": b"\0"}, "Say ten")
        expected, patch = read(), git("format-patch", "--stdout", "main")
        git("switch", "--quiet", at)
        write({"fix.patch": encode(patch)})
        artifact = read(None, "fix.patch")
        *edits, (name, _, description) = own(artifact)
        assert edits == own(expected)
        assert (name, "Say ten" in description, "literal" in description) == ("fix.patch", True, False)
        assert artifact.whole_files == expected.whole_files


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n a\n", "cut short"),
        ("diff --cc x\n@@@ -1 -1 +1 @@@\n++a\n", "merge"),
        ("Only words.\n", "changes no file"),
    ],
)
def test_a_bad_patch_is_refused(patch, cause):
    with pytest.raises(InputError, match=cause):
        read(patch)


@pytest.mark.parametrize(("word", "is_found"), [("kept", False), ("removed", False), ("added", True)])
def test_a_check_sees_only_what_is_added(word, is_found):
    artifact = read("--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n kept\n-removed\n+added\n")
    checks = [Check(id=rule, patterns=[{rule: [word]}]) for rule in ("required", "forbidden")]
    assert [each.result == "pass" for each in run_checks(checks, artifact)] == [is_found, not is_found]


def test_every_line_is_shown_once_at_its_place():
    chance = random.Random(2)
    words = ["a", "", "-- b", "++ c", "@@ -1 +1 @@", "File deleted: y", "long " * 100]
    for _ in range(150):
        old, new = ([f"{chance.choice(words)}\n" for _ in range(chance.randint(1, 25))] for _ in "ab")
        patch = list(difflib.unified_diff(old, new, "a/x", "b/x", n=chance.choice([0, 3])))
        if not patch:
            continue
        artifact = read(None, Inline("".join(patch), "a.diff"))
        shown = [line.rstrip() for _, _, text in own(artifact) for line in text.split("\n")]
        assert shown == [line.rstrip() for line in patch[2:] if line[0] in "+-"]
        for _, (first, last), text in own(artifact):
            assert 1 <= first <= last <= len(new)
            if text[0] == "+":
                assert [line[1:].rstrip() for line in text.split("\n")] == [x.rstrip() for x in new[first - 1 : last]]


@pytest.mark.parametrize("diff", ["main", "main...work", "fix.patch"])
def test_a_large_picture_needs_a_person(checkout, diff):
    Image.new("RGB", (400, 300)).save("flow.png")
    Image.new("RGB", (32, 32)).save("icon.png")
    drawing = '<svg width="900" height="900"><path d="M0 0"/></svg>\n'
    commit({"in-lfs.jpg": "oid sha256:00\nsize 90000\n", "plan.svg": drawing, "a.woff": b"\0"})
    if diff == "fix.patch":
        write({diff: git("diff", "main")})
    unseen = {unread.file for unread in read(diff).unread if unread.unseen_image}
    assert unseen == {"flow.png", "in-lfs.jpg", "plan.svg", *["icon.png"] * (diff == "fix.patch")}


def test_no_patch_of_a_series_goes_unread():
    unified = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"
    with_context = "*** a/y\n--- b/y\n***************\n*** 1 ****\n! safe\n--- 1 ----\n! unsafe\n"
    artifact = read(None, Inline(unified, "1.patch"), Inline(with_context, "2.patch"))
    assert [name for name, _, text in own(artifact) if "! unsafe" in text] == ["2.patch"]
