import pytest

from docurator.store.sources.glossary.frequency import format_frequency, parse_frequency

NAMES = ("Cart", "Till", "Lot")


@pytest.mark.parametrize(
    ("old_text", "expected_text"),
    [
        ("999", "1000"),
        ("1,200", "1,201"),
        ("1.200", "1.201"),
        ("1 200", "1 201"),
        ("1\u202f200", "1\u202f201"),
        ("2'999'999", "3'000'000"),
        ("**12** times (since May)", "**13** times (since May)"),
        ("12 次", "13 次"),
        ("", "1"),
        ("—", "1"),
        *((text, None) for text in ("1.2k", "1.5", "high", "3 per week", "5-10", "~50", "3万")),
    ],
)
def test_increment_keeps_the_notation_or_is_refused(old_text, expected_text):
    assert format_frequency(old_text, parse_frequency(old_text) + 1) == expected_text


@pytest.mark.parametrize(
    "template",
    [
        "# Glossary\n\n"
        + "".join(f"## {name}\n\n- Definition: Text.\n- Trigger frequency: {{}}\n\n" for name in NAMES),
        "# Glossary\n\n| Term | Definition | Trigger frequency |\n|---|---|---|\n"
        + "".join(f"| {name} | Text. | {{}} |\n" for name in NAMES),
    ],
    ids=["headings", "table"],
)
def test_sync_increments_counts_and_reports_other_text(shop, template):
    shop.commit_files({"docs/glossary.md": template.format("1.200", "often", "**7** (May)")})
    shop.run_json("used", *NAMES)
    response = shop.run_json("sync", "--counts")
    assert shop.read_file("docs/glossary.md") == template.format("1.201", "often", "**8** (May)")
    assert len([warning for warning in response["warnings"] if "Till" in warning]) == 1


def test_page_of_a_private_glossary_is_private(shop):
    shop.run_git("rm", "-q", "--cached", "docs/glossary.md")
    shop.commit_files({".gitignore": "glossary.md\n"})
    (shop.root / "docs/glossary.md").chmod(0o600)
    shop.run_json("sync")
    assert (shop.root / "docs/glossary.html").stat().st_mode & 0o777 == 0o600
    assert shop.run_git("status", "--porcelain") == ""
