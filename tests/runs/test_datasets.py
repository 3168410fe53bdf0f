"""A data set from its file to a gate, a comparison and a table."""

import csv
import json
import tracemalloc
from pathlib import Path

import pytest

import jurat
from jurat.runs.batch.pairing import paired
from tests.support.datasets import FAULT, judge, rows, write
from tests.support.replies import scored, sound


@pytest.fixture
def run(models):
    models.script = judge
    given = {"rubric": "faithfulness", "author": "human", "judges": ["compat/a"], "base_url": models.url}
    return lambda data, **changes: jurat.batch(data, **given | changes)


@pytest.fixture
def command(cli, models):
    models.script = judge
    given = f"--rubric faithfulness --author human --judge compat/a --base-url {models.url}".split()
    return lambda *arguments: cli("batch", *arguments, *given)


def test_one_command_gates_a_file_and_writes_a_record_for_each_row(command, models):
    write("rows.jsonl", rows(10, wrong=[1, 3], topic="secret"))
    done = command("rows.jsonl", "--min-pass-rate", "80%", "--by", "Topic")
    assert (done.exit_code, f"2 rows faithful {FAULT}" in done.stdout, "secret 80%: 8 of 10" in done.stdout) == (
        0,
        1,
        1,
    )
    assert (len(models.requests), any("secret" in asked.text for asked in models.requests)) == (6, False)
    assert len([file for file in Path(".jurat/reviews").rglob("*.*") if file.suffix in (".json", ".md", ".yaml")]) == 11
    assert command("rows.jsonl", "--min-pass-rate", "0.81").exit_code == 1
    assert command("rows.jsonl", "--min-pass-rate", "0.5", "--min-pass-rate", "faithful=0.9").exit_code == 1
    assert command("rows.jsonl").exit_code == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_pass_rate": 90}, "from 0 to 1"),
        ({"min_pass_rate": float("nan")}, "from 0 to 1"),
        ({"floors": {"faithfull": 0.9}}, "no criterion 'faithfull'"),
        ({"by": ["subject"]}, "choose from are 'topic'"),
        ({"baseline": "rubric.yaml"}, "rubric.yaml: "),
        ({"min_pass_rate": 0.9, "shard": "1/2"}, "jurat merge"),
    ],
)
def test_a_gate_that_makes_no_sense_is_refused_before_any_call(run, models, options, cause):
    with pytest.raises(jurat.InputError, match=cause):
        run(rows(2), **options)
    assert not models.requests


def test_an_empty_output_fails_and_a_row_without_sources_is_bad_input(run):
    table = rows(4)
    table[1]["answer"], table[2]["contexts"], table[3]["contexts"] = " ", None, []
    result = run(write("rows.jsonl", table), min_pass_rate=0.1, floors={"faithful": 0.5})
    assert ([line.exit_code for line in result.items], result.exit_code) == ([0, 1, 2, 0], 2)
    assert result.items[2].reason.startswith("rows.jsonl, line 3: faithfulness needs the sources")
    assert (result.record_of(result.items[1]).calls, result.gaps[0].met.failed) == ((), 1)


def test_no_floor_allows_for_a_veto(run, edit_rubric, models):
    edit_rubric(rollback={"veto": {"at": 0}})
    models.script = lambda asked: sound(asked, 0 if asked.find("wrong") else 4)
    assert run(rows(4, wrong=[0]), rubric="rubric.yaml", min_pass_rate=0.5).exit_code == 1


def test_a_baseline_fails_only_on_a_regression_and_is_never_replaced_by_one(run):
    baseline = run(write("rows.jsonl", rows(12, wrong=[11]))).saved
    assert run(write("rows.jsonl", rows(12, wrong=[0, 11])), baseline=baseline).exit_code == 0
    write("rows.jsonl", rows(12, wrong=[*range(6), 11]))
    assert [run("rows.jsonl", baseline=baseline).exit_code for _ in range(2)] == [1, 1]
    earlier = jurat.load_batch(baseline)
    assert earlier.record_of(earlier.items[0]).outcome == "pass"
    with pytest.raises(jurat.InputError, match="No row is in the baseline"):
        run(rows(1, id="other"), baseline=baseline)


def test_two_runs_keep_their_own_records_and_compare(command, cli, models):
    Path("a.json").write_text(command(write("run1/outputs.jsonl", rows(12, wrong=range(9))), "--json").stdout)
    models.requests.clear()
    Path("b.json").write_text(command(write("run2/outputs.jsonl", rows(12, wrong=[11])), "--json").stdout)
    first = jurat.load_batch("a.json")
    assert (jurat.load_record(first.record_path(first.items[0])).outcome, models.requests) == ("fail", [])
    found = json.loads(cli("compare", "a.json", "b.json", "--json").stdout)
    assert [found[key] for key in ("improved", "regressed", "identical", "finding")] == [9, 1, 2, "better"]
    assert 0 < found["interval"][0] < found["difference"] < found["interval"][1]
    shown = " ".join(cli("compare", "b.json", "a.json").stdout.split())
    assert ("B is worse than A" in shown, f"regressed r0 {FAULT}" in shown) == (True, True)


def test_rows_with_no_id_are_paired_by_their_task(run):
    table = [{"question": f"Is {n}?", "contexts": [], "answer": "wrong" if n else "No."} for n in range(3)]
    compared = run(write("a.jsonl", table)).compare(run(write("b.jsonl", table[::-1])))
    assert (compared.pairs, compared.flipped) == (3, ())


def test_a_rows_record_is_found_by_its_id_and_goes_stale_with_its_row(run, cli):
    table = rows(3)
    table[1]["answer"], table[2]["criteria"] = "", ["Is brief"]
    result = run(write("rows.jsonl", table))
    assert [cli(*words).exit_code for words in (["report", "r0"], ["label", "r0", "pass", "--by", "Ada"])] == [0, 0]
    assert cli("validate", ".jurat/reviews").exit_code == 0
    table[0]["contexts"], table[2]["criteria"] = ["It is not."], ["Is long"]
    write("rows.jsonl", table[::-1])
    assert [jurat.validate(result.record_path(line)).state for line in result.items] == ["stale", "valid", "stale"]


def points(*given):
    return [{"criterion": text, "points": number} for text, number in given]


def test_signed_points_are_scored_as_healthbench_does(run, models):
    """A criterion "is met" here if it says so: for negative points, that is the fault being present."""
    table = [
        {"output": "A", "rubrics": points(("a met", 7), ("b", 5), ("c met", 10), ("fault met", -6))},
        {"output": "B", "rubrics": points(("b", 3), ("fault met", -7))},
        {"output": "C", "rubrics": points(("a met", 3), ("fault", -7))},
    ]
    models.when("judge", lambda it: it.answer(lambda name: scored(int(("met" in name) != ("fault" in name)), [])))
    result = run(table, rubric=None)
    assert [float(line.overall) for line in result.items] == pytest.approx([11 / 22, -7 / 3, 1])
    assert ([line.exit_code for line in result.items], result.mean_score) == ([1, 1, 0], 0)
    assert {(gap.criterion, gap.short, gap.scored) for gap in result.gaps if gap.short} == {
        ("b", 2, 2),
        ("fault-met", 2, 2),
    }
    assert all(jurat.validate(result.record_path(line)).state != "altered" for line in result.items)


def test_a_rubric_and_a_rows_own_criteria_both_apply(run, models):
    models.when("judge", lambda it: it.answer(lambda name: scored(int(name != "is-long"), [], vote="no")))
    brief = rows(2, criteria=["Is brief"])
    result = run([brief[0], brief[1] | {"answer": ""}, *rows(1, id="x", criteria=["Is long"])])
    assert [(line.outcome, line.shortfalls) for line in result.items] == [
        ("pass", ()),
        ("fail", ()),
        ("fail", ("is-long",)),
    ]


def test_criteria_are_counted_across_rows_rubrics(run):
    for name in "xy":
        Path(f"{name}.yaml").write_text(f"id: {name}\nversion: 1.0.0\ninherits: [faithfulness]\n")
    table = [row | {"rubric": f"{name}.yaml"} for row, name in zip(rows(3, wrong=[0, 1]), "xyy", strict=True)]
    assert [(gap.criterion, gap.short, gap.scored) for gap in run(table).gaps] == [("faithful", 2, 3)]


def test_results_come_back_with_the_users_columns(run):
    pd = pytest.importorskip("pandas")
    frame = run(pd.DataFrame(rows(2, wrong=[1], status="new")).set_index("id")).to_pandas()
    assert frame[["id", "topic", "status", "jurat_status", "passed"]].values.tolist() == [
        ["r0", "a", "new", "PASS", True],
        ["r1", "b", "new", "FAIL", False],
    ]
    assert (FAULT in frame.defects[1], frame.faithful_rationale[1], frame.output[1]) == (
        1,
        "It is there.",
        "It is wrong.",
    )


def test_text_stays_text_in_a_spreadsheet(command):
    command(write("rows.jsonl", rows(1, id="@x", answer="=1+1", topic=" -cmd", **{"+n": -3})), "--csv", "out.csv")
    (row,) = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert [row[name] for name in ("id", "output", "topic", "'+n")] == ["'@x", "'=1+1", "' -cmd", "-3"]


def test_the_table_replaces_an_earlier_one_but_never_peoples_verdicts(command):
    data = write("rows.jsonl", rows(2))
    assert [command(data, "--csv", "out.csv").exit_code for _ in range(2)] == [0, 0]
    assert "this run reads" in command(data, "--csv", "out.csv", "--precedents", "out.csv").output
    Path("out.csv").write_text(labelled := "\ufeffid,output,passed,verdict\nr0,It is right.,TRUE,fail\n", "utf-8")
    refused = command(data, "--csv", "out.csv")
    assert refused.exit_code == 2 and "would overwrite" in refused.output
    assert Path("out.csv").read_text("utf-8") == labelled


def test_ci_is_told_of_the_gate(command, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.md")
    write("rows.jsonl", rows(2, wrong=[0]))
    assert command("rows.jsonl", "--min-pass-rate", 0.5, "--github").exit_code == 0
    assert Path("summary.md").read_text().startswith("**Gate passed** (pass rate): 1 of 2 pass")
    command("rows.jsonl", "--min-pass-rate", 0.6, "--junit", "out.xml")
    assert "gate: pass rate" in Path("out.xml").read_text()


def test_merge_gates_the_shards(run, cli):
    for shard in ("1/2", "2/2"):
        run(write("rows.jsonl", rows(6, wrong=[0])), shard=shard)
    assert [cli("merge", ".jurat", "--min-pass-rate", floor, "--by", "topic").exit_code for floor in (0.8, 0.9)] == [
        0,
        1,
    ]


TABLE = rows(3, wrong=[1])
COLUMNS = {name: [row[name] for row in TABLE] for name in TABLE[0]}


@pytest.mark.parametrize(
    "whole",
    [
        COLUMNS,
        {name: dict(enumerate(cells)) for name, cells in COLUMNS.items()},
        {name: dict(zip(COLUMNS["id"], cells, strict=True)) for name, cells in COLUMNS.items() if name != "id"},
        {"columns": [*COLUMNS], "index": [0, 1, 2], "data": [[*row.values()] for row in TABLE]},
        {"version": 2, "examples": TABLE},
    ],
)
def test_a_table_in_one_object_is_reviewed_row_by_row(run, whole):
    Path("rows.json").write_text(json.dumps(whole))
    for data in (whole, "rows.json"):
        assert [(row["id"], row["passed"]) for row in run(data).to_dicts()] == [("r0", 1), ("r1", 0), ("r2", 1)]


def test_one_row_stays_one_and_uneven_columns_are_refused(run):
    talk = [{"role": "user", "content": "Is it?"}, {"role": "assistant", "content": "It is wrong."}]
    (row,) = run({"messages": talk, "contexts": ["It is.", "So."]}).to_dicts()
    assert 'turn 2 "wrong"' in row["defects"]
    Path("rows.json").write_text(json.dumps(uneven := COLUMNS | {"topic": ["a"]}))
    for data in (uneven, "rows.json"):
        with pytest.raises(jurat.InputError, match="answer has 3, topic has 1"):
            run(data)


def test_a_panel_above_its_table_is_told_where_to_go(run):
    Path("jurat.toml").write_text('judges = ["compat/a"]')
    with pytest.raises(jurat.InputError, match=r"`judges` belongs below a line \[panel\]"):
        run(TABLE)


def test_checking_a_rows_record_does_not_keep_the_data_set_in_memory(run):
    write("rows.jsonl", rows(1))
    result = run("rows.jsonl")
    write("rows.jsonl", [*rows(1), *({"id": f"more-{n}", "answer": f"{n} " + "word " * 4_000} for n in range(250))])
    tracemalloc.start()
    try:
        assert jurat.validate(result.record_path(result.items[0])).valid
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < Path("rows.jsonl").stat().st_size / 2


def test_an_id_that_a_data_frame_wrote_as_a_float_pairs_with_its_baseline(options):
    Path("a.csv").write_text("id,output\n1,One.\n2,Two.\n")
    Path("b.csv").write_text("id,output\n1.0,One.\n2.0,Two.\n")
    before = jurat.batch("a.csv", **options)
    after = jurat.batch("b.csv", baseline=before, **options)
    assert (after.exit_code, len(paired(before.items, after.items))) == (0, 2)
