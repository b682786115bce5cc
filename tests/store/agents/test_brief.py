from hypothesis import given
from hypothesis import strategies as st

from docurator.store.retrieval.brief import build_brief
from docurator.store.retrieval.budget import BriefSection, fit_sections
from docurator.store.review import usage_counts, verdicts
from tests.store.agents.hosts import GLOSSARY, SKILL

BOARD = """# State

## Phase

Take one real order.

## In progress

- Checkout

## Waiting on a human

- Which courier?

## Log

- 2026-08-01 Oldest line
- 2026-08-02 Middle line
- 2026-08-03 Newest line
"""
LARGE_GLOSSARY = GLOSSARY + "".join(
    f"\n## Word{n}\n\n- Definition: Meaning number {n} of many.\n" for n in range(400)
)


def test_brief_contains_every_section(shop):
    old_skill = SKILL.replace("---\n\n", 'metadata:\n  last_verified: "2020-01-01"\n---\n\n')
    shop.commit_files({"docs/STATE.md": BOARD, ".claude/skills/publish-post/SKILL.md": old_skill})
    shop.run_command("intent", "create", "Open the shop")
    shop.run_command("snap", "create", "Painted the door")
    shop.accept_change("term", name="Agent Router", rename_to="Dispatcher")
    shop.accept_change("decision", title="Sign-up is by passkey", why="Nothing to type.", supersedes="1")
    verdicts.reject_proposal(
        shop.open_project(),
        shop.propose_change("term", name="Batch 7", definition="It failed."),
        "passing state",
    )
    shop.propose_change("term", name="Till", definition="Where one pays.")
    text = shop.run_command("brief").stdout
    for expected in (
        *(
            "Take one real order.",
            "In progress: Checkout",
            "Waiting on a human: Which courier?",
            "Newest line",
        ),
        *("Open the shop", "Painted the door", "Why: Nothing to type.", "Boundary: Not an order."),
        "**Agent Router** is deprecated; the name in use is **Dispatcher**.",
        *("is aging, last verified", "1 proposal waiting", "Add term: Till", "rejected: passing state"),
    ):
        assert expected in text
    assert not [word for word in ("phone number", "Oldest line", "Left out", "Not read") if word in text]


def test_unconfirmed_and_unreviewed_text_is_labelled(shop):
    glossary = GLOSSARY.replace("request on.", "request on.\n- Confirmation status: needs user confirmation")
    shop.commit_files({"docs/glossary.md": glossary})
    assert "not yet reviewed" not in build_brief(shop.open_project()).text
    shop.write_files({"docs/glossary.md": glossary.replace("an order", "a wish")})
    text = build_brief(shop.open_project()).text
    assert "**Cart** [changed outside review, not yet reviewed]:" in text
    assert "**Agent Router** [unconfirmed]:" in text


def test_brief_prioritizes_frequent_terms_and_task_terms(shop):
    shop.commit_files(
        {"docs/glossary.md": LARGE_GLOSSARY, "docs/lessons/a.md": "# Word399 was misread\n\nTwice.\n"}
    )
    usage_counts.record_uses(shop.open_project(), [("term", "Word300")])
    result = build_brief(shop.open_project())
    assert 8500 < len(result.text.encode()) <= 9000
    assert "**Word300**" in result.text and "Word399" not in result.text
    assert result.omitted_counts == {"Terms": 403 - result.text.count("**: ")}
    assert f"Terms: {result.omitted_counts['Terms']} (`docurator list terms`)" in result.text
    text = shop.run_command("brief", "--budget", "400", "fix", "word399").stdout
    assert len(text.encode()) <= 400
    assert "Meaning number 399" in text and "Word399 was misread" in text


def test_brief_includes_other_sources_when_one_is_unreadable(shop):
    shop.write_files({"docs/glossary.md": b"# Glossary\n\n\xff"})
    shop.propose_change("edit", path="AGENTS.md", content="# New\n")
    (shop.root / ".git/docurator/state.sqlite").write_bytes(b"damaged" * 999)
    text = shop.run_command("brief").stdout
    assert "Most customers" in text
    assert "docs/glossary.md is not UTF-8" in text and "state file was damaged" in text


def test_brief_escapes_control_characters_and_excludes_external_files(shop, tmp_path):
    (tmp_path / "secret.md").write_text("# Glossary\n\n## Secret\n\n- Definition: Elsewhere.\n")
    (shop.root / "GLOSSARY.md").symlink_to(tmp_path / "secret.md")
    shop.write_files({"docs/glossary.md": GLOSSARY.replace("picked", "\x1b[2J\u202e")})
    text = build_brief(shop.open_project()).text
    assert "<U+202E>" in text and "\x1b" not in text and "Elsewhere" not in text


def test_brief_rejects_budget_below_minimum(shop):
    assert shop.run_json("brief", "--budget", "5")["error"]["code"] == "INVALID_INPUT"


@given(
    st.lists(st.lists(st.text("a语", min_size=1, max_size=200), max_size=30), max_size=4),
    st.integers(80, 3000),
)
def test_brief_fits_any_budget_with_whole_lines_and_exact_omitted_count(groups, budget):
    sections = [
        BriefSection(f"S{index}", lines, "- {}.".format, index + 1, f"n{index}", "c")
        for index, lines in enumerate(groups)
    ]
    text, omitted_counts = fit_sections("# Brief", sections, budget)
    included_lines = [line[2:-1] for line in text.splitlines() if line.startswith("- ") and "`" not in line]
    assert len(text.encode()) <= budget
    assert set(included_lines) <= {line for lines in groups for line in lines}
    assert len(included_lines) + sum(omitted_counts.values()) == sum(map(len, groups))
    assert ("Left out" in text) == bool(omitted_counts)
