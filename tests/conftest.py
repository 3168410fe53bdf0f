import os
import sys
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import settings

import jurat
from jurat.apps.cli import main
from jurat.providers.table import PROVIDERS
from tests.support.fakes import Models
from tests.support.samples import DOCUMENT, REPO, RUBRIC

# With no credential, the cloud SDKs ask a metadata address. Google's reads its switch as it is imported.
NO_METADATA = {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
assert "google.auth" not in sys.modules
os.environ.update(NO_METADATA)
for variable in ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"):
    os.environ.pop(variable, None)

SETTING_PREFIXES = (
    *(f"{name.upper()}_" for name in PROVIDERS if name != "local"),
    *("JURAT_", "TYPESAFE_", "GITHUB_", "AWS_", "CLOUD_ML_", "CLOUDSDK_", "GOOGLE_"),
)

collect_ignore = ["formats"]  # its fixture is a sample, which may go stale

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def shared():
    """Third-party samples, which are not part of this repository."""
    folder = REPO.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the folder of third-party samples is not beside the checkout")
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working folder with `doc.md` and `rubric.yaml`, no keys, and no waiting between retries."""
    for name in list(os.environ):
        if name.startswith(SETTING_PREFIXES) and name not in NO_METADATA:
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path.parent / f"{tmp_path.name}-config"))
    monkeypatch.setattr("jurat.providers.caller.backoff", lambda failures: 0)
    monkeypatch.chdir(tmp_path)
    Path("doc.md").write_text(DOCUMENT, encoding="utf-8")
    Path("rubric.yaml").write_text(RUBRIC, encoding="utf-8")
    return tmp_path


@pytest.fixture
def edit_rubric(project):
    """Change `rubric.yaml`: settings by keyword, and a criterion's fields under its id."""

    def edit(**changes):
        data = yaml.safe_load(Path("rubric.yaml").read_text(encoding="utf-8"))
        for criterion in (c for dimension in data["dimensions"] for c in dimension["criteria"]):
            criterion |= changes.pop(criterion["id"], {})
        Path("rubric.yaml").write_text(yaml.safe_dump(data | changes), encoding="utf-8")

    return edit


@pytest.fixture
def models(project):
    server = Models()
    yield server
    server.close()


@pytest.fixture
def options(models):
    """Model `a` extracts, `a` and `b` judge, and `b` challenges."""
    return {"rubric": "rubric.yaml", "author": "human", "judges": ["compat/a", "compat/b"], "base_url": models.url}


@pytest.fixture
def review(options):
    return lambda artifact="doc.md", **changes: jurat.review(artifact, **options | changes)


@pytest.fixture
def cli(project):
    return lambda *args, **kwargs: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **kwargs)


@pytest.fixture
def panel(models):
    """The same as `options`, for the command line."""
    return f"--rubric rubric.yaml --author human --judge compat/a --judge compat/b --base-url {models.url}".split()
