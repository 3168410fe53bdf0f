"""What was asked of which model, and what it cost. Failed attempts count."""

from collections.abc import Sequence
from typing import Literal

from jurat.base import Model
from jurat.providers.base import Usage

Role = Literal["extractor", "judge", "challenger"]


class Call(Model):
    role: Role
    model: str
    reported: tuple[str, ...] = ()
    """The model as its replies named it."""
    reused: bool = False
    """Answered from the store, with no request."""
    attempts: int = 0
    tokens: Usage = Usage()
    usd: float | None = 0.0
    """None where the price is unknown."""
    error: str | None = None


class Cost(Model):
    usd: float | None
    """None if any price is unknown."""
    requests: int
    reused: int
    tokens: Usage


def total(calls: Sequence[Call]) -> Cost:
    prices = [call.usd for call in calls if call.usd is not None]
    return Cost(
        usd=round(sum(prices), 6) if len(prices) == len(calls) else None,
        requests=sum(call.attempts for call in calls),
        reused=sum(call.reused for call in calls),
        tokens=sum((call.tokens for call in calls), Usage()),
    )
