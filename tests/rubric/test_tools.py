"""`jurat rubric`: list, show, new, lint and approve, and a family that is one YAML file."""

import json
import re
from pathlib import Path

import pytest
from pydantic import BaseModel

import jurat
from jurat import InputError, load_rubric
from jurat.common.files import parse_yaml
from jurat.rubric import model
from jurat.rubric.authoring import show_rubric
from jurat.rubric.drafts import approve_rubric, write_draft
from jurat.rubric.lint import lint_rubric
from jurat.rubric.load import check_rubric
from jurat.rubric.locate import built_ins
from tests.support.replies import scored
from tests.support.samples import REPO, RUBRIC

DOCS = (REPO / "docs/rubrics.md").read_text(encoding="utf-8")


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def edit(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    return write(name, text.replace(old, new))


def test_list_names_every_built_in(cli):
    assert [row["name"] for row in json.loads(cli("rubric", "list", "--json").stdout)] == list(built_ins())


@pytest.mark.parametrize("name", built_ins())
def test_a_built_in_is_lint_free_and_shown_as_it_loads(project, name):
    assert lint_rubric(name) == []
    assert check_rubric(write("shown.yaml", show_rubric(name))) == check_rubric(name).model_copy(
        update={"inherits": ()}
    )


def test_earos_files_are_lint_free(shared):
    files = [path for folder in ("core", "profiles", "overlays") for path in (shared / "earos" / folder).glob("*.yaml")]
    assert files and not [problem for path in files for problem in lint_rubric(path)]


def test_show_merges_overlays(cli):
    shown = load_rubric(write("shown.yaml", cli("rubric", "show", "adr", "--overlay", "security").stdout))
    assert shown.criteria == load_rubric("adr", ["security"]).criteria


@pytest.mark.parametrize("args", [["mine.yaml"], ["mine.md"], ["sub/mine.yaml", "--inherits", "start.yaml"]])
def test_a_new_rubric_is_sound_and_never_overwritten(cli, args):
    cli("rubric", "new", "start")
    assert cli("rubric", "new", *args).exit_code == cli("rubric", "lint", args[0]).exit_code == 0
    assert load_rubric(args[0]).id == "mine"
    assert cli("rubric", "new", *args).exit_code == 2


NONE, ALL = "No main claim has a figure, source or example.", "Every main claim has a figure, source or example."


@pytest.mark.parametrize(
    ("edits", "rule"),
    [
        ({ALL: "Very good overall."}, "vague-anchor"),
        ({ALL: NONE}, "overlapping-anchors"),
        ({NONE: "Claims are somewhat backed", ALL: "Claims are well backed"}, "overlapping-anchors"),
        ({NONE: "3-5 claims lack a source", ALL: "0-3 claims lack a source"}, "overlapping-anchors"),
        ({NONE: "6-9 claims lack one", "1: At least one main": "1: 1-3 claims lack one #"}, "gap-in-anchors"),
        ({f"2: {ALL}": ""}, "missing-anchor"),
        ({"outcome: pass}": "outcome: pass, when: {overall_below: 2}}"}, "unsound"),
        ({"threshold: 1}": "threshold: 0}"}, "unreachable-gate"),
        ({"threshold: 1}": "threshold: 1}\n        veto: {at: 0}"}, "unreachable-gate"),
        ({"overall_below: 1.5": "overall_below: 1"}, "unreachable-status"),
        ({"overall_below: 1.5": "overall_at_most: 2"}, "unreachable-status"),
        ({"overall_below: 1.5": "gate_failed: major"}, "unreachable-status"),
        ({"below: 1,": "below: 1.4,"}, "unreachable-status"),  # the overall score moves in thirds
        ({"weight: 2": "wieght: 2"}, "invalid"),
    ],
)
def test_lint_finds(cli, edits, rule):
    cli("rubric", "new", "mine.yaml")
    for old, new in edits.items():
        edit("mine.yaml", old, new)
    result = cli("rubric", "lint", "mine.yaml", "--json")
    assert (result.exit_code, [problem["rule"] for problem in json.loads(result.stdout)["problems"]]) == (1, [rule])


def test_a_draft_scores_by_no_route(cli, panel, models):
    write("rubric.yaml", RUBRIC + "human_reviewed: false\n")
    write("heir.yaml", "id: heir\nversion: 1.0.0\ninherits: [small]\n")
    write("shown.yaml", show_rubric("heir.yaml"))
    write("sheet.csv", "item,criterion,rater,score\nx,decision,ann,4\n")
    write_draft(parse_yaml(show_rubric("security"), "") | {"human_reviewed": True}, "overlay.yaml")
    for result in (
        cli("review", "doc.md", *panel),
        *(cli("score", "sheet.csv", "--rubric", name) for name in ("rubric.yaml", "heir.yaml", "shown.yaml")),
        cli("score", "sheet.csv", "--rubric", "adr", "--overlay", "overlay.yaml"),
    ):
        assert result.exit_code == 2 and "draft that no person has approved" in result.stderr
    assert not models.requests and not jurat.validate("rubric.yaml").valid


def test_approving_keeps_comments_and_can_be_repeated(cli):
    before = f"# Ours\nhuman_reviewed: false  # ask Ann\n# The rest\n{RUBRIC}"
    Path("rubric.yaml").write_bytes(before.replace("\n", "\r\n").encode())
    for name in ("Ann: O'Neil #2", "Zoë"):
        assert cli("rubric", "approve", "rubric.yaml", "--by", name).exit_code == 0
        assert load_rubric("rubric.yaml").approval.by == name
    after = Path("rubric.yaml").read_bytes().decode()
    assert re.sub(r"approval:\r\n(  .*\n)+", "", after) == before.replace("false", "true").replace("\n", "\r\n")
    assert load_rubric(edit("rubric.yaml", "# Ours", "# A comment is no edit")).human_reviewed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Absent", "Missing"),
        ("by: Ann", "by: Bob"),
        ("id: small", "id: small\nmin_coverage: 1"),
        ("human_reviewed: true", ""),
        ("approval:", "lacks:\n- x\napproval:"),
    ],
)
def test_an_edit_voids_the_approval(project, old, new):
    approve_rubric(write("rubric.yaml", RUBRIC + "human_reviewed: false\n"), by="Ann")
    with pytest.raises(InputError, match="can't score"):
        load_rubric(edit("rubric.yaml", old, new))


@pytest.mark.parametrize(
    ("text", "by", "words"),
    [
        (RUBRIC + "human_reviewed: no", " ", "name of the person"),
        (RUBRIC + "human_reviewed: no", "openai/gpt-6", "A model can't"),
        (RUBRIC.replace("threshold: 2", "threshold: 9") + "human_reviewed: false", "Ann", "outside the scale"),
        (RUBRIC, "Ann", "not a draft"),
    ],
)
def test_what_cannot_be_approved_is_left_as_it_is(project, text, by, words):
    with pytest.raises(InputError, match=words):
        approve_rubric(write("rubric.yaml", text), by=by)
    assert Path("rubric.yaml").read_text(encoding="utf-8") == text


def test_the_schema_and_not_yaml_decides_what_a_value_is(project):
    text = RUBRIC.replace("id: options", "id: 1.10\n        weight: '2'").replace("id: rollback", "id: 1.1")
    text = text.replace("na: true", "na: Yes").replace("Absent", "False").replace("id: choice", "id: 7")
    rubric = load_rubric(write("rubric.yaml", text + "high_stakes: no\nnotes: One note\n"))
    assert (list(rubric.criteria), rubric.dimensions[0].id) == (["decision", "1.10", "1.1"], "7")
    assert (rubric.criteria["1.10"].weight, rubric.criteria["decision"].anchors["0"]) == (2, "False")
    assert (rubric.scale.na, rubric.high_stakes, rubric.notes) == (True, False, ("One note",))
    assert load_rubric(write("shown.yaml", show_rubric("rubric.yaml"))) == rubric


@pytest.mark.parametrize(
    ("scores", "overall", "status"),
    [((0, 1, 1), 2, "ROUTINE"), ((1, 1, 1), 4, "PEER_REVIEW"), ((3, 1, 1), 8, "HOLD"), ((0, 3, 0), 3, "HOLD")],
)
def test_a_new_family_is_one_yaml_file(models, review, scores, overall, status):
    write("rubric.yaml", re.search(r"```yaml\n(id: change-risk.*?)```", DOCS, re.DOTALL)[1])
    given = dict(zip(load_rubric("rubric.yaml").criteria, scores, strict=True))
    models.when("judge", lambda asked: asked.answer(lambda name: scored(given[name], asked.find()[:1])))
    write("sheet.csv", "item,criterion,rater,score\n" + "".join(f"x,{name},ann,{n}\n" for name, n in given.items()))
    for verdict in (review(), jurat.score("sheet.csv", rubric="rubric.yaml")["x"]):
        assert (verdict.overall, verdict.status) == (overall, status)
    assert lint_rubric("rubric.yaml") == []


def test_the_docs_name_every_field():
    own = [c for c in vars(model).values() if isinstance(c, type) and issubclass(c, BaseModel)]
    fields = {name for c in own if c.__module__ in (model.__name__, "jurat.rubric.scale") for name in c.model_fields}
    assert not [name for name in fields if not re.search(rf"`[^`\n]*\b{name}\b[^`\n]*`", DOCS)]
