"""Runs a subject's Python function in a process of its own: `python -m jurat.suite.call TARGET FOLDER...`.

There it can hang, exit or print, and two fixtures can each have their own `app.py`.
"""

import asyncio
import inspect
import os
import runpy
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path


def main(target: str, *folders: str) -> None:
    result = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    where, _, name = target.rpartition(":")
    is_file = where.endswith(".py")
    sys.path[:0] = [str(Path(where).resolve().parent), *folders] if is_file else folders
    first, *rest = name.split(".")
    found = runpy.run_path(where) if is_file else vars(import_module(where))
    if first not in found:
        sys.exit(f"{where} has no {first}")
    output = reduce(getattr, rest, found[first])(sys.stdin.buffer.read().decode())
    if inspect.iscoroutine(output):
        output = asyncio.run(output)
    if not isinstance(output, str):
        sys.exit(f"{target} returned {type(output).__name__}, and not text")
    with result:
        result.write(output.encode(errors="replace"))


if __name__ == "__main__":
    main(*sys.argv[1:])
