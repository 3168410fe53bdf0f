"""Two batches compared, at the terminal."""

from dataclasses import asdict

from jurat.apps.cli.printing import print_json
from jurat.apps.cli.terminal import console, grid, text
from jurat.common.rates import Interval
from jurat.common.text import count
from jurat.runs.batch.pairing import BatchComparison

LISTED = 20
"""Criteria, and flipped rows. `--json` has them all."""
_COLOURS = {"better": "green", "improved": "green", "worse": "red", "regressed": "red", "unsettled": "yellow"}


def show_batch_comparison(it: BatchComparison, *, as_json: bool) -> None:
    if as_json:
        print_json(asdict(it))
        return
    out = console()
    out.print(text(headline(it), f"bold {_COLOURS[it.finding]}"))
    left_out = {"only in A": it.only_a, "only in B": it.only_b, "with no verdict in one": it.no_verdict}
    facts = [
        ("A", f"{it.rate_a:.1%} pass: {it.a}"),
        ("B", f"{it.rate_b:.1%} pass: {it.b}"),
        ("Difference", f"{_points(it.difference, it.interval)}, p = {it.p_value:.2g}"),
        (
            "Rows",
            f"{it.pairs:,} paired: {it.improved:,} improved, {it.regressed:,} regressed, {it.identical:,} identical",
        ),
        ("To settle it", f"about {count(it.more_rows, 'more row')} like these" if it.more_rows else ""),
        ("Left out", ", ".join(f"{len(names):,} {where}" for where, names in left_out.items() if names)),
        *(("Note", note) for note in it.notes),
    ]
    grid(out, [(text(label, "dim"), value) for label, value in facts if value])
    if len(it.criteria) > 1 and (moved := [c for c in it.criteria if c.improved or c.regressed][:LISTED]):
        out.print(text(f"\nBy criterion, with p corrected for all {len(it.criteria):,}", "bold"))
        grid(out, [(c.criterion, _points(c.difference, c.interval), f"p = {c.p_value:.2g}", c.finding) for c in moved])
    if it.flipped:
        out.print(text("\nRows that flipped, and what is wrong where they don't pass", "bold"))
        grid(out, [(text(f.change, _COLOURS[f.change]), f.name, " ".join(f.why.split())) for f in it.flipped[:LISTED]])
    if len(it.flipped) > LISTED:
        out.print(f"and {len(it.flipped) - LISTED:,} more")


def headline(it: BatchComparison) -> str:
    if it.finding != "unsettled":
        return f"B is {it.finding} than A."
    return "Chance could explain the difference." if it.difference else "A and B pass equally often."


def _points(difference: float, interval: Interval) -> str:
    return f"{100 * difference:+.1f} points (95% interval {100 * interval[0]:+.1f} to {100 * interval[1]:+.1f})"
