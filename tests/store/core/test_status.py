import pytest

from docurator.store.core.status import parse_status, parse_term_status

TERM_STATUSES = {
    "active": [
        "",
        "confirmed",
        "**Approved** on 2026-01-02",
        "Stable ✅",
        "✅",
        "已确认",
        "用户已确认",
        "確定",
    ],
    "deprecated": ["obsolete", "revoked", "Replaced by Cart", "已废弃", "veraltet"],
    "unconfirmed": [
        *("not confirmed", "never approved", "needs user confirmation", "to be confirmed", "TBD", "?"),
        *(
            "under review",
            "rejected",
            "banana",
            "unstable",
            "not deprecated",
            "待用户确认",
            "尚未确认",
            "未生效",
        ),
    ],
}


@pytest.mark.parametrize(
    ("text", "expected"), [(text, status) for status, texts in TERM_STATUSES.items() for text in texts]
)
def test_term_is_active_only_with_a_recognized_positive_status(text, expected):
    assert parse_term_status(text) == expected


@pytest.mark.parametrize("text", ["Not approved", "not yet accepted", "未生效"])
def test_negated_decision_status_is_proposed(text):
    assert parse_status(text).status == "proposed"


def test_glossary_reader_uses_the_shared_vocabulary(repo):
    rows = "".join(
        f"| T{index} | A thing. | {text} |\n" for index, text in enumerate(["accepted", "wip", "-"])
    )
    repo.write_files({"docs/glossary.md": f"| Term | Definition | Status |\n|-|-|-|\n{rows}"})
    assert [term.status for term in repo.open_project().list_terms()] == ["active", "unconfirmed", "active"]
