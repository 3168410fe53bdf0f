"""A provider's prompt cache, and its prices in units. A token is four characters."""

import hashlib
from dataclasses import dataclass, field

PRICES = {"uncached": 1, "cached": 0.1, "written": 1.25, "output": 5}
BLOCK, FEWEST_CACHED = 128, 1024


@dataclass
class PromptCache:
    readable_from: dict[bytes, float] = field(default_factory=dict)

    def prefixes(self, model: str, prompt: str, marks: list[int] | None = None) -> dict[bytes, int]:
        """The tokens in each prefix that can be cached: those that end at `marks` or, with None, at any block."""
        ends = range(BLOCK * 4, len(prompt) + 1, BLOCK * 4) if marks is None else marks
        digest, found = hashlib.blake2b(model.encode()), {}
        for start, end in zip([0, *ends], ends, strict=False):
            digest.update(prompt[start:end].encode())
            if end // 4 >= FEWEST_CACHED:
                found[digest.digest()] = end // 4
        return found

    def read(self, prefixes: dict[bytes, int], now: float = 0) -> int:
        """How many tokens are cached by now."""
        return max((size for key, size in prefixes.items() if self.readable_from.get(key, now + 1) <= now), default=0)

    def write(self, prefixes: dict[bytes, int], ready: float = 0) -> None:
        for key in prefixes:
            self.readable_from[key] = min(self.readable_from.get(key, ready), ready)
