"""What was asked of which model, and what it cost. Failed attempts count."""

from collections.abc import Sequence

from jurat.common.base import Model
from jurat.providers.base import Usage
from jurat.verdict.findings import Role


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
    usd = total_usd([call.usd for call in calls])
    return Cost(
        usd=usd and round(usd, 6),
        requests=sum(call.attempts for call in calls),
        reused=sum(call.reused for call in calls),
        tokens=sum((call.tokens for call in calls), Usage()),
    )


def total_usd(prices: Sequence[float | None]) -> float | None:
    """None if any is unknown, since unknown is not free."""
    return None if None in prices else sum(filter(None, prices))
