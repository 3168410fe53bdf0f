"""A full disk, an unwritable folder, a damaged store, a closed pipe, Ctrl-C and a fault of our own."""

import errno
import itertools
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

import jurat
from jurat.apps.cli import main
from tests.support.fakes import Raw
from tests.support.replies import sound

COMMANDS = ["review", "batch", "test", "calibrate"]
KEY = "header-secret-1"

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")


@pytest.fixture
def commands(panel, models, monkeypatch):
    monkeypatch.setenv("JURAT_COMPAT_API_KEY", KEY)
    Path("a.fixture.yaml").write_text("rubric: rubric.yaml\nartifact: doc.md\nauthor: human\nexpect: pass\n")
    for who in ("rater", "judge"):
        Path(f"{who}.csv").write_text(f"item,criterion,{who},score\na,c,x,1\nb,c,x,4\nc,c,x,5\n")
    outputs = ["--junit", "out/junit.xml", "--sarif", "out/sarif.json"]
    return {
        "review": ["review", "doc.md", *panel, *outputs],
        "batch": ["batch", "doc.md", *panel, *outputs],
        "test": ["test", "a.fixture.yaml", "--record", "--judge", "compat/a", "--base-url", models.url, *outputs],
        "calibrate": [
            "calibrate",
            "--human",
            "rater.csv",
            "--judges",
            "judge.csv",
            "--scale",
            "1-5",
            "--save",
            "out/fit.json",
        ],
    }


@pytest.fixture
def run(capsys, monkeypatch):
    """As the process runs it. `CliRunner` goes in below the last line of defence."""
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)

    def run(*args):
        with pytest.raises(SystemExit) as stop:
            main(list(args))
        return stop.value.code, "".join(capsys.readouterr())

    return run


def start(*args, **streams):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([sys.executable, "-m", "jurat", *args], text=True, **streams)


def assert_nothing_is_half_written_or_secret():
    for path in (path for path in Path().rglob("*") if path.is_file()):
        assert path.suffix != ".tmp" and KEY.encode() not in path.read_bytes(), path
        if path.suffix == ".json":
            if "seal" in json.loads(path.read_bytes()):
                assert jurat.validate(path).valid, path
        elif path.suffix == ".yaml" and "reviews" in path.parts:
            assert jurat.validate(path).valid, path


@pytest.mark.parametrize("command", COMMANDS)
def test_a_disk_that_fills_at_any_write(commands, run, monkeypatch, command):
    write = Path.write_bytes
    for room in itertools.count():
        writes = []

        def write_until_full(path, data, room=room, writes=writes):
            writes.append(path)
            if len(writes) <= room:
                return write(path, data)
            write(path, data[: len(data) // 2])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(Path, "write_bytes", write_until_full)
        code, said = run(*commands[command], *(["--no-cache"] if command == "batch" else []))
        assert_nothing_is_half_written_or_secret()
        if len(writes) <= room:
            break
        assert code == 2 and "No space left on device" in said
    assert code == 0 and room >= 2


@pytest.mark.parametrize("command", COMMANDS)
def test_a_folder_that_cannot_be_written_is_named_before_any_call(commands, run, models, command):
    Path("out").write_text("A file in the folder's place stops even the superuser.")
    code, said = run(*commands[command])
    assert (code, models.requests) == (2, []) and "be written" in said


@pytest.mark.parametrize("command", ["review", "batch"])
def test_a_store_of_garbage_says_what_to_do(commands, run, models, command):
    Path(".jurat").mkdir()
    Path(".jurat/calls.sqlite").write_bytes(b"garbage" * 1000)
    code, said = run(*commands[command])
    assert (code, models.requests) == (2, []) and "delete it" in said


@pytest.mark.parametrize("command", ["review", "batch"])
@pytest.mark.parametrize("damage", ["substr(value, 1, 20)", "x'ff00fe'", "'[1]'", "replace(value, '\": 4', '\": 0')"])
def test_a_damaged_row_is_asked_again(commands, run, models, command, damage):
    run(*commands[command])
    with closing(sqlite3.connect(".jurat/calls.sqlite")) as store, store:
        store.execute(f"UPDATE results SET value = {damage}")
    for record in Path(".jurat/reviews").glob("*.json"):
        record.unlink()
    assert run(*commands[command])[0] == 0
    assert len(models.asked("judge")) == 4


@posix
@pytest.mark.parametrize("command", [*COMMANDS, "--help"])
def test_a_closed_pipe_is_no_verdict(commands, command):
    reader, writer = os.pipe()
    os.close(reader)
    with start(*commands.get(command, [command]), stdout=writer) as process:
        os.close(writer)
        said = process.stderr.read()
    assert process.returncode == 141 and "Error" not in said
    assert_nothing_is_half_written_or_secret()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk():
    with Path("/dev/full").open("w") as full, start("rubric", "list", stdout=full) as process:
        said = process.stderr.read()
    assert process.returncode == 2 and said.endswith("No space left on device\n") and said.count("\n") == 1


@posix
@pytest.mark.parametrize(("command", "role"), [("review", "extractor"), ("batch", "judge"), ("test", "challenger")])
def test_ctrl_c_during_a_call(commands, models, command, role):
    reached = threading.Event()
    models.when(role, lambda asked: reached.set() or models.hang(asked))
    # A shell starts a background job with Ctrl-C ignored.
    with start(*commands[command], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert reached.wait(60)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130 and "Interrupted" in said and "Traceback" not in said
    assert [path.name for path in Path().rglob("*.json")] == ["sarif.json"]


@pytest.mark.parametrize("command", ["review", "calibrate"])
def test_ctrl_c_during_a_write(commands, run, monkeypatch, command):
    def interrupted(path, data):
        path.write_text("half")
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    assert run(*commands[command])[0] == 130
    assert_nothing_is_half_written_or_secret()


@pytest.mark.parametrize("kind", [KeyError, EOFError, RecursionError])
def test_a_fault_of_our_own_is_no_verdict_and_quotes_nothing(commands, run, monkeypatch, kind):
    def broken(*_):
        raise kind(KEY)

    monkeypatch.setattr("jurat.engine.review.keep", broken)
    code, said = run(*commands["review"], "--report-only")
    assert code == 70 and kind.__name__ in said and "review.py:" in said and KEY not in said
    assert_nothing_is_half_written_or_secret()


@pytest.mark.parametrize("command", ["review", "batch", "test"])
@pytest.mark.parametrize("status", [None, 200, 400, 401])
def test_a_key_that_the_server_repeats_is_kept_nowhere(commands, run, models, command, status):
    echo = Raw(KEY, status=status) if status else lambda asked: json.dumps(sound(asked)).replace("It is there", KEY)
    models.when("judge", echo)
    code, said = run(*commands[command], "--json")
    assert code == (3 if status else 0) and KEY not in said
    assert_nothing_is_half_written_or_secret()


def test_nothing_is_paid_for_a_recording_that_cannot_be_saved(commands, run, models, monkeypatch):
    def refused(**_):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr("jurat.runs.fixtures.recording.TemporaryFile", refused)
    code, said = run(*commands["test"])
    assert (code, models.requests) == (2, []) and "Read-only" in said


def test_a_ctrl_c_that_lands_in_a_finaliser_is_not_lost(commands, run, monkeypatch):
    class Doomed:
        def __del__(self):
            raise KeyboardInterrupt

    def work(*_, **__):
        Doomed()
        for _ in range(3_000):
            time.sleep(0.01)

    monkeypatch.setattr("jurat.calibration.run.calibrate", work)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    code, said = run(*commands["calibrate"])
    signal.signal(signal.SIGINT, earlier)
    assert code == 130 and "Traceback" not in said
