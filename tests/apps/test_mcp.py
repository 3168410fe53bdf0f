"""`jurat mcp`, through the SDK's own client."""

import asyncio
import json
import shutil
import sys
from pathlib import Path
from typing import get_args

import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from jurat.apps.mcp.answers import Step
from jurat.apps.mcp.server import create_server
from jurat.common.files import parse_yaml
from jurat.record.formats import seal_of
from tests.support.fakes import Raw
from tests.support.replies import scored
from tests.support.samples import DOCUMENT, REPO, RUBRIC

ASK = {"paths": ["doc.md"], "author": "writer-1", "rubric": "rubric.yaml"}


@pytest.fixture
def call(project, models, monkeypatch):
    """A server in `root`, beside a folder `private` that it must not read."""
    for folder in ("root", "private"):
        Path(folder).mkdir()
    for name in ("doc.md", "rubric.yaml"):
        shutil.move(name, "root")
    Path("private/notes.md").write_text("# Notes\n\nConfidential.\n")
    Path("private/base.yaml").write_text(RUBRIC.replace("small", "base").replace("clear?", "Confidential?"))
    Image.new("RGB", (99, 99)).save("private/plan.png")
    monkeypatch.chdir("root")
    monkeypatch.setenv("HOME", str(project))
    Path("link.md").symlink_to("../private/notes.md")
    Path("linked").symlink_to("../private")
    server = create_server(judges=["compat/a", "compat/b"], base_url=models.url)

    async def ask(tool, arguments):
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    return lambda tool, **arguments: asyncio.run(ask(tool, arguments))


def test_over_standard_input_and_output(models):
    async def session():
        command = ["-m", "jurat", "mcp", "--judge", "compat/a", "--base-url", models.url]
        async with Client(StdioServerParameters(command=sys.executable, args=command)) as client:
            tools = (await client.list_tools()).tools
            review = (await client.call_tool("review", ASK)).structured_content
            return tools, review, (await client.call_tool("validate", {"path": review["record"]})).structured_content

    tools, review, validation = asyncio.run(session())
    assert {tool.name: set(tool.input_schema["properties"]) for tool in tools} == {
        "review": {"paths", "author", "rubric", "overlays", "context"},
        "validate": {"path"},
        "list_rubrics": set(),
    }
    assert (review["next"], review["status"], validation["state"]) == ("done", "accept", "valid")


def test_the_rubric_list(call):
    assert "adr" in [each["name"] for each in call("list_rubrics").structured_content["result"]]


@pytest.mark.parametrize(("score", "step"), [(2, "revise"), (1, "stop_for_a_person"), (None, "stop_unverified")])
def test_the_result_says_what_to_do_next(call, models, score, step):
    models.when("judge", (lambda a: a.answer(lambda _: scored(score, a.find()[:1]))) if score else Raw(status=400))
    result = call("review", **ASK).structured_content
    assert result["next"] == step and (not score or result["fix"][0]["text"] == "Say more.")


def test_the_author_must_be_declared_and_never_judges(call, models):
    Path("doc.md").write_text(f"---\nauthor_model: human\n---\n{DOCUMENT}")
    assert call("review", paths=["doc.md"], rubric="rubric.yaml").is_error
    assert all(call("review", **ASK | {"author": author}).is_error for author in (" ", ",", "compat/a"))
    assert models.requests == []


def test_the_caller_chooses_no_model_or_address(call, models):
    call("review", **ASK, judges=["compat/c"], base_url=models.url + "/other")
    assert {asked.model for asked in models.requests} == {"a", "b"}
    Path("jurat.toml").write_text(f'[endpoints.compat]\nbase_url = "{models.url}/other"\n')
    assert "restart" in call("review", **ASK).content[0].text


def test_no_path_leaves_the_folder(call, models, project):
    ways = ["../private/notes.md", "../absent.md", str(project / "private"), "~/private/notes.md", "link.md", "linked"]
    ways += ["linked/*.md", "*/notes.md", "*.md", "**/../private/notes.md", "..", "linked/../private/notes.md"]
    asks = [{field: [way]} for way in ways for field in ("paths", "context")]
    asks += [{"rubric": "../private/base.yaml"}, {"overlays": ["linked/base.yaml"]}]
    results = [*(call("review", **ASK | ask) for ask in asks), call("validate", path="linked/base.yaml")]
    assert all(result.is_error and "leads outside" in result.content[0].text for result in results)
    assert models.requests == []


@pytest.mark.parametrize("parent", ["../private/base.yaml", "linked/base.yaml", "base", "base@9.0.0"])
def test_no_rubric_inherits_from_outside(call, parent):
    Path("middle.yaml").write_text(f"id: middle\nversion: 1.0.0\ninherits: ['{parent}']\n")
    Path("child.yaml").write_text("id: child\nversion: 1.0.0\ninherits: [middle]\n")
    for result in (call("review", **ASK | {"rubric": "child.yaml"}), call("validate", path="child.yaml")):
        assert result.is_error and "nor one rubric in the folder" in result.content[0].text
    Path("middle.yaml").write_text("id: middle\nversion: 1.0.0\ninherits: [rubric.yaml]\n")
    assert call("validate", path="child.yaml").structured_content["state"] == "valid"


def test_links_and_images_that_lead_outside_are_left_unread(call, models):
    Path("docs").mkdir()
    Path("docs/a.md").write_text(f"{DOCUMENT}\n![Plan](../../private/plan.png) ![Again](../linked/plan.png)\n")
    Path("docs/b.md").symlink_to("../../private/notes.md")
    result = call("review", **ASK | {"paths": ["docs"]}).structured_content
    assert result["outcome"] == "unverified" and sum("Not read" in caveat for caveat in result["caveats"]) == 3
    assert "Confidential" not in json.dumps([asked.body for asked in models.requests])
    assert "plan.png" not in json.dumps(json.loads(Path(result["record"]).read_text())["stamp"])


def test_no_stamped_path_leaves_the_folder(call):
    path = Path(call("review", **ASK).structured_content["record"])
    data = json.loads(path.read_text())
    stamp = data["stamp"]
    for change in (
        {"files": [stamp["files"][0] | {"name": "../private/notes.md"}]},
        {"inputs": ["linked/*"]},
        {"calibration": {"name": "../private/notes.md", "blob": "0"}},
        {"rubric": stamp["rubric"] | {"sources": ["../private/base.yaml"]}},
    ):
        edited = data | {"stamp": stamp | change}
        path.write_text(json.dumps(edited | {"seal": seal_of(edited)}))
        assert "leads outside" in call("validate", path=str(path)).content[0].text


def test_the_skill_knows_every_step():
    _, head, body = (REPO / "skills/jurat-review/SKILL.md").read_text(encoding="utf-8").split("---\n", 2)
    assert parse_yaml(head, "skill")["name"] == "jurat-review"
    assert all(f"`{step}`" in body for step in get_args(Step))
