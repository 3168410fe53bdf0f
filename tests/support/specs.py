"""A small spec with counted rows, and its review."""

import json
import re
from pathlib import Path

import httpx
import jsonschema
import pytest

import jurat
from tests.support.replies import Asked

URL = "http://127.0.0.1:9/v1"


RUBRIC = """\
id: rows
version: 1.0.0
scale: {min: 0, max: 1}
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
row_questions:
  - {id: vague, tables: [Requirements], question: Does the requirement use a vague word?}
  - {id: testable, tables: [Requirements], where: {Priority: [Must]}, question: Can it be tested?, flag_on: "no"}
dimensions:
  - id: all
    criteria:
      - {id: precise, question: Are the rows precise?, count: {questions: [vague, testable], shares: [0]}}
"""


def write_spec(*rows):
    table = "\n".join(["| ID | Priority | Text |", "|---|---|---|", *(f"| {' | '.join(row)} |" for row in rows)])
    text = f"# Search\n\n## Glossary\n\nPromptly means within 200 ms.\n\n## Requirements\n\n{table}\n"
    Path("spec.md").write_text(text, encoding="utf-8")
    Path("rows.yaml").write_text(RUBRIC, encoding="utf-8")


@pytest.fixture
def run(project, httpx2_mock):
    """Review with a model that finds "fast" vague and is unsure of "nice". `spoil` may change its reply."""
    write_spec(("R-1", "Must", "Search replies promptly."), ("R-2", "Should", "Search is fast."))

    def review(spoil=lambda reply: reply):
        def answer(request):
            body = json.loads(request.content)
            text, schema = body["messages"][-1]["content"], body["response_format"]["json_schema"]["schema"]
            review.texts.append(text)
            rows = dict(re.findall(r"^(\S+) \(Requirements\): (.*)", text, re.MULTILINE))
            vague = {key: "yes" if "fast" in row else "lean_no" if "nice" in row else "no" for key, row in rows.items()}
            reply = Asked("a", text, body).rows(lambda question, row: vague[row] if question == "vague" else "yes")
            jsonschema.validate(reply, schema)
            if isinstance(reply := spoil(reply), httpx.Response):
                return reply
            choice = {"finish_reason": "stop", "message": {"content": json.dumps(reply)}}
            return httpx.Response(200, json={"model": "a", "choices": [choice]})

        httpx2_mock.post(f"{URL}/chat/completions").mock(side_effect=answer)
        return jurat.review("spec.md", rubric="rows.yaml", author="human", judges=["compat/a"], base_url=URL)

    review.texts = []
    return review
