"""The figures in docs/people.md: the queue's speed over copies of the records in a folder.

python benchmarks/serving.py .jurat/reviews [COUNT]
"""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import urlopen


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def forget(folder: Path) -> None:
    """Drop the files from the system's cache, where it can, so that the next read is from disk."""
    for file in folder.iterdir() if hasattr(os, "posix_fadvise") else ():
        with file.open("rb") as opened:
            os.fsync(opened.fileno())
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure(folder: Path) -> None:
    jurat = [sys.executable, "-m", "jurat"]
    for cache in ("from disk", "cached by the system"):
        if cache == "from disk":
            forget(folder)
        start = time.perf_counter()
        with subprocess.Popen([*jurat, "serve", "--out", folder], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                url = server.stdout.readline().split()[1]
                print(f"Launch, {cache}: {time.perf_counter() - start:.2f} s")
                for page in ("", "?all=1&page=100", "?q=adr", "label"):
                    first, *later = (seconds(lambda: urlopen(url + page).read()) for _ in range(6))  # noqa: B023
                    print(f"  /{page}: first {first:.2f} s, later {median(later):.2f} s")
            finally:
                server.terminate()
    took = seconds(lambda: subprocess.run([*jurat, "queue", "--out", folder], stdout=subprocess.DEVNULL))
    print(f"jurat queue: {took:.2f} s")


def main(source: str, count: str = "10000") -> None:
    records = sorted(Path(source).glob("*.json"))
    with TemporaryDirectory(dir=Path(source).parent) as name:  # beside them, so that their artifacts are found
        for number, record in zip(range(int(count)), cycle(records)):
            shutil.copyfile(record, Path(name, f"{number}-{record.name}"))
        print(f"{int(count):,} copies of {len(records)} records")
        measure(Path(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
