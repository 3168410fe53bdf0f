"""The statistics of gates and comparisons, against scipy and in simulation."""

import random
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from jurat.common import rates
from jurat.common.rates import Flips
from jurat.runs.batch.gates import baseline_gate, floor_gate
from jurat.runs.batch.result import ItemResult

COUNTS = st.integers(0, 300)


def lines(codes):
    return [
        ItemResult(name=str(number), exit_code=int(code), outcome="fail" if code else "pass", status="", reason="")
        for number, code in enumerate(codes)
    ]


@given(COUNTS, COUNTS)
def test_the_interval_and_the_sign_test_are_scipys(up, down):
    expected = stats.binomtest(up, up + down + 1)
    assert rates.wilson(up, up + down + 1) == pytest.approx(tuple(expected.proportion_ci(method="wilson")), abs=1e-12)
    assert rates.sign_test(up, down + 1) == pytest.approx(expected.pvalue)


@given(st.integers(0, 12), st.integers(0, 12), st.integers(0, 5))
def test_one_item_with_repeats_gets_fishers_test(before, after, more):
    table = [[before, 12 - before], [after, 12 + more - after]]
    tails = (stats.fisher_exact(table, alternative=side).pvalue for side in ("less", "greater"))
    assert rates.p_value([((before, 12), (after, 12 + more))]) == pytest.approx(min(1, 2 * min(tails)))


def test_holm_corrects_the_smallest_most():
    assert rates.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.parametrize(("rows", "failing", "noise"), [(200, 0.1, 0.05), (200, 0.5, 0.5), (30, 0.2, 0.2)])
def test_the_baseline_seldom_raises_a_false_alarm(rows, failing, noise):
    chance, alarms, both = random.Random(0), 0, (lines([0] * rows), lines([1] * rows))
    for _ in range(1000):
        truth = [chance.random() < failing for _ in range(rows)]
        runs = ([both[fails != (chance.random() < noise)][n] for n, fails in enumerate(truth)] for _ in range(2))
        alarms += baseline_gate(*runs).exit_code
    assert alarms <= 50


def test_the_baseline_always_catches_ten_broken_rows_in_two_hundred():
    chance, both = random.Random(0), (lines([0] * 200), lines([1] * 200))
    for _ in range(1000):
        order, failing = chance.sample(range(200), 200), chance.randrange(190)
        before, after = ([both[rank < limit][n] for rank, n in enumerate(order)] for limit in (failing, failing + 10))
        assert baseline_gate(before, after).exit_code == 1


def test_the_interval_covers_and_the_rows_asked_for_settle_it():
    chance = random.Random(0)

    def sample(size):
        return Flips.of(chance.choices([(False, True), (True, False), (True, True)], [0.08, 0.04, 0.88], k=size))

    assert sum(low <= 0.04 <= high for low, high in (sample(100).interval for _ in range(1000))) >= 935
    enough = 100 + Flips(100, 92, 8, 4).more_to_settle
    assert 0.75 <= sum(sample(enough).p_value < 0.05 for _ in range(400)) / 400 <= 0.9


@pytest.mark.parametrize(
    ("codes", "expected"),
    [
        pytest.param([0] * 9 + [1], 0, id="the floor is inclusive"),
        pytest.param([0] * 9 + [3], 0, id="reached without the undecided"),
        pytest.param([0] * 7 + [1, 1, 3], 1, id="out of reach"),
        pytest.param([0] * 8 + [1, 3], 3, id="it hangs on an unverified row"),
        pytest.param([0] * 8 + [1, 4], 4, id="it hangs on a person"),
        pytest.param([], 3, id="nothing approves nothing"),
    ],
)
def test_a_floor(codes, expected):
    assert floor_gate("pass rate", codes, Fraction(9, 10)).exit_code == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        pytest.param([0] * 20, [1] + [0] * 19, 0, id="one flip may be chance"),
        pytest.param([0] * 3, [1] * 3, 1, id="too few to excuse"),
        pytest.param([0] * 20, [3] * 10 + [0] * 10, 3, id="an outage is no regression, and no pass"),
        pytest.param([0] * 20, [4] * 10 + [0] * 10, 4, id="it hangs on people"),
        pytest.param([3] * 10 + [0] * 10, [0] * 10 + [1] * 10, 1, id="an earlier outage mends nothing"),
        pytest.param([1] * 20, [3] * 20, 3, id="nothing was judged"),
    ],
)
def test_a_baseline(before, after, expected):
    assert baseline_gate(lines(before), lines(after)).exit_code == expected


@pytest.mark.parametrize(("left", "expected"), [(200, 0), (100, 0), (99, 3)])
def test_a_run_that_lost_most_of_its_rows_shows_no_absence_of_regression(left, expected):
    before = [replace(line, row=("rows.jsonl", number)) for number, line in enumerate(lines([0] * 200))]
    assert baseline_gate(before, before[:left]).exit_code == expected
