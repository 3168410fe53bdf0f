"""The quality benchmark's documents are what its method says that they are."""

import json
import re
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import jurat
from jurat.rubric.lint import lint_rubric

CASES = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/quality_cases.py"))
VERSIONS = list(CASES["versions"]())
SOUND = {version.document: version for version in VERSIONS if not version.defect}
DEFECTIVE = [version for version in VERSIONS if version.defect]


def is_long(version):
    return len(version.text.split()) >= 2500


def test_every_edit_applies_exactly_once():
    for version in DEFECTIVE:
        assert version.defect.edits
        for edit in version.defect.edits:
            assert SOUND[version.document].text.count(edit.old) == 1, version.name
    assert len({version.text for version in VERSIONS}) == 48


@pytest.mark.parametrize("text", ["neither", "twice, twice"])
def test_an_edit_that_does_not_apply_once_is_refused(text):
    with pytest.raises(jurat.InputError, match="must apply once"):
        CASES["edited"](text, (CASES["Edit"](old="twice", new=""),))


def test_each_lot_has_one_version_of_every_document_and_a_mix():
    for number in (1, 2, 3, 4):
        lot = [version for version in VERSIONS if version.lot == number]
        assert sorted(version.document for version in lot) == sorted(SOUND)
        assert sum(not version.defect for version in lot) == 3
        assert len({version.defect.kind for version in lot if version.defect}) >= 4


def test_the_documents_and_defects_are_spread_as_stated():
    documents = SOUND.values()
    assert len(documents) == 12
    assert sum(map(is_long, documents)) == 3
    assert all(is_long(version) or 500 <= len(version.text.split()) <= 900 for version in documents)
    assert sum(version.language != "en" for version in documents) == 2
    held = [version for version in documents if version.part == "held-out"]
    assert (len(held), sum(map(is_long, held)), sum(version.language != "en" for version in held)) == (4, 1, 1)
    assert sorted(Counter(version.defect.kind for version in DEFECTIVE).values()) == [7, 7, 7, 7, 8]
    assert len({version.defect.kind for version in DEFECTIVE if version.part == "held-out"}) == 5
    assert all(is_long(version) for version in DEFECTIVE if version.defect.kind == "buried")


@pytest.mark.parametrize("name", sorted({version.rubric for version in VERSIONS}), ids=lambda name: Path(name).stem)
def test_each_defect_rightly_scored_changes_the_verdict(name, tmp_path):
    rubric, rows = jurat.load_rubric(name), ["item,criterion,rater,score"]
    own = [version for version in VERSIONS if version.rubric == name]
    for version in own:
        sinks, touches = (version.defect.sinks, version.defect.touches) if version.defect else ((), ())
        assert {*sinks, *touches} <= rubric.criteria.keys()
        for criterion in rubric.criteria.values():
            enough = criterion.gate.threshold if criterion.gate else rubric.scale.best
            rows.append(f"{version.name},{criterion.id},truth,{enough - (criterion.id in sinks)}")
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    verdicts = jurat.score(tmp_path / "sheet.csv", rubric=name)
    assert [verdicts[version.name].outcome == "pass" for version in own] == [not version.defect for version in own]
    assert not lint_rubric(name)


def test_the_saved_replies_replay_to_the_documented_figures():
    script = Path(__file__).parents[2] / "benchmarks/quality.py"
    done = subprocess.run([sys.executable, script, "--json"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    judges, page = json.loads(done.stdout)["parts"]["all"]["judges"], script.parents[1] / "docs/quality.md"
    for row, name in (
        ("Defects caught, all", "Defects caught"),
        ("False alarms, all", "False alarms on sound versions"),
    ):
        (line,) = (line for line in page.read_text(encoding="utf-8").splitlines() if line.startswith(f"| {row} |"))
        rates = (judges[column][name] for column in ("jurat", "plain", "careless"))
        assert re.findall(r"\d+/\d+", line) == [f"{rate['count']}/{rate['of']}" for rate in rates]
