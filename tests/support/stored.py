"""What the samples of stored formats are made and opened with."""

from pathlib import Path

import pytest

import jurat
from jurat.common.config import EndpointSettings
from jurat.providers.targets import grant_for
from tests.support import batch_vendors

pytestmark = pytest.mark.httpx2(assert_all_called=False)


SAMPLES = Path(__file__).parents[1] / "formats" / "v1"
SAMPLES_0_2 = SAMPLES.with_name("v1-0.2.0")


KEY = "test-signing-key"


@pytest.fixture
def vendors(project, httpx2_mock, monkeypatch):
    """A mock, since a job is stored under its address, which must be the same in every run."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:8000")
    monkeypatch.setattr(batch_vendors, "ANTHROPIC", "http://127.0.0.1:8000/v1")
    return batch_vendors.Vendors(httpx2_mock)


def pending_batch():
    model = "anthropic/claude-sonnet-5-6"
    panel = {"judges": [model], "extractor": model, "challenger": model}
    return jurat.batch("pending.md", **panel, batch_api=True, wait=False, out="pending")


def assert_whole(stored, opened, place="the file"):
    """All that was stored is there. A later release may have added keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert str(key) in opened, f"{place} has lost {key}"
            assert_whole(value, opened[str(key)], f"{place}.{key}")
    elif isinstance(stored, list):
        for index, pair in enumerate(zip(stored, opened, strict=True)):
            assert_whole(*pair, f"{place}[{index}]")
    else:
        assert stored == opened, place


def dumped(model):
    return model.model_dump(mode="json")


def grant():
    """What `jurat trust` agrees to. Its mark is named by the file's place, so that is fixed here."""
    endpoint = EndpointSettings(base_url="https://llm.example.com/v1", api_key_env="LAB_KEY")
    endpoint._file = "/project/jurat.toml"
    return grant_for("lab", endpoint)
