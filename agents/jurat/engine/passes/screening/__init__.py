"""The embedded screening panel: retrieval extracts, probabilities judge, and an opposite reading challenges.

This module imports without the `local` extra. The rest of the package needs it.
"""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from jurat.engine.passes.case import Case
from jurat.engine.passes.challenger import Rebuttal
from jurat.engine.passes.evidence import Found
from jurat.engine.passes.rows import RowQuery
from jurat.providers.caller import Caller
from jurat.providers.local import EMBEDDER, READER, require_extra
from jurat.verdict.findings import Evidence, Failure, Findings, Judgement

if TYPE_CHECKING:
    from jurat.engine.passes.screening.panel import ScreeningPanel

MODELS: tuple[str, ...] = (READER.repository, EMBEDDER.repository)


async def extract(caller: Caller, case: Case) -> dict[str, Evidence]:
    panel = _panel(caller)
    return await panel.run(panel.extract, case)


async def evaluate(caller: Caller, case: Case, evidence: Found) -> dict[str, Judgement | Failure]:
    panel = _panel(caller)
    return await panel.run(panel.evaluate, case, evidence)


async def challenge(caller: Caller, case: Case, findings: Findings) -> Rebuttal:
    panel = _panel(caller)
    return Rebuttal(await panel.run(panel.challenge, case, findings.seats))


async def answer_rows(caller: Caller, case: Case, queries: Sequence[RowQuery]) -> list[float]:
    panel = _panel(caller)
    return await panel.run(panel.answer_rows, case, queries)


def _panel(caller: Caller) -> "ScreeningPanel":
    """One for the session. Its models are fetched and loaded when a review first needs them."""
    require_extra()
    from jurat.engine.passes.screening.panel import ScreeningPanel

    store = caller.earlier_work
    return caller.session.shared((ScreeningPanel, store), lambda: closing(ScreeningPanel(store)))
