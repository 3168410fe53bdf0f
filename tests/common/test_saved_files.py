"""Files as people save or type them give the clean file's result, or a message that names the cause."""

import io
import zipfile
from pathlib import Path

import pytest

import jurat
from jurat.artifact.read import read_artifact
from jurat.calibration.sheets import latest, read_items
from jurat.common.config import Config, load_config
from jurat.common.errors import InputError
from jurat.common.files import parse_yaml
from jurat.common.tables import read_grids, read_table
from jurat.importing import import_rubric
from jurat.people.score_sheets import read_entries
from jurat.people.scoring import score
from jurat.rubric.load import load_rubric
from jurat.runs.batch.discovery import find_items
from jurat.runs.fixtures.fixture import load_fixture
from tests.support import word
from tests.support.samples import RUBRIC
from tests.support.workbooks import workbook

pytestmark = pytest.mark.usefixtures("project")

SHEET = "item,criterion,rater,score\nmy plan,decision,Ann,3\nmy plan,options,Ann,3\nmy plan,rollback,Ann,3\n"


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


@pytest.mark.parametrize(
    "sheet",
    [
        f"```csv\n{SHEET}```\n",
        *(SHEET.replace("3", three) for three in ("3E+00", "３．０", '"3,0"')),
        *(SHEET.replace("my plan", item, 1) for item in ("my\xa0plan", "my  plan", "my plan\0")),
        *(SHEET.replace("options", name) for name in ("Options.", "ｏｐｔｉｏｎｓ")),
    ],
)
def test_a_score_sheet(sheet):
    verdicts = score(write("a.csv", sheet), rubric="rubric.yaml")
    assert {item: (each.status, each.overall) for item, each in verdicts.items()} == {"my plan": ("accept", 3)}


def dated(*rows):
    return read_entries(write("a.csv", "\n".join(["item,criterion,rater,score,date", *rows])), "rater")


@pytest.mark.parametrize("date", ["10/03/2026", "10.03.2026", "10 Mar 2026", "46091", "", "9999-12-31"])
def test_an_unclear_date_is_refused_only_where_it_decides(date):
    assert len(latest(dated(f"a,c,Ann,1,{date}", "b,c,Ann,5,2026-02-01"), Path())) == 2
    with pytest.raises(InputError, match=r"line 2: .* Write dates as"):
        latest(dated(f"a,c,Ann,1,{date}", "a,c,Ann,5,2026-02-01"), Path())


def test_dates_with_the_year_first_are_compared():
    entries = dated("a,c,Ann,1,2026/03/10", "a,c,Ann,5,2026/02/01", "b,c,Ann,5,1/2/2026")
    assert [entry.text for entry in latest(entries, Path())] == ["1", "5"]


def test_json_lines_from_a_data_frame():
    (item,) = read_items(write("a.jsonl", '{"ID": 12.0, "group": NaN, "author": ["a", "b"], "picked": "true"}'))
    assert (item.id, item.group, item.authors, item.picked) == ("12", None, ("a", "b"), True)
    assert find_items([str(write("a.jsonl", '{"id": 12.0, "text": "Words"}'))], {}, Config(), [])[1][0].name == "12"
    with pytest.raises(InputError, match="duplicate key"):
        list(read_items(write("a.jsonl", '{"id": 1, "id": 2}')))


def test_a_category_is_one_however_it_is_typed():
    table = "Criterion,Category\nA,Writing\nB,WRITING\nC,Writing.\nD,C++\nE,C#\n"
    draft = import_rubric(write("a.csv", table), "draft.yaml")
    assert [(d.name, len(d.criteria)) for d in draft.dimensions] == [("Writing", 3), ("C++", 1), ("C#", 1)]


def test_a_fixture_keeps_what_was_typed():
    text = """format_version: 1\nrubric: adr\ntitle: 1.10\nrepeats: "2"\nsubject: {command: [echo, 1.10, true, no]}
expect: {must_fail: [1.10], overall: ["0.1", 3], scores: {1.10: {min: 2}}, human_review: no}"""
    spec = load_fixture(write("a.yaml", text)).spec
    assert (spec.title, spec.repeats, spec.subject.command) == ("1.10", 2, ("echo", "1.10", "true", "no"))
    assert (spec.expect.must_fail, str(spec.expect.overall), spec.expect.human_review) == (("1.10",), "0.1 to 3", False)
    assert spec.expect.scores["1.10"].min == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```yaml\na: 1\n```", "Remove the ```"),
        ("a:\xa0b\nc: d", "Line 1 holds a tab or a no-break space"),
        ("a: 1\na: 2", "repeated"),
        *((f"a: !!{value}", "not valid YAML") for value in ("bool x", "int ''", "timestamp x", "set {a}", "map [a]")),
    ],
)
def test_yaml_that_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_yaml(text, "a.yaml")


def test_what_cannot_be_seen_is_named():
    write("jurat.toml", 'author =\xa0"human"')
    with pytest.raises(InputError, match="no-break space"):
        load_config()
    with pytest.raises(InputError, match="line 2 holds a NUL"):
        read_artifact([write("a.md", "# A\nWords\0")])


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "#" * 2_000_001, "2,000,000 characters"),
        ("a.yaml", f"a: &a {'x' * 100_000}\nb: [{'*a,' * 1_001}]", "2,000,000 values"),
        ("a.yaml", "[" * 101, "100 levels|nesting depth"),
        ("a.yaml", RUBRIC + "      - {id: a, question: b}\n" * 1_998, "2,000 criteria"),
        ("a.md", "- [ ] a\n" * 30_001, "30,000 lines"),
        ("a.md", "".join(f"{'  ' * depth}- [ ] a\n" for depth in range(21)), "20 levels"),
    ],
    ids=range(6),
)
def test_a_rubric_past_a_limit(name, text, cause):
    with pytest.raises(InputError, match=cause):
        load_rubric(write(name, text))


def test_a_checklist_at_the_limit_of_nesting_loses_no_item():
    text = "".join(f"{'  ' * depth}- [ ] a\n" for depth in range(20)) + "\n## More\n\n- [ ] b\n"
    assert len(load_rubric(write("a.md", text)).criteria) == 21


def test_inheritance_that_doubles_at_each_step():
    for step in range(40):
        write(f"{step}.yaml", f"id: r{step}\nversion: 1.0.0\ninherits: [{step + 1}.yaml, ./{step + 1}.yaml]")
    write("40.yaml", RUBRIC)
    with pytest.raises(InputError, match="100 inherited files"):
        load_rubric("0.yaml")


@pytest.mark.parametrize("read", [lambda path: read_table(path, ["item"]), lambda path: read_grids(path, len)])
def test_a_table_past_a_limit(monkeypatch, read):
    monkeypatch.setattr("jurat.common.sheets.MAX_ROWS", 100)
    monkeypatch.setattr("jurat.common.sheets.MAX_CELLS", 1_000)
    source = zipfile.ZipFile(io.BytesIO(workbook(SHEET)))
    with zipfile.ZipFile("far.xlsx", "w") as book:
        for name in source.namelist():
            book.writestr(
                name,
                source.read(name).replace(b"</sheetData>", b'<row r="999"><c r="A999"><v>1</v></c></row></sheetData>'),
            )
    long, wide = write("long.csv", "item\n" + "a\n" * 101), write("wide.csv", "item" + "," * 100 + "\na" * 10)
    for path in (long, wide, Path("far.xlsx")):
        with pytest.raises(InputError, match="100 rows or 1,000 cells"):
            read(path)


def test_other_limits(monkeypatch):
    monkeypatch.setattr("jurat.runs.batch.item.MAX_ITEMS", 2)
    monkeypatch.setattr("jurat.artifact.readers.word_package.MAX_TAGS", 100)
    for manifest in (write("a.csv", "text\na\nb\nc\n"), write("a.jsonl", "{}\n" * 3)):
        with pytest.raises(InputError, match="limit of 2 artifacts"):
            jurat.estimate_batch(str(manifest))
    with pytest.raises(InputError, match="100 XML tags"):
        read_artifact([write("a.docx", word.build("<p/>" * 100))])
    with pytest.raises(InputError, match="2,000 criteria"):
        import_rubric(write("a.csv", "Criterion\n" + "".join(f"a{n}\n" for n in range(2_001))), "draft.yaml")


@pytest.mark.parametrize("link", ["[*a{}]", "{{<<: *a{}}}"])
def test_aliases_count_towards_the_depth(link):
    def chain(length):
        return "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {link.format(n)}\n" for n in range(length))

    assert len(parse_yaml(chain(98), "a.yaml")) == 99
    with pytest.raises(InputError, match="100 levels"):
        parse_yaml(chain(99), "a.yaml")
