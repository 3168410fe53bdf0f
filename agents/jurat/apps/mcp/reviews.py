"""Reviews that outlive the call that asked for them. Many clients give up on a call after a minute."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from jurat.common.errors import InputError
from jurat.engine.progress import Event, PassStarted, Progress
from jurat.engine.review import Review
from jurat.record.store.collect import open_record
from jurat.report.words import DOING

HEARTBEAT_SECONDS = 5
"""Progress is sent at least this often, which also resets the timer of a client that has one."""

Start = Callable[[Progress], Coroutine[Any, Any, Review]]
Tell = Callable[[int, str], Awaitable[None]]


@dataclass
class _Running:
    task: asyncio.Task[Review] = field(init=False)
    doing: str = "Reading"
    news: asyncio.Event = field(default_factory=asyncio.Event)

    def hear(self, event: Event) -> None:
        if isinstance(event, PassStarted):
            self.doing = DOING[event.role]
            self.news.set()

    def end(self, task: asyncio.Task[Review]) -> None:
        if not task.cancelled():
            task.exception()  # or asyncio would log it, where no caller is left to take it
        self.news.set()


class Reviews:
    def __init__(self) -> None:
        self._uncollected: dict[Hashable, _Running] = {}

    async def result(self, request: Hashable, start: Start, tell: Tell) -> Review:
        """Pick up the review that the same request started, unless its files have changed since. Else start one."""
        steps = count(1)

        async def finished(running: _Running) -> None:
            while not running.task.done():
                running.news.clear()
                await tell(next(steps), running.doing)
                with suppress(TimeoutError):
                    await asyncio.wait_for(running.news.wait(), HEARTBEAT_SECONDS)
            if self._uncollected.get(request) is running:
                del self._uncollected[request]

        if earlier := self._uncollected.get(request):
            await finished(earlier)
            if await asyncio.to_thread(_is_current, earlier.task):
                return earlier.task.result()
        running = self._uncollected[request] = _Running()
        running.task = asyncio.create_task(start(running.hear))
        running.task.add_done_callback(running.end)
        await finished(running)
        return running.task.result()


def _is_current(task: asyncio.Task[Review]) -> bool:
    """Whether it is still the latest word: no file has changed, and no person has decided anything, since."""
    if task.cancelled() or task.exception():
        return False
    review = task.result()
    with suppress(InputError):
        latest = open_record(review.saved.json)
        same = (latest.record.id, latest.record.findings.decisions) == (review.id, review.findings.decisions)
        return same and not latest.staleness()
    return False
