"""What the samples of stored formats are made and opened with."""

from pathlib import Path

import pytest

import jurat
from tests.support import batch_vendors

pytestmark = pytest.mark.httpx2(assert_all_called=False)


SAMPLES = Path(__file__).parents[1] / "formats" / "v1"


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
