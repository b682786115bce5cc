from hypothesis import given, settings
from hypothesis import strategies as st

from docurator.store.retrieval.subject_match import Query, extract_features

PIECES = st.sampled_from(
    [
        "Cop",
        "cop",
        "y",
        "ies",
        "ied",
        "ing",
        "ed",
        "e",
        "s",
        "p",
        " ",
        " ",
        "-",
        "_",
        "`",
        "/",
        "](a)",
        "订单",
    ]
)
TEXTS = st.lists(PIECES, max_size=8).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS)
def test_prefilter_accepts_text_with_a_shared_feature(text):
    for key in extract_features(text):
        query = Query("", key, lambda _: 1.0)
        assert key not in query.weights or query.may_share_feature(text)


def test_prefilter_accepts_inflection_and_rejects_other_words():
    query = Query("", "copy", lambda _: 1.0)
    assert query.may_share_feature("Two Copies exist.")
    assert not query.may_share_feature("Two originals exist.")
