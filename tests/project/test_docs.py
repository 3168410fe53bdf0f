"""The manual's links lead somewhere, its names exist and its examples run. docs/contributing.md has the convention."""

import csv
import glob
import io
import json
import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir
from functools import cache
from pathlib import Path

import click
import openpyxl
import pytest
import yaml
from click.testing import CliRunner
from markdown_it import MarkdownIt

import jurat
from jurat.apps.cli import add_commands, main
from jurat.artifact.checks.links import check_links
from jurat.artifact.read import read_artifact
from jurat.artifact.rows import files_of
from jurat.common.config import read_config
from jurat.runs.fixtures.fixture import load_fixture
from tests.support.fakes import Models
from tests.support.replies import scored
from tests.support.samples import DOCUMENT, REPO, RUBRIC

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (REPO / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES)

JUDGES = ["anthropic/claude-sonnet-5-6", "openai/gpt-6.2-sol"]
CONFIG = f'author = "human"\nrubric = "adr"\n[panel]\njudges = {json.dumps(JUDGES)}\n'
LABELLED = [f"docs/adr-{number}.md" for number in range(1, 12)]
DOCUMENTS = ["design.md", "adr.md", "designs/a.md", "docs/decisions/0042.md", "docs/adr-14.md", "docs/adr-15.md"]


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse((REPO / page).read_text("utf-8"))


def blocks(page):
    """Each fenced block's language, file name and text."""
    return [(*t.info.partition(" ")[::2], t.content) for t in tokens(page) if t.type == "fence"]


def spans(page):
    return [span.content for token in tokens(page) for span in token.children or () if span.type == "code_inline"]


add_commands()


def options_of(command):
    return {"--help", *(name for option in command.params for name in (*option.opts, *option.secondary_opts))}


def every_option(command=main):
    below = [command.get_command(None, name) for name in command.list_commands(None)] if is_group(command) else []
    return options_of(command).union(*map(every_option, below))


def is_group(command):
    return isinstance(command, click.Group)


def unknown_in(line):
    """What a command line, or a synopsis of one, names that does not exist."""
    words, command = re.sub(r"[\[\]]", " ", line.partition(" #")[0]).split()[1:], main
    while is_group(command) and words and words[0][0].islower():
        if (command := command.get_command(None, name := words.pop(0))) is None:
            return [name]
    return [word for word in words if re.match(r"--?[a-z]", word) and word.split("=")[0] not in options_of(command)]


@each_page
def test_links_lead_somewhere(page, monkeypatch):
    monkeypatch.chdir(REPO)
    assert list(check_links(files_of(read_artifact([page]))[0])) == []


@each_page
def test_commands_options_and_python_names_exist(page):
    lines = [line.removeprefix("$ ") for _, _, text in blocks(page) for line in text.splitlines()] + spans(page)
    assert {line: unknown for line in lines if line.startswith("jurat ") and (unknown := unknown_in(line))} == {}
    alone = {option for span in spans(page) if span.startswith("--") for option in re.findall(r"--[a-z][\w-]*", span)}
    plugin = (REPO / "agents/jurat/runs/fixtures/plugin.py").read_text("utf-8")
    assert {option for option in alone - every_option() if option.removeprefix("--jurat-") not in plugin} == set()
    for span in spans(page):
        if (name := re.match(r"jurat(\.\w+)+", span)) and name[0] not in ("jurat.toml", "jurat.sarif"):
            pkgutil.resolve_name(name[0])


def test_the_check_of_commands_can_fail():
    lines = ["jurat reveiw a.md", "jurat rubric mend", "jurat lock a.md [--chek]", "jurat rubric show R [--overlay R]"]
    assert [unknown_in(line) for line in lines] == [["reveiw"], ["mend"], ["--chek"], []]


def test_the_python_page_lists_exactly_the_public_functions():
    cells = re.findall(r"^\| (`.*?) \|", (REPO / "docs/python.md").read_text("utf-8"), re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(cells))) == {name for name in jurat.__all__ if name.islower()}


def judge(asked):
    """1 is on every scale. In adr-15 the judges differ on one criterion, which a person can then settle."""
    differs = "adr-15" in asked.passages[1] and "claude" in asked.model
    everything = [[min(asked.passages), max(asked.passages)]]
    return asked.answer(lambda name: scored(4 if differs and name == "scope" else 1, everything))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def sheet(who, rows):
    return f"item,criterion,{who},score\n" + "".join(f"{','.join(map(str, row))}\n" for row in rows)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """A project with the files that the pages name, some of them reviewed and labelled. Its vendors are on loopback."""
    folder, models = tmp_path_factory.mktemp("sample"), Models()
    models.when("judge", judge)
    with pytest.MonkeyPatch.context() as patch, chdir(folder):
        for name in list(os.environ):
            if name.startswith(("OPENAI_", "ANTHROPIC_", "JURAT_", "TYPESAFE_", "GITHUB_")):
                patch.delenv(name)
        for vendor, url in (("ANTHROPIC", models.url.removesuffix("/v1")), ("OPENAI", models.url)):
            patch.setenv(f"{vendor}_API_KEY", "test-key")
            patch.setenv(f"{vendor}_BASE_URL", url)
        shutil.copytree(REPO / "fixtures", "fixtures")
        shutil.copy("fixtures/checklist/checklist.md", ".")
        write("jurat.toml", CONFIG)
        for name in (*DOCUMENTS, *LABELLED):
            write(name, DOCUMENT.replace("PostgreSQL\n", f"PostgreSQL ({name})\n", 1))
        assert jurat.batch(["design.md", "docs/adr-*.md"]).outcomes.keys() <= {"fail", "diverged"}
        criteria = ("purpose", "scope")  # only two, to keep the fits quick
        people = [(item, name, "Bo", 1 + len(item + name) % 3) for item in LABELLED for name in criteria]
        write(".jurat/labels.csv", sheet("rater", people))
        book = openpyxl.Workbook()
        for row in [("item", "criterion", "rater", "score"), *people]:
            book.active.append(row)
        book.save("people.xlsx")
        for name in ("judges.csv", "new.csv"):
            write(name, sheet("judge", [(*row[:2], model, row[3] + 1) for row in people for model in JUDGES]))
        write("items.jsonl", "".join(json.dumps({"id": item, "group": item}) + "\n" for item in LABELLED))
        write("verdicts.csv", "item,verdict\ndesign.md,pass\n")
        yield folder
    models.close()


class Terminal(io.BytesIO):
    def isatty(self):
        return True


def run_shell(text):
    for line in text.splitlines():
        command, _, target = line.partition(" #")[0].partition(" > ")
        if line.startswith("cd "):
            os.chdir(command[3:])
        elif line.startswith("jurat "):
            words = []
            for word in shlex.split(command)[1:]:
                words += sorted(glob.glob(word)) if "*" in word and f" {word}" in line else [word]  # noqa: PTH207
            if words[0] == "init":  # its reader has none yet
                Path("jurat.toml").unlink()
            result = CliRunner().invoke(main, words, input=Terminal(b"y\n"), catch_exceptions=False)
            # A scripted review may well not pass. `improve` has too few records here, and says so with 3.
            judges = words[0] in (
                "review",
                "batch",
                "test",
                "queue",
                "settle",
                "override",
                "sign-off",
                "lock",
                "rescore",
            )
            allowed = (0, 1, 4) if judges else (0, 3) if words[0] == "improve" else (0,)
            assert result.exit_code in allowed, f"{line}\n{result.output}"
            if target:
                write(target.strip(), result.stdout)


def run_python(text):
    if "def test_" not in text:
        exec(text, {"__name__": "example"})
        return
    write("test_example.py", text)
    command = [sys.executable, "-m", "pytest", "test_example.py", "--jurat-record", "--allow-hosts=127.0.0.1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout


def load_yaml(text):
    data, base = yaml.safe_load(text), yaml.safe_load(RUBRIC)
    if "expect" in data:
        write("example.fixture.yaml", text)
        load_fixture(Path("example.fixture.yaml"))
    elif "author_model" in data:
        assert read_artifact([jurat.Inline(f"---\n{text}---\n{DOCUMENT}")]).sources[0].authors
    elif not any(key in data for key in ("jobs", "repos")):  # GitHub's and pre-commit's, which test_action.py has
        if isinstance(data, list):
            base["dimensions"][0]["criteria"] += data
        whole = "version" in data
        write("example.yaml", text if whole else yaml.safe_dump(base | data if isinstance(data, dict) else base))
        jurat.load_rubric("example.yaml")


def load_toml(text):
    if "tool" not in tomllib.loads(text):
        write("example.toml", text)
        read_config(Path("example.toml"))


def load_manifest(text):
    write("example.jsonl", text)
    batch = jurat.batch("example.jsonl", rubric="adr", judges=JUDGES[:1])  # a page's `jurat init` leaves no rubric
    assert batch.outcomes.keys() <= {"pass", "conditional", "fail"}


def load_checklist(text):
    write("example.md", text)
    jurat.load_rubric("example.md")


def load_csv(text):
    assert len({len(row) for row in csv.reader(text.splitlines())}) == 1


LANGUAGES = {
    "sh": run_shell,
    "python": run_python,
    "yaml": load_yaml,
    "toml": load_toml,
    "json": json.loads,
    "jsonl": load_manifest,
    "csv": load_csv,
    "markdown": load_checklist,
    "text": str,
    "mermaid": str,
}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)])
def test_examples_run(page, sample, tmp_path, monkeypatch):
    shutil.copytree(sample, tmp_path, dirs_exist_ok=True)
    (tmp_path / ".git").mkdir()  # so that jurat.toml is found from a folder below
    monkeypatch.chdir(tmp_path)
    for _, name, text in blocks(page):
        if name:
            write(name, text)
    for language, _, text in blocks(page):
        assert language in LANGUAGES, f"mark each block as one of {', '.join(LANGUAGES)}"
        LANGUAGES[language](text)
        os.chdir(tmp_path)
