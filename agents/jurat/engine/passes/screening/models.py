"""The panel's access to its models. Each is loaded on first need, and no request is run twice."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from jurat.common.base import digest
from jurat.common.errors import CallError
from jurat.providers.cache import Cache
from jurat.providers.local import EMBEDDER, READER
from jurat.providers.local.networks import Embedder, Reader
from jurat.providers.local.weights import Floats

_PROMPTS_PER_BATCH = 8
_TEXTS_PER_BATCH = 64

# Each network is loaded once for the life of the process: the allocator keeps what a freed one held, so reloading
# grows without bound. Concurrent reviews take turns, since one call already uses every core.
_LOADED: dict[type, Any] = {}
_CORES = threading.Lock()
_Network = TypeVar("_Network", Reader, Embedder)


class Models:
    """For one thread at a time, except that any thread may set `stop`."""

    def __init__(self, store: Cache | None) -> None:
        self.stop = threading.Event()
        self._store = store
        self._results: dict[str, Any] = {}
        self._vectors: dict[str, Floats] = {}

    def choose(self, prompts: Sequence[str], options: Sequence[str]) -> list[list[float]]:
        """For each prompt, the probability of each option as the reader's answer."""
        requests = {prompt: {"model": READER.name, "prompt": prompt, "options": list(options)} for prompt in prompts}
        waiting = sorted((prompt for prompt, request in requests.items() if self._get(request) is None), key=len)
        for start in range(0, len(waiting), _PROMPTS_PER_BATCH):
            batch = waiting[start : start + _PROMPTS_PER_BATCH]
            with self._turn(Reader) as reader:
                results = reader.choose(batch, options)
            for prompt, result in zip(batch, results, strict=True):
                self._put(requests[prompt], result)
        return [self._get(requests[prompt]) for prompt in prompts]

    def resemblance(self, texts: Sequence[str], like: Sequence[str], unlike: Sequence[str]) -> list[float]:
        """For each text, about 1 if it means something like the first examples, and about -1 if the second."""
        request = {"model": EMBEDDER.name, "texts": list(texts), "like": list(like), "unlike": list(unlike)}
        if texts and self._get(request) is None:
            self._put(request, _regress(self._embed(texts), self._embed(like), self._embed(unlike)))
        return self._get(request) or []

    def _embed(self, texts: Sequence[str]) -> Floats:
        waiting = sorted((text for text in dict.fromkeys(texts) if text not in self._vectors), key=len)
        for start in range(0, len(waiting), _TEXTS_PER_BATCH):
            batch = waiting[start : start + _TEXTS_PER_BATCH]
            with self._turn(Embedder) as embedder:
                self._vectors.update(zip(batch, embedder.embed(batch), strict=True))
        return np.array([self._vectors[text] for text in texts])

    @contextmanager
    def _turn(self, kind: type[_Network]) -> Iterator[_Network]:
        while not self.stop.is_set():
            if _CORES.acquire(timeout=0.2):
                break
        else:
            raise CallError("the embedded models were stopped")
        try:
            if kind not in _LOADED:
                _LOADED[kind] = kind(self.stop)
            yield _LOADED[kind]
        finally:
            _CORES.release()

    def _get(self, request: object) -> Any:
        result = self._results.get(digest(request))
        return self._store.get(request) if result is None and self._store else result

    def _put(self, request: object, result: object) -> None:
        if self._store:
            self._store.put(request, result)
        else:
            self._results[digest(request)] = result


def _regress(texts: Floats, like: Floats, unlike: Floats) -> list[float]:
    """Kernel ridge regression on the examples, with both classes weighted alike.

    Plain similarity to a query ranks by subject matter. Contrasting examples rank by what a sentence does.
    """
    examples = np.concatenate([like, unlike])
    counts = [len(like), len(unlike)]
    ridge = np.diag(np.repeat(counts, counts) / 20)
    weights = np.linalg.solve(examples @ examples.T + 1 + ridge, np.repeat([1.0, -1.0], counts))
    return [float(value) for value in (texts @ examples.T + 1) @ weights]
