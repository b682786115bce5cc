from itertools import groupby

from hypothesis import given, settings
from hypothesis import strategies as st

from docurator.store.claims.model import Claim, ClaimResult
from docurator.store.claims.token_edits import draft_edit, list_repairable, locate_edit, replace_spans
from docurator.store.markdown.source import Source

REPLACEMENTS = {"a.py": "lib/a.py", "(b)": "b", "c*": "c*c*"}
WORDS = st.tuples(st.sampled_from([*REPLACEMENTS, "text", "é"]), st.booleans())


@settings(derandomize=True, max_examples=150)
@given(st.lists(st.lists(WORDS, max_size=4), max_size=5), st.sampled_from(["\n", "\r\n"]), st.data())
def test_edits_change_only_their_spans_in_any_order(rows, line_ending, data):
    def join_words(convert):
        return "".join(" ".join(convert(*word) for word in row) + line_ending for row in rows).encode()

    source, results = Source("a.md", join_words(lambda word, _: word)), []
    for line, row in enumerate(rows, 1):
        for index, (word, is_stale) in enumerate(row):
            claim = Claim("a.md", line, sum(len(text) + 1 for text, _ in row[:index]), "path", word)
            results.append(
                ClaimResult(claim, "broken" if is_stale else "holds", replacement=REPLACEMENTS.get(word))
            )
    line_groups = [list(group) for _, group in groupby(list_repairable(results), lambda r: r.claim.line)]
    edits = [draft_edit(source, result, group) for group in line_groups for result in group]
    for token in data.draw(st.permutations([*REPLACEMENTS])):
        spans = [locate_edit(source, edit) for edit in edits if edit.token == token]
        source = Source("a.md", replace_spans(source, spans))
    assert source.data == join_words(
        lambda word, is_stale: REPLACEMENTS.get(word, word) if is_stale else word
    )
