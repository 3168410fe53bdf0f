from hypothesis import given
from hypothesis import strategies as st

from jurat.common.text import one_line, shortened


def test_long_text_is_cut_at_a_space_or_in_a_script_without_spaces_anywhere():
    assert shortened("Orders are\nkept for seven years.", 22) == "Orders are kept for…"
    assert shortened("注文は七年間保存します。", 6) == "注文は七年…"


@given(st.text("ab \n注"), st.integers(2, 30))
def test_what_is_left_fits_and_starts_the_text(text, width):
    short = shortened(text, width)
    assert len(short) <= width and one_line(text).startswith(short.removesuffix("…"))
    assert short == one_line(text) or len(short) > width // 2
