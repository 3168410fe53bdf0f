"""What is sent: nothing that git ignores, no keys, and nothing more by way of a link."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import jurat
from jurat.artifact.read import read_artifact
from jurat.common.errors import InputError
from tests.support.files import write

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")

IGNORED = ["docs/local.md", "docs/node_modules/x/readme.md", "docs/deep/draft.md"]
KEYS = ["docs/secrets.yaml", "docs/prod.env", "docs/deploy.PEM", "docs/id_ed25519"]


@pytest.fixture(autouse=True, params=["checkout", "archive"])
def tree(project, request):
    if request.param == "checkout":
        subprocess.run(["git", "init", "-q"], check=True)
    write(".gitignore", "local*\nnode_modules/\n!local-kept.md\n"), write("docs/deep/.gitignore", "/draft.md\n")
    write("docs/a.md"), write("docs/local-kept.md"), write("docs/secrets.md"), write(".private/config", "SECRET")
    write("docs/account.json", '{"private_key": "-----BEGIN PRIVATE KEY-----SECRET"}')
    for name in (*IGNORED, *KEYS):
        write(name, "SECRET")
    return request.param


def sent(*inputs):
    return [source.name for source in read_artifact(inputs).sources]


@pytest.mark.parametrize("given", ["docs", "docs/**", "docs/**/*", "docs/*"])
def test_ignored_and_key_files_are_left_out_and_listed(given):
    artifact = read_artifact([given])
    assert [source.name for source in artifact.sources] == ["docs/a.md", "docs/local-kept.md", "docs/secrets.md"]
    listed = {"docs/local.md", "docs/node_modules", "docs/deep/draft.md", "docs/account.json", *KEYS}
    assert {unread.file for unread in artifact.unread if not unread.text} == listed


def test_a_file_that_is_named_is_sent():
    artifact = read_artifact(["docs", "docs/prod.env", "docs/local.md"])
    assert {"docs/prod.env", "docs/local.md"} <= {s.name for s in artifact.sources} - {u.file for u in artifact.unread}
    with pytest.raises(InputError, match="ignored by git"):
        sent("docs/node_modules")


def test_no_rule_applies_to_a_tracked_file(tree):
    if tree == "checkout":
        subprocess.run(["git", "add", "-f", "docs/node_modules/x/readme.md"], check=True)
    write("docs/node_modules/x/other.md")
    expected = ["docs/node_modules/x/readme.md"] if tree == "checkout" else []
    assert [name for name in sent("docs") if "node_modules" in name] == expected


@pytest.mark.parametrize("target", ["../.private/config", "local.md", "prod.env", "../../outside.md"])
def test_a_link_reaches_only_what_naming_its_folder_would(target):
    write("../outside.md", "SECRET")
    Path("docs/b.md").symlink_to(target)
    for given in ("docs", "docs/*.md"):
        artifact = read_artifact([given])
        assert not any("SECRET" in source.text for source in artifact.sources)
        assert [unread.file for unread in artifact.unread if unread.text] == ["docs/b.md"]
    with pytest.raises(InputError, match="a link to what is"):
        sent("docs/b.md")  # as a shell expands docs/*.md


def test_a_linked_folder_is_no_way_round():
    Path("docs/more").symlink_to("../.private")
    Path("docs/same.md").symlink_to("../doc.md")
    assert [name for name in sent("docs/**") if "more" in name or "same" in name] == ["docs/same.md"]
    for given in ("docs/more", "docs/more/config", "docs/more/*"):
        with pytest.raises(InputError, match="a link to what is hidden"):
            sent(given)


def test_a_linked_image_follows_the_same_rule():
    Image.effect_noise((300, 200), 60).save("docs/local.png")
    write("docs/a.md", "See ![](local.png)")
    artifact = read_artifact(["docs/a.md"])
    assert (artifact.passages[0].images, artifact.unread[0].unseen_image) == ((), True)
    assert read_artifact(["docs/a.md", "docs/local.png"]).passages[0].images


def test_no_secret_reaches_a_model_or_a_record(review, options, models):
    review("doc.md", context=[Path("docs")])
    batch = jurat.batch(["docs/**"], **options)
    assert sum(batch.outcomes.values()) == 3
    assert "docs/prod.env is left out" in " ".join(batch.notes)
    assert "SECRET" not in json.dumps([request.body for request in models.requests])
    assert not any(b"SECRET" in path.read_bytes() for path in Path(".jurat").rglob("*") if path.is_file())


@pytest.mark.parametrize("column", ["file", "context_file"])
def test_a_data_set_can_t_send_keys_or_the_checkout_s_own_files(options, models, column, tmp_path_factory):
    write("docs/.git/config", "SECRET"), write(outside := tmp_path_factory.mktemp("home") / ".aws/config", "SECRET")
    write("docs/local.md", "An output that git ignores.")
    names = [
        "docs/prod.env",
        "docs/account.json",
        "docs/.git/config",
        "docs/.gi?/config",
        str(outside),
        "docs/local.md",
    ]
    rows = ({"id": str(index), "file": "doc.md", column: name} for index, name in enumerate(names))
    write("rows.jsonl", "\n".join(map(json.dumps, rows)))
    assert [line.exit_code for line in jurat.batch("rows.jsonl", **options).items] == [2, 2, 2, 2, 2, 0]
    assert "SECRET" not in json.dumps([request.body for request in models.requests])


def test_the_plan_lists_what_will_be_sent(cli, panel):
    shown = " ".join(cli("review", "docs", *panel, "--dry-run").output.split())
    assert "Sends docs/a.md, docs/local-kept.md, docs/secrets.md" in shown
    assert "docs/prod.env: left out, as it is a key file" in shown
