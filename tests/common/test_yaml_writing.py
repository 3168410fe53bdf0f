import yaml
from hypothesis import given
from hypothesis import strategies as st

from jurat.common.files import dump_yaml, parse_yaml

TRAPS = st.sampled_from(
    ["no", "010", "1", "1.0", "1e3", "~", "", "<<", "=", "2027-01-04", "a: b", " x\n", "long " * 99]
)
TEXT = TRAPS | st.text()
SCALARS = st.none() | st.booleans() | st.integers() | st.integers(-(10**9), 10**9).map(lambda n: n / 8) | TEXT
DATA = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT.filter("<<".__ne__), inner))


@given(DATA)
def test_written_yaml_reads_back_the_same_here_and_elsewhere(data):
    text = dump_yaml({"data": data})
    assert repr(parse_yaml(text, "x")) == repr(yaml.safe_load(text)) == repr({"data": data})
