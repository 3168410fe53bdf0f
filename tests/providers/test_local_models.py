"""The cache, the hub client and the loopback server. The served model is real, and is downloaded once."""

import errno
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import openai
import pytest

from jurat.common.errors import InputError

pytest.importorskip("xllamacpp")

from jurat.providers.local import hub, to_gguf
from jurat.providers.local.cache import cache_folder, prepared
from jurat.providers.local.chat_models import choose_gguf, locate
from jurat.providers.local.server import serve

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("JURAT_CACHE_DIR", str(tmp_path))
    return cache_folder()


@pytest.fixture(scope="module")
def small_model():
    """Fetched in a process of its own, since the tests themselves may reach only loopback."""
    code = f"from jurat.providers.local.chat_models import locate; print(locate({SMALL!r}))"
    return Path(subprocess.check_output([sys.executable, "-c", code], text=True).strip())


def write_weights(folder):
    (folder / "model.bin").write_bytes(b"weights")


def test_an_entry_is_built_once(cache):
    assert prepared("owner/model", write_weights) == prepared("owner/model", lambda folder: pytest.fail("rebuilt"))


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda folder: (folder / "model.bin").write_bytes(b"weighty"), id="same-size"),
        pytest.param(lambda folder: (folder / "model.bin").unlink(), id="file-missing"),
        pytest.param(lambda folder: (folder / "checksums.json").write_text("["), id="checksums-cut"),
    ],
)
def test_a_damaged_entry_is_rebuilt(cache, capsys, damage):
    damage(prepared("model", write_weights))
    assert (prepared("model", write_weights) / "model.bin").read_bytes() == b"weights"
    assert "damaged" in capsys.readouterr().err


def test_a_full_disk_leaves_no_entry(cache):
    def fill_disk(folder):
        write_weights(folder)
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(InputError, match=r"No space left.*JURAT_CACHE_DIR"):
        prepared("model", fill_disk)
    assert not [path for path in cache.iterdir() if path.is_dir()]


def test_a_damaged_download_is_refused(tmp_path, monkeypatch):
    blob = tmp_path / ("0" * 64)
    blob.write_bytes(b"not what the name promises")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *args, **options: blob)
    with pytest.raises(InputError, match="damaged"):
        hub.download("owner/model", ["model.safetensors"])


class Hub(BaseHTTPRequestHandler):
    """A hub whose one repository holds one GGUF file."""

    BODY = b"g" * 12_000_000

    def do_HEAD(self):
        listing = json.dumps({"id": "owner/model", "siblings": [{"rfilename": "m.Q8_0.gguf"}]}).encode()
        self.body = listing if self.path.startswith("/api/") else self.BODY
        self.send_response(200 if "owner/model" in self.path else 403)
        for name, value in {"Content-Length": len(self.body), "ETag": '"abc"', "X-Repo-Commit": "a" * 40}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.body)

    def log_message(self, *args):
        self.server.requests += 1


@pytest.fixture
def fetch(cache, tmp_path):
    """Locate a model in a new process, whose hub is ours. Returns the process and the requests that it made."""
    server = HTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hub")}

    def run(name):
        server.requests = 0
        code = f"from jurat.providers.local.chat_models import locate; locate({name!r})"
        done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
        return done, server.requests

    yield run
    server.shutdown()
    server.server_close()


def test_a_download_shows_its_size_and_is_the_last_traffic(fetch):
    first, _ = fetch("owner/model")
    assert (first.returncode, first.stdout) == (0, "")
    assert "12.0M" in first.stderr
    second, requests = fetch("owner/model")
    assert (second.returncode, second.stderr, requests) == (0, "", 0)


def test_a_refused_download_is_explained(fetch):
    assert "InputError: Could not download owner/private" in fetch("owner/private")[0].stderr


@pytest.mark.parametrize(
    ("files", "choice", "expected"),
    [
        pytest.param(["m-F16.gguf", "README.md"], None, ["m-F16.gguf"], id="the-only-one"),
        pytest.param(["m-Q8_0.gguf", "m-Q4_K_M.gguf"], None, ["m-Q4_K_M.gguf"], id="preferred"),
        pytest.param(["m-Q8_0.gguf", "m-Q4_K_M.gguf"], "q8_0", ["m-Q8_0.gguf"], id="chosen"),
        pytest.param(["m-F16.gguf", "mmproj-F16.gguf"], None, ["m-F16.gguf"], id="projector-ignored"),
        pytest.param(shards := [f"m-Q8_0-0000{n}-of-00002.gguf" for n in (1, 2)], None, shards, id="shards"),
    ],
)
def test_choosing_a_build(files, choice, expected):
    assert choose_gguf(files, choice) == expected


def test_an_unclear_choice_lists_the_builds():
    with pytest.raises(InputError, match=r"m-Q2_K\.gguf, m-Q3_K\.gguf"):
        choose_gguf(["m-Q2_K.gguf", "m-Q3_K.gguf"], None)


@pytest.mark.parametrize("name", ["models/missing.gguf", "/no/such/file", "word", ""])
def test_a_mistyped_path_is_not_sent_to_the_hub(name):
    with pytest.raises(InputError, match="neither a GGUF file nor a hub repository"):
        locate(name)


def test_another_architecture_is_refused(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(InputError, match="bert, not llama"):
        to_gguf.check_convertible(tmp_path, "owner/model")


@pytest.mark.parametrize("content", [b"", b"plain text, and long enough to have a header"])
def test_a_file_that_is_not_gguf_is_refused(tmp_path, content):
    (tmp_path / "model.gguf").write_bytes(content)
    with pytest.raises(InputError, match="not a readable GGUF"), serve(f"{tmp_path}/model.gguf"):
        pass


def test_a_file_in_a_folder_named_local_is_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("local").mkdir()
    Path("local/model.gguf").touch()
    with pytest.raises(InputError, match="not a readable GGUF"), serve("local/model.gguf"):
        pass


def test_a_converted_model_answers_on_loopback_to_its_key_alone(small_model, capfd):
    request = {"model": "any", "messages": [{"role": "user", "content": "What is the capital of France?"}]}
    with serve(SMALL) as served:
        assert served.base_url.startswith("http://127.0.0.1:")
        assert served.context == 8192
        client = openai.OpenAI(base_url=served.base_url, api_key=served.api_key, max_retries=0)
        reply = client.chat.completions.create(**request, max_tokens=12, temperature=0)
        assert "Paris" in reply.choices[0].message.content
        assert reply.model == SMALL
        with pytest.raises(openai.AuthenticationError):
            client.with_options(api_key="wrong").chat.completions.create(**request)
        with pytest.raises(openai.BadRequestError, match="context"):
            client.chat.completions.create(model="any", messages=[{"role": "user", "content": "word " * 9000}])
    with pytest.raises(openai.APIConnectionError):
        client.models.list()
    assert capfd.readouterr().out == ""
