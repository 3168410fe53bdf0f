"""The pytest plugin. Every pytest run loads it, so the rest of Jurat is imported only when a test needs it."""

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from jurat.errors import InputError
from jurat.suite.discovery import find_fixtures, is_fixture

if TYPE_CHECKING:
    from jurat.suite.asserting import AssertReview

_FOLDERS = pytest.StashKey[list[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("jurat", "reviews by Jurat")
    for mode, does in {
        "record": "call the models, and write the recordings",
        "record-stale": "record only what is stale or has no recording",
        "live": "call the models, and neither read nor write recordings",
    }.items():
        group.addoption(f"--jurat-{mode}", dest="jurat_mode", action="store_const", const=mode, help=does)
    group.addoption("--jurat-repeats", type=int, metavar="N", help="review each artifact N times")
    group.addoption("--jurat-judge", action="append", default=[], metavar="M", help="a seat, in place of each panel")
    group.addoption("--jurat-base-url", metavar="URL", help="the address of compat/... models")
    parser.addini("jurat_fixtures", "folders that hold Jurat's fixtures, and must not be empty", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "jurat: a Jurat fixture")
    config.stash[_FOLDERS] = folders = [folder.resolve() for folder in config.getini("jurat_fixtures")]
    try:
        if folders:
            find_fixtures(folders)
    except InputError as error:
        raise pytest.UsageError(f"jurat_fixtures: {error}") from None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    declared = any(file_path.resolve().is_relative_to(folder) for folder in parent.config.stash[_FOLDERS])
    if file_path.name.startswith(".") or not is_fixture(file_path, among_fixtures=declared):
        return None
    from jurat.suite.asserting import FixtureCollector

    return FixtureCollector.from_parent(parent, path=file_path)


@pytest.fixture
def assert_review(request: pytest.FixtureRequest) -> "AssertReview":
    """Review an artifact with Jurat, and fail with the evidence unless the verdict is as expected."""
    from jurat.suite.asserting import AssertReview

    return AssertReview(request)
