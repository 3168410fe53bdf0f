"""Writes, with the product, a sample of all that 0.2.0 stores and 0.1.0 did not.

pytest tests/formats/make_samples_0_2.py
"""

import json
import os
import shutil
from pathlib import Path

from jurat.providers.trust import agree
from tests.support import checkouts, datasets
from tests.support.replies import defect, found, scored, sound
from tests.support.stored import SAMPLES_0_2, grant

RUBRIC = """\
id: backed
version: 1.0.0
scale: {min: 0, max: 1}
aggregation: all_pass
doubtful_counts: true
statuses:
  - {name: FAIL, outcome: fail, when: {overall_below: 1}}
  - {name: PASS, outcome: pass}
dimensions:
  - id: answer
    criteria:
      - {id: backed, question: Do the sources back it?}
"""
FIXTURE = """\
format_version: 1
rubric: rubric.yaml
dataset: rows.jsonl
author: human
judges: [compat/a]
quick: true
expect: {min_pass_rate: 0.5, floors: {backed: 0.5}}
"""
FILES = {
    "rubric.yaml": RUBRIC,
    "rows.fixture.yaml": FIXTURE,
    "answer.md": "The museum opened in the wrong year.\n\nIt has nine rooms.\n",
    "source.md": "The museum opened in 1989, with nine rooms.\n",
    "question.md": "When did it open?\n",
    "expected.md": "In 1989.\n",
    "ticket.md": "- [ ] Sets the limit\n- [ ] Says why (should)\n",
    "limit.patch": "--- a/limit.py\n+++ b/limit.py\n@@ -1 +1 @@\n-LIMIT = 10\n+LIMIT = wrong\n",
    "talk.json": '[{"role": "user", "content": "Is it?"}, {"role": "assistant", "content": "It is wrong."}]\n',
}


def judge(asked):
    """The word "wrong" is a defect, which conflicts with the first source."""
    wrong = asked.find("wrong")[:1]
    defects = [defect(wrong, "wrong", vs="S1" if asked.sources else "")] if wrong else []
    cited = wrong or asked.find()[:1]
    if asked.role == "extractor":
        return asked.answer(lambda _: found(cited, defects=defects))
    if asked.role == "judge":
        return asked.answer(lambda _: scored(int(not wrong), cited, vote="major", defects=defects * asked.quick))
    return sound(asked)


def test_write_the_samples(cli, models):
    assert not SAMPLES_0_2.exists(), "a sample is never written again"
    models.script = judge
    panel = f"--rubric rubric.yaml --author human --judge compat/a --base-url {models.url}"

    def run(line, *more, codes=(0,)):
        result = cli(*line.split(), *more)
        assert result.exit_code in codes, result.output
        return result.stdout

    Path("doc.md").unlink()
    checkouts.write(FILES)
    datasets.write("rows.jsonl", datasets.rows(2, wrong=[1]))
    datasets.write(
        "precedents.jsonl", [{"answer": "In May.", "verdict": "fail", "comment": "No month.", "marks": ["May"]}]
    )

    context = "--context source.md --input question.md --reference expected.md"
    review = f"review answer.md {panel} {context} --precedents precedents.jsonl"
    run(review, codes=(1,))
    Path("answer.md").write_text(FILES["answer.md"].replace("nine", "9"), encoding="utf-8")
    defect_id = json.loads(run(f"{review} --json", codes=(1,)))["defects"][0]["id"]
    run(f"dismiss answer.md {defect_id} --by Ada --reason", "It is a figure of speech.", codes=(0, 1, 4))
    run("label answer.md fail --by Bo --comment", "It gives no year.")
    run("pin answer.md")

    run(f"review --diff limit.patch {panel} --rubric ticket.md", codes=(1,))
    run(f"review talk.json {panel} --quick", codes=(1,))

    Path("before.json").write_text(run(f"batch rows.jsonl {panel} --json --out scratch", codes=(1,)), encoding="utf-8")
    run(f"batch rows.jsonl {panel} --min-pass-rate 0.5 --min-pass-rate backed=0.5 --baseline before.json --by topic")
    run(f"test rows.fixture.yaml --record --save-baseline baseline.json --base-url {models.url}")

    datasets.write("many.jsonl", [row | {"question": f"Is {row['id']}?"} for row in datasets.rows(30, range(10))])
    run(f"batch many.jsonl {panel} --quick --precedents precedents.jsonl --out many", codes=(1,))
    checkouts.write({"people.csv": "id,verdict\n" + "".join(f"r{n},{('pass', 'fail')[n < 10]}\n" for n in range(30))})
    run("calibrate --human people.csv --judges many --save calibration.json --report many/page.html")

    agree(grant())
    shutil.copytree(os.environ["XDG_CONFIG_HOME"], "config")
    for folder in ("many", "scratch", ".jurat/reviews/history"):
        shutil.rmtree(folder)
    for spare in ("many.jsonl", "people.csv", "before.json", ".jurat/reviews/*.md", ".jurat/reviews/*.yaml"):
        for path in Path().glob(spare):
            path.unlink()
    Path(".jurat").rename("state")  # which git would ignore
    shutil.copytree(".", SAMPLES_0_2, ignore=shutil.ignore_patterns("*.lock", "*.sqlite*", "*.html", ".gitignore"))
