"""A change, from the command line to a record that is validated and reviewed again."""

import json
from pathlib import Path

import pytest

import jurat
from jurat.common.errors import InputError
from jurat.rescoring import rescore
from tests.support.checkouts import branch_from, commit, git, write
from tests.support.replies import defect, found, scored

CODE = "".join(f"line {number}\n" for number in range(1, 31))


@pytest.fixture(autouse=True)
def checkout(project):
    branch_from({"app.py": CODE, "test_app.py": "assert True\n"})
    commit({"app.py": CODE.replace("line 3\n", "three\n"), "test_app.py": None})


@pytest.fixture
def review(options):
    return lambda *paths, **more: jurat.review(paths, **options | {"author": "human"} | more)


def test_the_edited_files_are_sources(review):
    record = review(diff="main")
    assert [file.name for file in record.document] == ["app.py", "test_app.py"]
    assert [(file.name, file.text) for file in record.context] == [("app.py", Path("app.py").read_text())]
    assert record.artifact.id == "work since main"


def test_a_defect_stands_on_the_real_lines_and_never_on_untouched_code(review, models):
    def script(asked):
        if asked.role != "extractor":
            return asked.answer(lambda _: scored(0, asked.find("three"), vote="major") if asked.role == "judge" else [])
        at = {words: asked.find(words)[0][0] for words in ("three", "assert True", "line 4")}
        faults = [defect(number, words, what=f"About {words}") for words, number in at.items()]
        return asked.answer(lambda _: found([], defects=faults))

    models.script = script
    record = review(diff="main", only=["decision"])
    places = {(place.file, place.lines, place.text) for each in record.defects for place in each.places}
    assert places == {("app.py", (3, 3), "three"), ("test_app.py", (1, 1), "assert True")}
    assert jurat.validate(record.saved.json).state == "valid"


def test_its_record_goes_stale_and_is_reviewed_again(review, options):
    write({"new.py": "x\n"})
    saved = review(diff="main", out="reviews").saved.json
    write({"result.json": saved.read_text(), "junit.xml": "<?xml?><testsuite/>"})
    assert jurat.validate(saved).state == "valid"
    git("add", "new.py")
    git("commit", "--message", "The same work")
    assert jurat.validate(saved).state == "valid"
    write({"new.py": "y\n", "more.py": "z\n"})
    assert jurat.validate(saved).details == tuple(f"{n}.py has changed since the review" for n in ("new", "more"))
    assert [each.action for each in rescore([saved], base_url=options["base_url"])] == ["rescored"]
    assert jurat.validate(saved).state == "valid"


def test_a_patchs_record_follows_the_patch(review):
    write({"fix.patch": git("diff", "main")})
    saved = review("fix.patch").saved.json
    git("switch", "--quiet", "main")
    assert jurat.validate(saved).state == jurat.validate(saved, artifact="fix.patch").state == "valid"
    write({"fix.patch": Path("fix.patch").read_text().replace("three", "four")})
    assert jurat.validate(saved).state == "stale"


def test_a_withheld_file_leaves_it_unverified(review):
    commit({"prod.env": "TOKEN=hunter2\n"})
    record = review(diff="main")
    assert record.outcome == "unverified"
    assert "hunter2" not in record.saved.json.read_text()


def test_a_conversation_needs_a_turn_by_the_assistant(review):
    with pytest.raises(InputError, match="no turn by the assistant"):
        review(jurat.Inline(json.dumps([{"role": "user", "content": "All is done."}]), "chat.json"))


def test_a_batch_of_changed_files_names_deletions_and_does_not_pass_on_them_alone(options):
    given = options | {"author": "human", "changed_since": "main"}
    assert "Deleted, and so not reviewed: 'test_app.py'" in " ".join(jurat.estimate_batch("*.py", **given).notes)
    with pytest.raises(InputError, match=r"Deleted, and so not reviewed: 'test_app\.py'"):
        jurat.estimate_batch("test_*.py", **given)
