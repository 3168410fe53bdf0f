"""How long the pages take to write and to open: `python benchmarks/pages.py BATCH.json RECORD.json`.

The batch's rows are repeated until there are 10,000. It needs Playwright and the system's Chromium.
"""

import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

import jurat
from jurat.runs.batch.page import run_page
from jurat.runs.batch.summary import load_batch

ROWS = 10_000
_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
_NO_LOOKUPS = "--host-resolver-rules=MAP * ~NOTFOUND"


def seconds_to_open(browser: Browser, path: Path) -> float:
    """From the start of the navigation until the loaded page is painted."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(path.as_uri())
        return float(page.evaluate(_PAINTED)) / 1000


def main(summary: str, record: str) -> None:
    batch = load_batch(summary)
    items = (replace(item, name=f"{number}-{item.name}") for number, item in enumerate(cycle(batch.items)))
    large = batch.model_copy(update={"items": tuple(islice(items, ROWS))})
    writers: dict[str, Callable[[], str]] = {
        "review": partial(jurat.html, jurat.load_record(record)),
        "run": lambda: "".join(run_page(large)),
    }
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[_NO_LOOKUPS])
        for name, write in writers.items():
            start, path = time.process_time(), Path(folder, f"{name}.html")
            size = path.write_bytes(write().encode())
            written, opened = time.process_time() - start, median(seconds_to_open(browser, path) for _ in range(5))
            print(f"{name}: {size / 1e6:.1f} MB, written in {written:.2f} s of CPU, opens in {opened:.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
