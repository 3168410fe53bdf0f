"""Runs async work for a caller that is not async, even inside a notebook or an async test."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def run_to_end(run: Callable[[], Coroutine[Any, Any, T]]) -> T:
    if not _loop_is_running():
        return asyncio.run(run())
    from anyio.from_thread import start_blocking_portal

    with start_blocking_portal() as portal:  # a running loop can't be re-entered, so use another thread's
        result: T = portal.call(run)
    return result


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
