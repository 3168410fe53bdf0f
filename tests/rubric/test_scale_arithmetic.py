from hypothesis import given
from hypothesis import strategies as st

from jurat.rubric.scale import Scale

NUMBERS = st.fractions(-6, 6, max_denominator=4)


@given(NUMBERS, NUMBERS.filter(lambda n: n > 0), st.integers(1, 9), NUMBERS, st.booleans(), st.booleans())
def test_a_scale_holds_its_levels_and_merit_can_be_undone(low, step, steps, other, continuous, higher_is_worse):
    scale = Scale(min=low, max=low + steps * step, step=step, continuous=continuous, higher_is_worse=higher_is_worse)
    for score in (other, *(low + half * step / 2 for half in range(-2, 2 * steps + 3))):
        assert (score in scale) == (scale.min <= score <= scale.max if continuous else score in scale.levels)
        assert scale.at_merit(scale.merit(score)) == score
