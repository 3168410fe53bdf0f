"""Fixtures as pytest's tests, and the assertion for users' own. Each has its own recording, so xdist needs no lock."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from jurat.artifact.model import Inline
from jurat.errors import InputError
from jurat.loops import run_to_end
from jurat.record.model import Record
from jurat.suite.discovery import RECORDING
from jurat.suite.fixture import Fixture, parse_fixture
from jurat.suite.preparing import Settings
from jurat.suite.recording import short_hash
from jurat.suite.reporting import explain, headline
from jurat.suite.results import Result
from jurat.suite.run import checked, load, run_all

PASSES = {"outcome": ["pass", "scored"], "human_review": False}
"""What `jurat review` exits with 0 for."""


def _run(fixture: Fixture | Result, config: pytest.Config) -> Result:
    option = config.option
    settings = Settings(
        option.jurat_mode or "replay", option.jurat_repeats, option.jurat_judge, base_url=option.jurat_base_url
    )
    return run_to_end(lambda: run_all([fixture], checked(settings)))[0]


def _message(result: Result) -> str:
    opening = f"{result.state}: {headline(result)}\n" if result.judged else f"{result.state}: "
    return opening + explain(result, "pytest --jurat-record-stale")


class FixtureCollector(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = FixtureItem.from_parent(self, name="review")
        item.add_marker("jurat")
        yield item


class FixtureItem(pytest.Item):
    def runtest(self) -> None:
        result = _run(load(self.path), self.config)
        if result.state != "passed":
            pytest.fail(_message(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name


class AssertReview:
    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._request, self._calls = request, 0

    def __call__(self, artifact: Any = None, *, text: str | None = None, expect: Any = PASSES, **keys: Any) -> Record:
        """Review files, `Inline` text or `text`. The other keywords are a fixture's keys. Returns the first record."""
        __tracebackhide__ = True
        if text is not None and artifact is not None:
            raise InputError("Give an artifact or text=, not both.")
        data = keys | {"artifact": artifact if text is None else Inline(text), "expect": expect}
        name = self._request.node.name
        result = _run(Fixture(name, parse_fixture(data, name), Path(), self._recording()), self._request.config)
        if result.state == "invalid":
            raise InputError(result.problem)
        if result.state == "failed":
            raise AssertionError(_message(result))
        if result.state != "passed":  # not an AssertionError, or `pytest.raises` would take a stale one for a verdict
            pytest.fail(_message(result))
        return result.records[0]

    def _recording(self) -> Path:
        self._calls += 1
        node, path = self._request.node, self._request.path
        name = ".".join([*(above.name for above in node.listchain() if isinstance(above, pytest.Class)), node.name])
        # Parameters may differ only in letter case, or in what a file's name can't hold.
        if not re.fullmatch(r"[A-Za-z0-9_.]{1,80}", name) or node.name != node.name.lower():
            name = f"{re.sub(r'[^A-Za-z0-9_.]+', '-', name)[:60].strip('-')}-{short_hash(name)[:8]}"
        return path.parent / "recordings" / path.stem / f"{name}{f'.{self._calls}' * (self._calls > 1)}{RECORDING}"
