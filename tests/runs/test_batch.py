"""Batches: what is found, what is paid for, and what survives a stop."""

import asyncio
import json
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import pytest
from lxml import html
from openpyxl import Workbook

import jurat
from jurat.providers.base import ProviderError
from jurat.providers.limits import Limit
from tests.support.batches import by_quality, verdicts, write_documents
from tests.support.fakes import Raw
from tests.support.replies import sound

PRICED = (
    '[models."compat/a"]\nprice = {input = 0, output = 10}\n[models."compat/b"]\nprice = {input = 0, output = 10}\n'
)


@pytest.fixture
def run(models, options):
    models.script = by_quality
    write_documents(6)
    return lambda inputs="docs", **changes: jurat.batch(inputs, **options | changes)


def test_each_file_gets_its_own_record_and_a_bad_one_stops_nothing(run, models):
    Path("docs/broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    Path("docs/diagram.png").write_bytes(b"\x89PNG")
    result = run()
    assert (result.outcomes, result.exit_code) == ({"bad_input": 1, "fail": 2, "pass": 4}, 2)
    assert (result.requests, result.usd, "docs/diagram.png" in result.notes[0]) == (24, None, True)
    assert {len(asked.passages) for asked in models.requests} == {1}
    assert all(jurat.validate(result.saved.parent / line.record).valid for line in result.items if line.record)
    assert [(gap.short, gap.scored) for gap in result.gaps] == [(2, 6)] * 3
    assert jurat.load_batch(result.saved) == result


def test_a_batch_saves_one_file_for_each_artifact_and_loses_none_that_it_replaces(run, cli):
    first = run()
    folder = first.saved.parent.parent
    assert Counter(file.suffix for file in folder.glob("[!.]*.*")) == {".json": 6, ".jsonl": 1}
    assert not any((folder / "history").iterdir())
    earlier = first.record_of(first.items[0])
    assert earlier.status in cli("report", "docs/00.md").stdout
    Path("docs/00.md").write_text("Document 0 is good now.\n")
    run()
    assert first.record_of(first.items[0]) == earlier
    assert len(list((folder / "history").rglob("*.json"))) == 1


def test_a_second_run_pays_only_for_text_that_changed(run, models):
    first = run()
    Path("docs/00.md").write_text("Document 0 is good now.\n")
    models.requests.clear()
    second = run()
    assert (second.resumed, len(models.requests)) == (5, 4)
    assert verdicts(second) == verdicts(first) | {"docs/00.md": verdicts(first)["docs/01.md"]}


def test_a_finished_review_stands_only_for_the_same_question(run, models, edit_rubric):
    first = run()
    assert run(risk="high").items[1].person_required
    assert (run(judges=["compat/a"]).resumed, run(cache=False).requests) == (0, 24)
    assert verdicts(run()) == verdicts(first)
    record = first.saved.parent / first.items[0].record
    record.write_text(record.read_text().replace('"reject"', '"accept"'))
    assert verdicts(run()) == verdicts(first)
    edit_rubric(cache="never")
    assert (run().requests, run().requests) == (24, 24)


def test_a_failure_is_asked_again(run, models):
    models.when("challenger", lambda asked: "nonsense" if asked.find("Document 1") else None)
    assert run().outcomes["unverified"] == 1
    models.script = by_quality
    assert (run().requests, run().exit_code) == (1, 1)


MANIFESTS = {
    "rows.json": '[{"id": "one", "text": "poor, I fear", "context": "Be brief.", "model": "gpt-x"},\n'
    '{"id": 2, "path": "docs/01.md", "author": "human"}]',
    "rows.jsonl": '{"id": "one", "text": "poor, I fear", "context": "Be brief.", "author": "gpt-x"}\n\n'
    '{"ID": 2, "Path": "docs/01.md", "author": ["human"], "context": null}\n',
    "rows.csv": 'id,text,path,context,author\none,"poor, I fear",,Be brief.,gpt-x\n2,,docs/01.md,,human\n',
    "rows.CSV": "\ufeffOur outputs\r\n\r\nID;Text;File;Context;Author\r\none;poor, I fear;;Be brief.;gpt-x\r\n;;;;\r\n"
    "2;;docs/01.md;;human\r\n",
}


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_manifest_gives_each_row_its_text_context_and_author(run, models, name):
    Path(name).write_text(MANIFESTS[name], encoding="utf-8", newline="")
    result = run(name, author=None)
    assert [(line.name, line.status) for line in result.items] == [("one", "reject"), ("2", "accept")]
    assert jurat.load_record(result.saved.parent / result.items[0].record).artifact.authors == ("gpt-x",)
    assert {("Be brief." in asked.text, "(file: one" in asked.text) for asked in models.requests} == {
        (True, False),
        (False, False),
    }


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('{"text": "cut', "line 2: not valid JSON"),
        ("[]", "not a JSON object"),
        ('{"text": "a", "id": [1]}', "id must be text"),
        ('{"text": "a", "path": "doc.md"}', "not both"),
        ('{"topic": "tax"}', "it has no output"),
        ('{"path": "gone.md"}', "no such file"),
        ('{"text": "a", "context": "doc.md"}', "context_file"),
        ('{"text": "a", "author": "a"}', "compat/a is the artifact's author"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_reviewed(run, row, cause):
    Path("rows.jsonl").write_text(f'{{"text": "good"}}\n{row}\n')
    good, bad = run("rows.jsonl").items
    assert (good.status, bad.exit_code, cause in bad.reason) == ("accept", 2, True), bad.reason


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,text\n1,a\n1,b\n", "1 is in the batch twice"),
        ("id,path\n1,doc.md\n2,doc.md\n", "doc.md is in the batch twice"),
        ("text,autor\na,compat/a\n", "meant to be 'author'"),
        ("name,body\n1,a\n", "no column of outputs"),
        ("text\n", "no rows"),
    ],
)
def test_an_ambiguous_manifest_is_refused_before_any_call(run, models, text, cause):
    Path("rows.csv").write_text(text)
    with pytest.raises(jurat.InputError, match=cause):
        run("rows.csv")
    assert not models.requests


def test_an_export_is_read_by_its_own_columns_and_its_writer_never_judges(run, cli, panel, models):
    Path("out.csv").write_text("ID,Prompt,Response,Written by\nx,Be brief.,poor,gpt-x\ny,Be brief.,good,compat/a\n")
    columns = ["--column", "text=Response", "--column", "context=Prompt"]
    assert "--column author=written_by" in cli("batch", "out.csv", *panel, *columns, "--sarif", "s.sarif").output
    assert {("Be brief." in asked.text, asked.passages[1]) for asked in models.requests} == {(True, "poor")}
    results = json.loads(Path("s.sarif").read_text())["runs"][0]["results"]
    places = [result["locations"][0]["physicalLocation"] for result in results]
    assert {(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places} == {
        ("out.csv", 2),
        ("out.csv", 3),
    }


def test_a_merged_author_is_every_rows_author(run):
    book = Workbook()
    for row in (["Our outputs"], ["text", "author"], ["good", "compat/a"], ["good too"], ["fine", "gpt-x"]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.merge_cells("B3:B4")
    book.save("rows.xlsx")
    assert [line.exit_code for line in run("rows.xlsx").items] == [2, 2, 0]


@pytest.mark.parametrize("out", [".", "docs", "docs/out"])
def test_artifacts_within_the_output_folder_are_reviewed_and_records_are_not(run, out):
    Path("docs/history").mkdir()
    Path("docs/history/old.md").write_text("It was poor.")
    assert [run(out=out).outcomes for _ in range(2)] == [{"fail": 3, "pass": 4}] * 2


def test_refresh_replaces_the_kept_answers(run, models):
    run()
    models.script = sound
    assert (run(refresh=True).outcomes, run(out="again").outcomes, len(models.requests)) == ({"pass": 6},) * 2 + (48,)


def test_a_cell_may_hold_a_whole_document(run):
    Path("rows.csv").write_text('text\n"' + "Some words, and more.\n\n" * 7_000 + '"\n')
    assert run("rows.csv").outcomes == {"pass": 1}


def test_the_cap_is_kept_and_the_rest_is_unverified(run, options):
    with pytest.raises(jurat.InputError, match="needs every model's price"):
        run(max_usd=1)
    Path("jurat.toml").write_text(PRICED)
    estimate = jurat.estimate_batch("docs", **options)
    assert (estimate.artifacts, estimate.calls) == (6, 24)
    assert estimate.usd == pytest.approx(6 * jurat.plan("docs/00.md", **options).usd)
    capped = run(max_usd=0.02)
    assert 0 < capped.usd <= 0.02
    assert (capped.exit_code, capped.items[-1].reason) == (3, "not reviewed: the spend cap of $0.02")
    assert (run(max_usd=0).requests, capped.requests + run(max_usd=1).requests) == (0, 24)


def test_the_cap_stops_reviews_that_cost_far_more_than_their_estimate(run, models):
    Path("jurat.toml").write_text(PRICED.replace("input = 0", "input = 1"))
    models.script = lambda asked: Raw(json.dumps(sound(asked)), prompt_tokens=1_000_000)
    result = run(max_usd=0.5, concurrency=1)
    assert (result.outcomes, len(models.requests) <= 2) == ({"unverified": 6}, True)


def test_a_bad_key_stops_the_batch_and_replaces_no_verdict(run, models):
    first = run()
    models.script = lambda asked: Raw("bad key", status=401)
    stopped = run(cache=False, concurrency=1)
    assert (stopped.outcomes, "bad key" in stopped.items[-1].reason) == ({"unverified": 6}, True)
    assert verdicts(run()) == verdicts(first)


def test_throttling_loses_nothing_and_no_retry_comes_early(run, models):
    chance, seen = random.Random(1), defaultdict(list)

    def throttling(asked):
        seen[asked.model, asked.text].append(time.monotonic())
        return Raw("slow down", status=429, headers={"Retry-After": "0.05"}) if chance.random() < 0.2 else None

    write_documents(20)
    models.script = throttling
    assert run().outcomes == {"pass": 20}
    pauses = [later - earlier for times in seen.values() for earlier, later in zip(times, times[1:], strict=False)]  # noqa: RUF007
    assert (len(pauses) > 5, min(pauses) >= 0.05) == (True, True)


def test_the_limit_narrows_under_pressure_and_recovers():
    async def sizes():
        limit, found = Limit(16), []
        for throttled in [True] * 5 + [False] * 200:
            try:
                async with limit.slot():
                    if throttled:
                        raise ProviderError("throttled", "")
            except ProviderError:
                pass
            found.append(int(limit.size))
        return found

    found = asyncio.run(sizes())
    assert (found[:5], found[-1]) == ([16, 16, 8, 4, 2], 16)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_batch_repeats_only_the_calls_in_flight(run, models, panel, stop):
    write_documents(12)
    reached = threading.Event()

    def until_stopped(asked):
        if len(models.requests) > 20:
            reached.set()
            models.hang(asked)
        return by_quality(asked)

    models.script = until_stopped
    command = [sys.executable, "-m", "jurat", "batch", "docs", *panel, "--concurrency", "2"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits that it is ignored
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        assert reached.wait(60)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    models.script = by_quality
    assert run().outcomes == {"fail": 4, "pass": 8}
    assert len(models.requests) <= 48 + 4  # two that were held, and two whose answers were on their way


def test_shards_in_two_processes_share_a_store_and_merge_to_a_plain_run(run, models, panel, cli):
    write_documents(12)
    command = [sys.executable, "-m", "jurat", "batch", "docs", *panel, "--json", "--shard"]
    shards = [subprocess.Popen([*command, f"{i}/2", "--out", f"parts/{i}"], stdout=subprocess.PIPE) for i in (1, 2)]
    sizes = [len(json.loads(shard.communicate()[0])["items"]) for shard in shards]
    assert (sum(sizes), all(sizes), max(Counter((a.model, a.text) for a in models.requests).values())) == (12, True, 1)
    Path("parts").rename("downloaded")
    merged, plain = jurat.merge("downloaded"), run()
    assert (verdicts(merged), plain.requests) == (verdicts(plain), 0)
    assert (cli("merge", "downloaded").exit_code, cli("merge", "downloaded/1").output) == (
        1,
        "Error: Shard 2/2 is missing\n",
    )
    (merged.saved.parent / merged.items[1].record).unlink()
    assert jurat.merge("downloaded").exit_code == 3


def test_shards_of_different_batches_or_rubrics_do_not_merge(run, edit_rubric):
    run(shard="1/2")
    edit_rubric(options={"weight": 2})
    run(shard="2/2")
    with pytest.raises(jurat.InputError, match="different versions"):
        jurat.merge(".jurat")
    Path("docs/05.md").write_text("Now it is poor.")
    run(shard="1/2")
    with pytest.raises(jurat.InputError, match="the text, the panel or the options changed"):
        jurat.merge(".jurat")
    run(shard="2/2", judges=["compat/a"])
    with pytest.raises(jurat.InputError, match="the text, the panel or the options changed"):
        jurat.merge(".jurat")
    write_documents(7)
    run(shard="2/2")
    with pytest.raises(jurat.InputError, match="not of one batch"):
        jurat.merge(".jurat")


def test_ray_gives_the_same_verdicts_and_fills_the_same_store(run, models, monkeypatch):
    pytest.importorskip("ray", reason="needs the `ray` extra")
    monkeypatch.setattr("ray._private.services.start_api_server", lambda *_, **__: pytest.fail("it probes the network"))
    Path("jurat.toml").write_text(PRICED)
    on_ray = run(ray="local", max_usd=2)
    plain = run(out="plain")
    assert (verdicts(on_ray), on_ray.requests, plain.requests) == (verdicts(plain), 24, 0)


def test_the_command_estimates_first_and_names_stay_text(run, cli, panel, models):
    odd = "<img src=x onerror=alert(1)> {{ 7*7 }} [red]"
    Path(f"docs/{odd}.md").write_text("poor")
    assert ("7 artifacts to review" in cli("batch", "docs", *panel, "--dry-run").stderr, models.requests) == (True, [])
    done = cli("batch", "docs/*.md", *panel, "--failures-only", "--out", "docs/out")
    assert (done.exit_code, odd in done.stdout, "01.md" in done.stdout) == (1, True, False)
    (page,) = Path("docs/out/batches").glob("*.html")
    assert (html.parse(page).xpath("//img"), odd in html.parse(page).getroot().text_content()) == ([], True)
    assert len(json.loads(cli("batch", "docs", *panel, "--json", "--out", "docs/out").stdout)["items"]) == 7


def test_a_finished_review_falls_with_a_file_that_it_links_to(run, edit_rubric):
    edit_rubric(checks=[{"id": "links", "links": True}])
    Path("docs/01.md").write_text("It is good: see [this](../doc.md).")
    assert run().items[1].exit_code == 0
    Path("doc.md").unlink()
    assert run().items[1].exit_code == 1


def test_one_moderated_artifact_does_not_stop_the_rest(run, models):
    models.when(None, lambda asked: Raw("your input was flagged", status=403) if asked.find("Document 1") else None)
    assert run().outcomes == {"unverified": 1, "pass": 5}


def test_a_call_that_timed_out_is_not_free(run, models):
    Path("jurat.toml").write_text(PRICED.replace("input = 0", "input = 1") + "[endpoints.compat]\ntimeout = 0.1")
    models.script = models.hang
    assert run("docs/00.md").usd > 0
