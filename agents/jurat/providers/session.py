"""The connections, local servers and store that a run's calls share, and how calls run side by side."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Hashable, Iterable, Mapping
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar, cast

from jurat.common.files import STATE_FOLDER
from jurat.providers.adapters.base import Adapter
from jurat.providers.base import ProviderError
from jurat.providers.limits import Limit, limit_for
from jurat.providers.store import Store
from jurat.providers.targets import Target

T = TypeVar("T")
Key = TypeVar("Key")


class Session(AsyncExitStack):
    def __init__(self) -> None:
        super().__init__()
        # Not by name: the fixtures of one suite may give the same name to different servers.
        self._adapters: dict[Target, Adapter] = {}
        self.limits: dict[Target, Limit] = {}
        self._shared: dict[Hashable, object] = {}
        self._opening = asyncio.Lock()
        self._halted: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def connect(self, target: Target) -> Adapter:
        target.check_reachable()
        async with self._opening:
            if target not in self._adapters:
                reachable = await self._serve(target) if target.api.served_here else target
                opening = _borrowed(reachable, partial(_open_adapter, reachable))
                self._adapters[target] = await self.enter_async_context(opening)
                self.limits[target] = limit_for(reachable)
        return self._adapters[target]

    def as_learnt(self, target: Target) -> Target:
        """With what its server has shown so far, such as its context."""
        return adapter.target if (adapter := self._adapters.get(target)) else target

    async def store(self, *, refresh: bool = False) -> Store:
        """That of the working folder."""

        def opening(stack: AsyncExitStack) -> Store:
            return stack.enter_context(closing(Store(Path(STATE_FOLDER), refresh=refresh)))

        return await self.enter_async_context(_borrowed((Path.cwd(), refresh), opening))

    def shared(self, key: Hashable, opening: Callable[[], AbstractContextManager[T]]) -> T:
        """Opened once, and closed with the session."""
        if key not in self._shared:
            self._shared[key] = self.enter_context(opening())
        return cast(T, self._shared[key])

    @property
    def halted(self) -> str | None:
        return self._halted.result() if self._halted.done() else None

    def halt(self, reason: str) -> None:
        """Stop every call now: a bad key or an empty account won't mend itself."""
        if not self._halted.done():
            self._halted.set_result(reason)

    async def unless_halted(self, work: Coroutine[Any, Any, T]) -> T:
        if self._halted.done():
            work.close()
        else:
            task = asyncio.create_task(work)
            try:
                either: list[asyncio.Future[Any]] = [task, self._halted]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                if task.done():
                    return task.result()
            finally:
                task.cancel()
        raise ProviderError("fatal", f"the run was stopped by {self._halted.result()}")

    async def _serve(self, target: Target) -> Target:
        from jurat.providers.local.server import serve

        served = await asyncio.to_thread(self.shared, (serve, target.model), partial(serve, target.model))
        context = min(served.context, target.settings.context or served.context)
        target = target.with_settings(context=context, max_output=target.settings.max_output or context // 3)
        return replace(target, base_url=served.base_url, api_key=served.api_key)


_lent: dict[Hashable, tuple[Any, AsyncExitStack]] = {}
_borrowers = Counter[Hashable]()


@asynccontextmanager
async def _borrowed(name: Hashable, opening: Callable[[AsyncExitStack], T]) -> AsyncIterator[T]:
    """Sessions that overlap on a loop share what is dear to open. The last closes it."""
    key = (asyncio.get_running_loop(), name)
    if key not in _lent:
        _lent[key] = opening(stack := AsyncExitStack()), stack
    _borrowers[key] += 1
    try:
        yield _lent[key][0]
    finally:
        _borrowers[key] -= 1
        if not _borrowers[key]:
            del _borrowers[key]
            await _lent.pop(key)[1].aclose()


def _open_adapter(target: Target, stack: AsyncExitStack) -> Adapter:
    adapter: Adapter = resolve_name(target.api.adapter)(target)
    stack.push_async_callback(adapter.close)
    return adapter


async def all_of(work: Iterable[Awaitable[T]]) -> list[T]:
    """Like `gather`, but a failure waits for the rest: what has been paid for is then kept."""
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return [result for result in results if not isinstance(result, BaseException)]


async def all_merged(work: Iterable[Awaitable[Mapping[Key, T]]]) -> dict[Key, T]:
    """`all_of`, where each part answers for some of the keys."""
    return {key: answer for part in await all_of(work) for key, answer in part.items()}
