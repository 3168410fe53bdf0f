"""Rows in the shapes that evaluation tools save them."""

import csv
import json
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jurat.artifact.dataset.criteria import own_rubric
from jurat.artifact.dataset.read import read_dataset
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError

SOURCES = ["a | b", "it's c"]
ASKED = [{"role": "user", "content": "Q"}]
TALK = [*ASKED, {"role": "assistant", "content": "A"}]
SPAN = {"mlflow.spanType": '"RETRIEVER"', "mlflow.spanOutputs": json.dumps([{"page_content": s} for s in SOURCES])}
SHAPES = {
    "ragas": {"user_input": "Q", "response": "A", "reference": "R", "retrieved_contexts": SOURCES},
    "early ragas": {"question": "Q", "answer": "A", "ground_truth": "R", "contexts": SOURCES},
    "deepeval": {
        "input": "Q",
        "actual_output": "A",
        "expected_output": "R",
        "retrieval_context": [{"context": SOURCES[0], "source": None}],
        "context": SOURCES,
    },
    "mlflow": {
        "inputs": {"question": "Q"},
        "outputs": "A",
        "expectations": {"expected_response": "R"},
        "trace": {"data": {"spans": [{"attributes": SPAN}]}},
    },
    "braintrust": {"input": {"question": "Q", "context": SOURCES}, "output": "A", "expected": "R"},
    "azure": {"query": "Q", "response": "A", "ground_truth": "R", "context": SOURCES},
    "vertex": {"prompt": "Q", "response": "A", "reference": "R", "context": SOURCES},
    "inspect": {"input": ASKED, "output": "A", "target": "R", "context": SOURCES},
    "langsmith": {"inputs": {"q": "Q"}, "outputs": {"answer": "R"}, "output": "A", "context": SOURCES},
    "langsmith run": {"inputs.q": "Q", "outputs.answer": "A", "reference_outputs.answer": "R", "context": SOURCES},
    "typed": {"Question": "Q", "Actual Output": "A", "Ground-Truth": "R", "Contexts ": SOURCES},
}


def saved(rows, form):
    if form == "dicts":
        return rows
    if form == "frame":
        return pytest.importorskip("pandas").DataFrame(rows)
    path = Path(f"rows.{form.split()[-1]}")
    if form.endswith("csv"):
        write = repr if form == "pandas csv" else json.dumps
        cells = [{key: it if isinstance(it, str) else write(it) for key, it in row.items()} for row in rows]
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(cells)
    else:
        path.write_text(json.dumps(rows) if form == "json" else "".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def read_one(row, **columns):
    (found,) = read_dataset([row], columns)
    return found


@pytest.mark.parametrize("form", ["jsonl", "json", "csv", "pandas csv", "dicts", "frame"])
def test_every_tools_columns_need_no_mapping(project, form):
    for name, shape in SHAPES.items():
        (row,) = read_dataset(saved([shape | {"model": "m", "topic": "tax"}], form))
        found = (row.problem, row.input, row.output, row.reference, row.sources, row.authors, row.others)
        assert found == ("", "Q", "A", "R", tuple(SOURCES), ("m",), {"topic": "tax"}), name


@pytest.mark.parametrize(
    "row",
    [
        {"messages": TALK},
        {"messages": TALK, "output": "A"},
        {"turns": TALK},
        {"conversation": {"messages": TALK}},
        {"conversation_history": TALK},
        {"outputs": {"messages": TALK}},
        {"user_input": [{"type": "human", "content": "Q"}, {"type": "ai", "content": "A"}]},
        {"conversations": [{"from": "human", "value": "Q"}, {"from": "gpt", "value": "A"}]},
    ],
)
def test_a_conversation_is_the_artifact(project, row):
    (found,) = read_dataset(saved([row], "csv"))
    assert ([part.name for part in found.artifact], len(found.conversation)) == (["conversation.json"], 2)


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": [*TALK, *ASKED], "completion": "B"},
        {"messages": [*TALK, *ASKED], "output": "B"},
        {"conversation_history": TALK, "prompt": "Q", "response": "B"},
    ],
)
def test_turns_that_await_a_reply_are_the_input_and_earn_no_credit(row):
    found = read_one(row)
    assert (found.conversation, found.output, "assistant: A" in found.input) == (None, "B", True)


def test_a_system_prompt_beside_the_messages_is_part_of_them():
    row = read_one({"system": "Never give a refund.", "messages": TALK})
    assert (read_artifact(row.artifact).passages[0].text.endswith("Never give a refund."), row.others) == (True, {})
    assert read_one({"system": "B", "turns": 2, "output": "A"}).others == {"system": "B", "turns": 2}


def test_a_reply_that_is_not_in_the_conversation_is_reviewed_with_it():
    assert [part.name for part in read_one({"messages": TALK, "output": "B"}).artifact] == [
        "conversation.json",
        "output.md",
    ]


@pytest.mark.parametrize(
    ("cell", "sources"),
    [
        (None, None),
        ("", None),
        ([], ()),
        ("[]", ()),
        ("a|b", ("a|b",)),
        ("[1]", ("[1]",)),
        ("[a] b [c]", ("[a] b [c]",)),
    ],
)
def test_no_sources_differ_from_an_empty_list_of_them(cell, sources):
    assert read_one({"output": "A", "contexts": cell}).sources == sources


def test_an_outputs_own_words_are_never_its_sources():
    assert read_one({"output": {"answer": "A", "sources": ["A"]}}).sources is None


@pytest.mark.parametrize(
    "row", [{"output": ""}, {"output": None}, {"output": "\u200b\n"}, {"output": float("nan")}, {"messages": ASKED}]
)
def test_an_empty_output_is_no_bad_input(row):
    assert (read_one(row).is_empty, read_one(row).problem) == (True, "")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"rubric": "It must be kind."}, [("It must be kind.", 1, False)]),
        ({"rubric": "our team rules for tone.yaml"}, []),
        ({"rubrics": {"tone": "Is kind"}}, [("Is kind", 1, False)]),
        ({"rubrics": [{"criterion": "Rude", "points": -2.5, "tags": []}]}, [("Rude", Fraction(-5, 2), False)]),
        ({"expectations": {"must": ["Greet"], "must_not": "Swear"}}, [("Greet", 1, False), ("Swear", 1, True)]),
        ({"expectations.guidelines": '["Be brief"]'}, [("Be brief", 1, False)]),
        ({"expectations": {"expected_facts": ["X"]}}, [("The output states or implies this fact: X", 1, False)]),
        (
            {"rubrics": {"score1_description": "Bad", "score2_description": "Good"}},
            [("Which description fits the output?", 1, False)],
        ),
    ],
)
def test_a_rows_own_criteria(cells, expected):
    assert [(own.text, own.points, own.forbidden) for own in read_one({"output": "A"} | cells).criteria] == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"answer": "A", "response": "B"}, "--column output=answer"),
        ({"output": "A", "question": "Q", "prompt": "P"}, "could be the input"),
        ({"answer": "R", "model_output": "A"}, "could be the output"),
        ({"messages": TALK, "answer": "R"}, "or the expected answer"),
        ({"inputs": {"q": "Q"}, "outputs": {"answer": "R"}}, "or the reference answer"),
        ({"prompt": ASKED, "rubrics": ["Is kind"]}, "no column of outputs"),
    ],
)
def test_an_ambiguous_column_refuses_the_data_set(row, cause):
    with pytest.raises(InputError, match=cause):
        read_one(row)


def test_a_chosen_column_sets_the_usual_ones_aside():
    row = read_one({"answer": "R", "response": "A", "target": "fr"}, output="response", reference="")
    assert (row.output, row.reference, row.others) == ("A", None, {"answer": "R", "target": "fr"})


def test_a_bad_line_is_named_and_stops_no_other(project):
    lines = [
        b'{"output": "A"}',
        b'{"output": "cut',
        b"",
        b"[]",
        b'{"topic": 1}',
        b'{"messages": "Hi"}',
        b'{"output": "B"}',
    ]
    Path("rows.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(lines))
    found = [row.output or row.problem.partition(":")[0] for row in read_dataset("rows.jsonl")]
    assert found == ["A", *(f"rows.jsonl, line {line}" for line in (2, 4, 5, 6)), "B"]


COLUMNS = [
    "id",
    "output",
    "outputs",
    "messages",
    "input",
    "user_input",
    "contexts",
    "trace",
    "reference",
    "rubrics",
    "expectations",
    "model",
]
KEYS = st.sampled_from([*COLUMNS, "role", "content", "criterion", "points", "data", "spans"])
LEAVES = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", "user", "assistant", "[{}]"])
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3))


@given(st.dictionaries(st.sampled_from(COLUMNS), VALUES, max_size=4))
def test_any_row_is_read_or_refused_with_a_reason(cells):
    try:
        row = read_one(cells)
    except InputError as error:
        assert "--column" in str(error)
    else:
        assert row.problem or row.artifact


@pytest.mark.parametrize("name", ["faithbench", "ragtruth", "airline"])
def test_public_data_sets_load_as_they_are(shared, name):
    rows = list(read_dataset(shared / "data" / name / "items.jsonl", {"input": "goal"} if name == "airline" else {}))
    assert all(row.id and row.input and row.authors and (row.sources or row.conversation) for row in rows)


@pytest.mark.parametrize("role", ["bot", "agent", "Assistant "])
def test_a_reply_counts_under_any_name_that_a_transcript_may_give_the_assistant(role):
    row = read_one({"messages": [{"role": "user", "content": "Sum?"}, {"role": role, "content": "Four"}]})
    assert [p.text for p in read_artifact(row.artifact).passages if p.kind == "own"] == ["Assistant (turn 2): Four"]


def test_an_output_that_lists_users_is_no_conversation():
    users = [{"role": "user", "name": "Ann"}]
    assert json.loads(read_one({"output": users}).output) == users


@pytest.mark.parametrize("message", [{"role": "user", "text": "Sum?"}, {"type": "human", "data": {"content": "Sum?"}}])
def test_an_input_of_one_message_is_never_lost(message):
    assert "Sum?" in read_one({"input": [message], "output": "Four"}).input


def test_no_criterion_takes_the_id_of_another():
    row = read_one({"output": "Done", "criteria": ["Step 3", "Step", "Step!"]})
    assert [each.question for each in own_rubric(row.criteria).criteria.values()] == ["Step 3", "Step", "Step!"]
