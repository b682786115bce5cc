from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz import fuzz

from docurator.store.sources.glossary.name_warnings import _can_reach_score

NAMES = st.text("abcdef 单", min_size=1, max_size=12)


@settings(derandomize=True, deadline=None)
@given(NAMES, NAMES)
def test_bound_is_never_below_the_score(name, other_name):
    assert _can_reach_score(name, [other_name], int(fuzz.ratio(name, other_name)))


def test_bound_rejects_unrelated_names():
    assert not _can_reach_score("picking lot", ["agent router", "cart"], 86)
