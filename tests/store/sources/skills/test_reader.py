import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.core.errors import DocuratorError
from docurator.store.markdown.document import Document
from docurator.store.sources import skills
from docurator.store.sources.skills.reader import read_document

PATH = ".claude/skills/ship/SKILL.md"


def parse_skill(front_matter="", body="Pack it.\n"):
    return read_document(
        Document(PATH, f"---\nname: ship\ndescription: Ship it.\n{front_matter}---\n\n{body}".encode())
    )


@pytest.mark.parametrize(
    "front_matter",
    [
        "last_verified: 2026-03-14\n",
        "last-verified: '2026/3/14'  # again when the host changes\n",
        "lastVerified: 2026-03-14T09:30:00Z\n",
        'metadata:\n  last_updated: 2026-05-05\n  last_verified: "2026-03-14"\n',
        "metadata: {verified_at: 2026-03-14}\n",
        "metadata:\n  last-reviewed: March 14, 2026\n",
        "review_by: 2027-01-01\nlast_reviewed: 2025-01-01\nverified: 14.03.2026\n",
        "verified:\n  date: 2026-03-14\n  by: someone\n",
        "最后验证：2026年3月14日\n",
        "when: Use it: always\nmetadata:\n  last_verified: 2026-03-14\n",
    ],
)
def test_verification_date_is_parsed_from_front_matter_variants(front_matter):
    assert parse_skill(front_matter).entries[0].verified == "2026-03-14"


@pytest.mark.parametrize(
    "body",
    [
        "**Last Verified**: 2026-03-14",
        "**Status:** ready | **Last verified:** 2026-03-14",
        "_Last verified on 14 March 2026_",
        "> Verified against the staging API on 2026-03-14.",
        "| Field | Value |\n|---|---|\n| Last verified | 2026-03-14 |",
        "<!-- last_verified: 2026-03-14 -->",
        "## Last verified\n\n2026-03-14",
        "Steps.\n\nverified: 2026-03-14",
        "最后验证日期：2026-03-14",
    ],
)
def test_verification_date_is_parsed_from_body_variants(body):
    assert parse_skill(body=body + "\n").entries[0].verified == "2026-03-14"


@pytest.mark.parametrize(
    ("front_matter", "body"),
    [
        ("last_updated: 2026-03-14\nreview_by: 2026-03-14\nverified: true\n", "Go."),
        ("", "**Last Updated**: 2026-03-14"),
        ("", "```yaml\nlast_verified: 2026-03-14\n```"),
        ("", "Write `last_verified: 2026-03-14` in each new skill."),
        ("", "The fix was verified by users before the outage of 2026-03-14."),
    ],
)
def test_unrelated_dates_are_not_verification_dates(front_matter, body):
    result = parse_skill(front_matter, body + "\n")
    assert (result.entries[0].verified, result.diagnostics) == ("", ())


def test_year_month_resolves_to_the_first_day():
    assert parse_skill('last_verified: "2026-03"\n').entries[0].verified == "2026-03-01"


@pytest.mark.parametrize(
    ("value", "expected_message"), [("03/04/2026", "day-first or month-first"), ("soon", "is not a date")]
)
def test_ambiguous_or_invalid_date_produces_a_diagnostic(value, expected_message):
    result = parse_skill(f"last_verified: {value}\n")
    assert result.entries[0].verified == ""
    assert [(p.line, expected_message in p.message) for p in result.diagnostics] == [(4, True)]


def test_missing_and_invalid_front_matter_are_tolerated_and_reported(repo):
    repo.write_files(
        {
            "skills/ops/bare/SKILL.md": "# Bare\n\nDo the thing.\n",
            "skills/odd/SKILL.md": "---\nname: odd-one\ndescription: Use when: it rains\n---\nGo.\n",
        }
    )
    project = repo.open_project()
    assert [(s.id, s.description) for s in project.list_skills()] == [
        ("skill:odd-one", "Use when: it rains"),
        ("skill:bare", "Do the thing."),
    ]
    assert [p.code for p in project.list_diagnostics("skills")] == ["BAD_FRONT_MATTER", "NO_FRONT_MATTER"]
    assert skills.find_skill(project, "odd").name == "odd-one"


def test_copies_under_several_hosts_are_one_entry(repo):
    text = "---\nname: ship\ndescription: Ship it.\n{}---\nGo.\n"
    repo.write_files(
        {PATH: text.format(""), ".codex/skills/ship/SKILL.md": text.format("verified: 2026-03-14\n")}
    )
    (skill,) = repo.open_project().list_skills()
    assert (skill.path, skill.copies, skill.verified) == (
        ".codex/skills/ship/SKILL.md",
        (PATH,),
        "2026-03-14",
    )


def test_same_name_skills_under_one_host_are_distinct(repo):
    for plugin in "ab":
        repo.write_files(
            {f"plugins/{plugin}/skills/ship/SKILL.md": f"---\nname: ship\ndescription: {plugin}\n---\n"}
        )
    assert len({skill.id for skill in repo.open_project().list_skills()}) == 2
    with pytest.raises(DocuratorError, match="ambiguous"):
        skills.find_skill(repo.open_project(), "ship")


def test_bom_crlf_nfd_and_trailing_spaces_do_not_affect_parsing():
    text = "---\nname: café\ndescription: Brew.\n"
    text += "metadata:\n  last_verified: 2026-03-14\n  verify: make taste\n---\nGo.\n"
    variant_text = "\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "  \r\n").rstrip()
    expected, actual = (
        read_document(Document(PATH, version.encode())).entries[0] for version in (text, variant_text)
    )
    assert actual._replace(size=0) == expected._replace(size=0)
    assert (expected.name, expected.gate) == ("café", "make taste")


LINE_FRAGMENTS = [
    "---",
    "metadata:",
    "  last_verified:",
    "last_verified: x",
    "# Last verified",
    "2026-13-45",
    "```",
    "",
    "- a",
]


@given(
    st.lists(st.sampled_from(LINE_FRAGMENTS) | st.text(st.characters(codec="utf-8", exclude_characters="\0")))
)
def test_arbitrary_text_parses_as_one_skill(lines):
    assert len(read_document(Document(PATH, "\n".join(lines).encode())).entries) == 1
