import pytest

from docurator.store.markdown.document import parse_document
from docurator.store.sources.verification_dates import find_date_spans


@pytest.mark.parametrize(
    ("line", "is_stamp"),
    [
        ("- The host sets both variables. *(Last verified against its docs 2026-03-14.)*", False),
        ("Port numbers — **last verified 2026-03-14**.", False),
        ("The quota was last checked on 2026-03-14.", False),
        ("This guide was last verified on 2026-03-14.", True),
        ("Owner: platform team. Last verified: 2026-03-14", True),
        ("Updated on 2026-03-01, last verified 2026-03-14", True),
        ("Platform team | last verified 2026-03-14", True),
        ("## Build commands (last verified 2026-03-14)", True),
        ("<!-- kept by hand, last verified 2026-03-14 -->", True),
    ],
)
def test_date_of_a_single_statement_is_not_a_stamp(line, is_stamp):
    spans = find_date_spans(parse_document("AGENTS.md", f"# Rules\n\n{line}\n".encode()))
    assert [span.day for span in spans] == ["2026-03-14"] * is_stamp
