"""The spend cap. A review starts only if it is likely to fit, since half of one buys no verdict."""

from dataclasses import dataclass, field

MARGIN = 3
"""Until a review has shown how far off the estimates are, they are multiplied by this: they leave out reasoning."""


@dataclass
class Budget:
    cap: float | None
    spent: float = 0
    _held: dict[str, float] = field(default_factory=dict)
    _dearest: float | None = None
    """The highest cost so far, as a multiple of its estimate."""

    @property
    def used_up(self) -> bool:
        return self.cap is not None and self.spent >= self.cap

    def holds(self, name: str) -> bool:
        return self.cap is None or name in self._held

    def hold(self, name: str, estimate: float) -> bool:
        """Set the estimate aside, if it fits."""
        if self.cap is None or self.holds(name):
            return True
        factor = self._dearest or (MARGIN if self._held else 1)
        if self.used_up or self.spent + (sum(self._held.values()) + estimate) * factor > self.cap:
            return False
        self._held[name] = estimate
        return True

    def release(self, name: str, cost: float | None) -> None:
        """`cost` is None if it says nothing of what a whole review costs."""
        if (estimate := self._held.pop(name, 0)) and cost:
            self._dearest = max(self._dearest or 1, cost / estimate)
