"""Text that would fail `check` is sanitized when a term or decision is approved."""

import pytest

from docurator.store.review import verdicts
from docurator.store.review.preview import build_preview
from docurator.store.review.validation import validate_proposal
from tests.support import GLOSSARY

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.mark.parametrize(
    ("proposed", "expected"),
    [
        ("See [rules](AGENTS.md#tests)", "See [rules](../AGENTS.md#tests)"),
        ("See [rules](/AGENTS.md)", "See [rules](../AGENTS.md)"),
        ("See [rules](../AGENTS.md), [shop](#shop), [web](https://example.com/a)", None),
        ("Typed as `[a](b.md)` on 2026-02-28", None),
        ("See [rules](../AGENTS.md#gone)", "See rules (`../AGENTS.md#gone`)"),
        (
            "See [`gone.md`](gone.md) and [![a](a.png)](../AGENTS.md)",
            "See `gone.md` and [a (`a.png`)](../AGENTS.md)",
        ),
        (f"Use {TOKEN} here", "Use [GitHub token masked] here"),
        ("Refuses 2026-02-30.", "Refuses `2026-02-30`."),
        ("**Updated**: 2091-03-01 at noon", "`Updated: 2091-03-01` at noon"),
        ("A lot. **Last verified:** `2026-02-30`", "A lot. `Last verified: 2026-02-30`"),
        ("Updated: 2020-03-01, and due on 2091-03-01", None),
        ("Run `import --day 2026-02-30 --all`", None),
    ],
)
def test_sanitized_text_is_previewed_and_written(shop, proposed, expected):
    proposal = shop.propose_change("term", name="Lot", definition=proposed)
    preview = build_preview(shop.open_project(), proposal)
    verdicts.approve_proposal(shop.open_project(), preview)
    assert shop.read_file("docs/glossary.md") == f"{GLOSSARY}| **Lot** | {expected or proposed} |\n"
    assert preview.plan[0].after.decode() == shop.read_file("docs/glossary.md")


def test_link_is_rewritten_relative_to_the_target_file(shop):
    shop.write_files({"docs/tea/glossary.md": "# Tea\n\n## Oolong\n\nHalf fermented.\n"})
    shop.accept_change("term", name="Oolong", definition="See [rules](AGENTS.md).")
    shop.accept_change("decision", title="Tea is weighed", why="See [rules](AGENTS.md).")
    assert "[rules](../../AGENTS.md)" in shop.read_file("docs/tea/glossary.md")
    assert "[rules](../../AGENTS.md)" in shop.read_file("docs/adr/0002-tea-is-weighed.md")


def test_existing_entry_text_is_not_sanitized(shop):
    original_definition = f"See [a](gone.md), {TOKEN}, 2026-02-30"
    shop.write_files({"docs/glossary.md": GLOSSARY.replace("The paying part", original_definition)})
    shop.accept_change("term", name="Checkout", definition=f"{original_definition} and more")
    assert f"| {original_definition} and more |" in shop.read_file("docs/glossary.md")


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "Lot", "definition": "One picking", "section": TOKEN},
        {"name": "Cart", "replaced_by": TOKEN},
    ],
)
def test_credential_in_any_field_produces_a_warning_and_is_masked(shop, fields):
    proposal = shop.propose_change("term", **fields)
    assert any(
        "credential" in warning for warning in validate_proposal(shop.open_project(), proposal).warnings
    )
    shop.approve_proposal(proposal)
    assert "a1B2c3D4e5F6" not in shop.read_file("docs/glossary.md")


def test_date_in_a_code_block_is_unchanged(shop):
    block = "```yaml\ndate: 2091-03-01\nday: 2026-02-30\n```"
    shop.accept_change("decision", title="Tea is weighed", why=f"Such files break it:\n\n{block}")
    assert block in shop.read_file("docs/adr/0002-tea-is-weighed.md")
