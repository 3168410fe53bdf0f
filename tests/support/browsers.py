"""A real browser for tests. Without one they are skipped, except in CI, where they fail."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")
NO_LOOKUPS = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"  # or it looks up its maker's hosts as it starts


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, NAMES)), playwright.chromium.executable_path)
        if not Path(program).is_file():
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("Chromium is not installed. Install the system's package, or run: playwright install chromium")
        yield playwright.chromium.launch(executable_path=program, args=[NO_LOOKUPS])


def off_screen(page):
    """The text of what reaches past the window's right edge. A document's own tables and code may scroll."""
    return page.evaluate(
        """[...document.querySelectorAll("main *:not(.text .scroll *, .code *, svg *)")]
        .filter((each) => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth + 1)
        .map((each) => each.textContent.slice(0, 40))"""
    )
