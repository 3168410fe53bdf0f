"""Loading, composing and refusing rubrics."""

from fractions import Fraction
from pathlib import Path

import pytest

from jurat import InputError, load_rubric, validate
from jurat.rubric.locate import built_ins, suggest
from jurat.schema_files import generate
from tests.support.samples import REPO, RUBRIC


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def child(body="", inherits="small"):
    return write("profiles/child.yaml", f"id: child\nversion: 2.0.0\ninherits: [{inherits}]\n{body}")


@pytest.mark.parametrize("name", built_ins())
def test_every_built_in_is_valid(name):
    assert validate(name).valid, validate(name).details


def test_the_schema_files_are_current():
    for name, text in generate().items():
        assert (REPO / "schemas" / name).read_text(encoding="utf-8") == text, "run: python -m jurat.schema_files"


def test_the_design_checklist_has_its_eight_checks():
    rubric = load_rubric("design-checklist")
    assert set(rubric.criteria) == {
        "alternatives",
        "owner",
        "rollback",
        "latency",
        "security",
        "cost",
        "monitoring",
        "testing",
    }
    assert rubric.scale.two_level and not rubric.scale.na


def test_overlays_add_to_a_profile_and_its_core():
    rubric = load_rubric("ADR", ["security", "data", "regulatory", "data"])
    assert list(rubric.criteria)[:10] == list(load_rubric("architecture-core").criteria)
    assert (len(rubric.criteria), len(rubric.overlays)) == (19, 3)


def test_a_rubric_is_suggested_from_a_type():
    assert [suggest(kind) for kind in ("Solution Architecture", "architecture_decision_record", "poem")] == [
        "solution-architecture",
        "adr",
        None,
    ]


@pytest.mark.parametrize(
    ("profile", "count"), [("adr", 13), ("solution-architecture", 13), ("reference-architecture", 19)]
)
def test_earos_files_load_as_they_are(shared, profile, count):
    overlays = sorted((shared / "earos/overlays").glob("*.yaml"))
    rubric = load_rubric(shared / f"earos/profiles/{profile}.yaml", overlays)
    assert len(rubric.criteria) == count + 2
    gates = {name: (c.gate.severity, c.gate.threshold, c.gate.status) for name, c in rubric.criteria.items() if c.gate}
    assert gates["SCP-01"] == ("critical", 2, "not_reviewable")
    assert gates["SEC-01"] == gates["CMP-01"] == ("critical", 2, None)
    assert rubric.statuses == load_rubric("architecture-core").statuses
    assert rubric.criteria["CON-01"].needs_whole


EAROS = """\
rubric_id: MINE-001
version: 1.0.0
kind: core_rubric
dimensions:
  - id: D1
    criteria:
      - id: A-01
        question: Is it sound?
        scale: [0, 1, 2, 3, 4]
        weight: 1.2
        gate: {enabled: true, severity: major, failure_effect: Cannot pass if score < 3}
        scoring_guide: {"0": No, "4": Yes}
"""


def test_an_earos_gate_takes_its_threshold_from_its_effect(project):
    rubric = load_rubric(write("mine.yaml", EAROS))
    criterion = rubric.criteria["A-01"]
    assert (criterion.gate.threshold, criterion.weight, criterion.anchors["0"]) == (3, Fraction(6, 5), "No")
    assert not rubric.offers_na(criterion)
    with pytest.raises(InputError, match="'wieght'; did you mean 'weight'"):
        load_rubric(write("mine.yaml", EAROS.replace("weight", "wieght")))


def test_a_child_overrides_settings_and_criteria_by_id(project):
    criteria = "[{id: options, question: New}, {id: more, question: More}]"
    rubric = load_rubric(child(f"min_judges: 2\ndimensions: [{{id: choice, criteria: {criteria}}}]"))
    assert (rubric.id, rubric.min_judges, len(rubric.statuses)) == ("child", 2, 4)
    assert list(rubric.criteria) == ["decision", "options", "more", "rollback"]
    assert rubric.criteria["options"].question == "New"


def test_a_parent_is_found_by_id_version_or_path(project):
    write("old/small.yaml", RUBRIC.replace("1.0.0", "0.9.0").replace("undone", "reverted"))
    with pytest.raises(InputError, match="could be"):
        load_rubric(child())
    assert "reverted" in load_rubric(child(inherits="small@0.9.0")).criteria["rollback"].question
    assert "undone" in load_rubric(child(inherits="../rubric.yaml")).criteria["rollback"].question
    with pytest.raises(InputError, match=r"only version 0\.9\.0, 1\.0\.0"):
        load_rubric(child(inherits="small@3.0.0"))
    with pytest.raises(InputError, match="inheriting itself"):
        load_rubric(child(inherits="child.yaml"))


@pytest.mark.parametrize("loosened", ["", ", veto: {at: 0}", ", veto: {at: 1}, min_tier: T1"])
def test_nothing_loosens_a_veto(edit_rubric, loosened):
    edit_rubric(rollback={"veto": {"at": 1}})
    body = "dimensions: [{id: delivery, criteria: [{id: rollback, question: 'Can it be undone?'%s}]}]"
    assert load_rubric(child(body % ", veto: {at: 2}")).criteria["rollback"].veto.at == 2
    with pytest.raises(InputError, match="veto"):
        load_rubric(child(body % loosened))
    overlay = write("o.yaml", "id: o\nversion: 1.0.0\nkind: overlay\nscale: {min: 0, max: 4}\n" + body % loosened)
    with pytest.raises(InputError, match="more than once"):
        load_rubric("rubric.yaml", [overlay])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("    criteria:", "    weight: 0\n    criteria:", "dimensions: every weight is zero"),
        ("id: options", "id: options\n        weight: -1", r"dimensions\[choice\].criteria: a weight is negative"),
        ("id: options", "id: options\n        weight: heavy", r"criteria\[1\].weight: 'heavy' is not of type 'number'"),
        ("id: options", "id: Decision", "'decision' is defined more than once"),
        ("outcome: pass}", "outcome: pass, when: {overall_below: 4}}", "leave a gap"),
        ("overall_below: 3", "overall_below: 1", "earlier status already takes"),
        ("overall_below: 3", "overall_below: 75", "runs from 0 to 4"),
        ("overall_below: 3", "overall_above: 3", "use overall_below"),
        ("amend, outcome: conditional", "amend, outcome: maybe", "'maybe' is not one of"),
        ("rework, outcome: fail", "rework, outcome: pass", "worst first"),
        ("severity: critical,", "severity: major,", "failing it would change nothing"),
        ("threshold: 2", "threshold: 9", "outside the scale"),
        ("4: Clear", "5: Clear", "'5' is not a score"),
        ("4: Clear", "0: Clear", "line 14: the key '0' is repeated"),
        ("version: 1.0.0", "version: 1.10", "three parts"),
        ("max: 4", "max: 0", "min must be below max"),
        ("max: 4", "max: .inf", "scale.max"),
        ("scale: {min: 0, max: 4, na: true}", "", "scale: is required"),
        ("id: small", "id: small\nmin_coverage: 50", "from 0 to 1"),
        ("id: small", "id: small\nformat_version: 2", "format_version"),
        ("id: small", "id: [small", "not valid YAML"),
        ("id: small", "id: small\nnotes: &a [*a]", "past the limit"),
        ("id: small", "id: small\nnotes: " + "[" * 50_000, "(past the limit|nesting depth)"),
        ("  - id: choice", "\t- id: choice", "use plain spaces"),
        (RUBRIC, "", "not a rubric"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_rubric_is_refused_with_its_file_and_field(project, old, new, words):
    with pytest.raises(InputError, match=rf"^rubric\.yaml: .*{words}"):
        load_rubric(write("rubric.yaml", RUBRIC.replace(old, new)))


@pytest.mark.parametrize(
    ("rubric", "overlays", "words"),
    [
        ("security", [], "is an overlay"),
        ("adr", ["adr"], "not `overlay`"),
        ("design-checklist", ["security"], "the overlay scores 0 to 4"),
        ("design-cheklist", [], "Did you mean design-checklist"),
    ],
)
def test_rubrics_that_do_not_go_together(rubric, overlays, words):
    with pytest.raises(InputError, match=words):
        load_rubric(rubric, overlays)


def test_the_hash_follows_meaning_not_layout(project):
    before = load_rubric("rubric.yaml").hash
    Path("rubric.yaml").write_bytes(
        ("# A comment\n" + RUBRIC + "min_judges: 1\n").replace("\n", "\r\n").encode("utf-16")
    )
    assert load_rubric("rubric.yaml").hash == before
    assert load_rubric(write("rubric.yaml", RUBRIC.replace("Absent", "Missing"))).hash != before


def overlay_with(criterion):
    head = "id: ours\nversion: 1.0.0\nkind: overlay\nscale: {min: 0, max: 4}\n"
    return write("ours.yaml", f"{head}dimensions: [{{id: d, criteria: [{{question: Is it so, {criterion}}}]}}]")


@pytest.mark.parametrize("name", ["page", "status-page"])
@pytest.mark.parametrize(("threshold", "state"), [(3, "valid"), (9, "invalid")])
def test_an_overlay_is_checked_whatever_its_criteria_are_named(project, name, threshold, state):
    assert validate(overlay_with(f"id: {name}, gate: {{severity: major, threshold: {threshold}}}")).state == state


@pytest.mark.parametrize("pattern", ["a{99999999999}", "(" * 2000 + ")" * 2000], ids=["repeat", "depth"])
def test_a_screening_pattern_too_large_to_compile_is_invalid(project, pattern):
    assert (
        "is not a regular expression" in validate(overlay_with(f"id: a, screen: {{pattern: '{pattern}'}}")).details[0]
    )
