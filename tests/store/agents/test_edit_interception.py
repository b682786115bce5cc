import pytest
from hypothesis import given
from hypothesis import strategies as st

from docurator.store.agents import patch as patches
from docurator.store.review import queue, verdicts
from docurator.store.storage.app_lock import AppLock
from tests.store.agents.hosts import DECISION, GLOSSARY, build_patch
from tests.support import Repo

GLOSSARY_PATH, DECISION_PATH = "docs/glossary.md", "docs/adr/0001-phone.md"
TILL_ENTRY, AISLE_ENTRY = (
    "## Till\n\n- Definition: Where one pays.\n\n",
    "## Aisle\n\n- Definition: A row.\n\n",
)
UPDATE_LINES = (
    f"*** Update File: {GLOSSARY_PATH}",
    "@@ ## Cart",
    "-- Boundary: Not an order.",
    "+- Boundary: Not a wish.",
)


def approve_pending_proposals(repo):
    proposals = queue.list_pending_proposals(repo.open_project())
    for proposal in proposals:
        repo.approve_proposal(proposal)
    return len(proposals)


def test_edits_are_not_intercepted_while_the_app_is_closed(shop, make_agent):
    with AppLock(shop.open_project().location):
        pass
    assert make_agent().replace_text(GLOSSARY_PATH, "Cart", "Bag") is None


def test_direct_edits_setting_selects_intercepted_kinds(shop, app_lock, make_agent):
    assert make_agent().replace_text("AGENTS.md", "brief", "kind") is None
    shop.write_files({"docurator.toml": '[direct_edits]\nrules = "hold"\nglossary = "review"\n'})
    assert "queued" in make_agent().replace_text("AGENTS.md", "brief", "kind")
    assert make_agent().replace_text(GLOSSARY_PATH, "Cart", "Bag") is None


def test_intercepted_edit_preserves_line_endings_and_bom(shop, app_lock, make_agent):
    original = "\ufeff" + GLOSSARY.replace("\n", "\r\n")
    shop.write_files({GLOSSARY_PATH: original})
    make_agent().replace_text(GLOSSARY_PATH, "for.\n- Boundary: Not an order", "for.\n- Boundary: Not a wish")
    approve_pending_proposals(shop)
    assert shop.read_file(GLOSSARY_PATH) == original.replace("an order", "a wish")


def test_unrelated_edits_of_one_file_are_separate_proposals(shop, app_lock, make_agent):
    make_agent().replace_text(GLOSSARY_PATH, "## Cart", TILL_ENTRY + "## Cart")
    make_agent().replace_text(GLOSSARY_PATH, "## Cart", AISLE_ENTRY + "## Cart")
    assert approve_pending_proposals(shop) == 2
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY.replace("## Cart", TILL_ENTRY + AISLE_ENTRY + "## Cart")


@pytest.mark.parametrize(
    ("old", "new", "added"),
    [
        ("## Cart", TILL_ENTRY + "## Cart", TILL_ENTRY),
        ("## Cart", TILL_ENTRY + AISLE_ENTRY + "## Cart", TILL_ENTRY + AISLE_ENTRY),
        ("one pays", "we pay", TILL_ENTRY.replace("one pays", "we pay")),
    ],
    ids=["repeats", "includes", "builds on"],
)
def test_follow_up_edit_replaces_the_pending_proposal(shop, app_lock, make_agent, old, new, added):
    make_agent().replace_text(GLOSSARY_PATH, "## Cart", TILL_ENTRY + "## Cart")
    assert "queued" in make_agent().replace_text(GLOSSARY_PATH, old, new)
    assert approve_pending_proposals(shop) == 1
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY.replace("## Cart", added + "## Cart")


def test_conflicting_edits_are_both_kept(shop, app_lock, make_agent):
    make_agent().replace_text(GLOSSARY_PATH, "an order", "a wish")
    make_agent().replace_text(GLOSSARY_PATH, "an order", "a list")
    proposals = queue.list_pending_proposals(shop.open_project())
    assert {proposal.change.fields["content"] for proposal in proposals} == {
        GLOSSARY.replace("an order", text) for text in ("a wish", "a list")
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [("- Boundary: Not an", "- Limit: Not an"), ("- Boundary: Not an", "  - Boundary: Not an")],
    ids=["word", "indentation"],
)
def test_edits_to_separate_words_of_one_line_are_both_written(shop, app_lock, make_agent, old, new):
    make_agent().replace_text(GLOSSARY_PATH, old, new)
    make_agent().replace_text(GLOSSARY_PATH, "an order", "an invoice")
    assert approve_pending_proposals(shop) == 2
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY.replace(old, new).replace("an order", "an invoice")


def test_another_sessions_proposal_is_never_replaced(shop, app_lock, make_agent):
    make_agent().replace_text(GLOSSARY_PATH, "an order", "a wish")
    make_agent(session="s2").replace_text(GLOSSARY_PATH, "an order", "a list")
    assert len(queue.list_pending_proposals(shop.open_project())) == 2


def test_repeated_rejected_edit_is_denied_with_the_reason_after_unrelated_changes(shop, app_lock, make_agent):
    make_agent().replace_text(GLOSSARY_PATH, "an order", "a wish")
    verdicts.reject_proposal(
        shop.open_project(), queue.list_pending_proposals(shop.open_project())[0], "wishes are lists"
    )
    shop.write_files({GLOSSARY_PATH: GLOSSARY.replace("Hands", "Passes")})
    assert "wishes are lists" in make_agent().replace_text(GLOSSARY_PATH, "an order", "a wish")
    assert queue.list_pending_proposals(shop.open_project()) == []


def test_decision_record_creation_edit_and_deletion_are_intercepted(shop, app_lock, make_agent):
    new_path = "docs/adr/0002-cents.md"
    make_agent().call_tool("Write", {"file_path": new_path, "content": "# 2. Cents\n"})
    make_agent().call_tool(
        "MultiEdit", {"file_path": new_path, "edits": [{"old_string": "Cents", "new_string": "Whole cents"}]}
    )
    make_agent("cursor").call_tool("Delete", {"file_path": str(shop.root / DECISION_PATH)})
    assert approve_pending_proposals(shop) == 2
    assert {path: text for path, text in shop.read_all_files().items() if "adr" in path} == {
        new_path: b"# 2. Whole cents\n"
    }


def test_heredoc_patch_of_two_files_creates_two_proposals(shop, app_lock, make_agent):
    text = build_patch(
        "*** Update File: glossary.md", *UPDATE_LINES[1:], "*** Add File: adr/0002-b.md", "+# 2. B"
    )
    assert "queued" in make_agent("codex").call_tool(
        "Bash", {"command": f"cd docs && apply_patch <<'EOF'\n{text}\nEOF\n"}
    )
    assert approve_pending_proposals(shop) == 2
    assert shop.read_file("docs/adr/0002-b.md") == "# 2. B\n"


@pytest.mark.parametrize(
    ("tool", "tool_input"),
    [
        ("apply_patch", {"command": build_patch(*UPDATE_LINES, "*** Add File: src/new.py", "+pass")}),
        (
            "apply_patch",
            {"command": build_patch(*UPDATE_LINES, f"*** Update File: {DECISION_PATH}", "-no such line")},
        ),
        (
            "apply_patch",
            {"command": build_patch(UPDATE_LINES[0], "*** Move to: docs/terms.md", *UPDATE_LINES[1:])},
        ),
        (
            "apply_patch",
            {"command": build_patch(*UPDATE_LINES, "*** Add File: docs/adr/2.md", "+" + "x" * 1_000_001)},
        ),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{build_patch(*UPDATE_LINES)}\nEOF\nmake test"}),
        ("Edit", {"file_path": GLOSSARY_PATH, "old_string": "Definition", "new_string": "Meaning"}),
        ("Write", {"file_path": GLOSSARY_PATH, "content": GLOSSARY}),
        ("Write", {"file_path": "../docs/glossary.md", "content": "# Elsewhere\n"}),
        ("Write", {"file_path": "docs/notes.md", "content": "# Notes\n"}),
    ],
    ids=["code", "no match", "move", "too large", "more shell", "ambiguous", "same", "outside", "other"],
)
def test_tool_call_that_cannot_be_fully_queued_is_not_intercepted(
    shop, app_lock, make_agent, tool, tool_input
):
    assert make_agent("codex").call_tool(tool, tool_input) is None
    assert queue.list_pending_proposals(shop.open_project()) == []


def test_intercepted_edit_is_applied_in_its_worktree(shop, app_lock, make_agent, tmp_path):
    shop.run_git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    worktree = Repo(tmp_path / "side")
    tool_input = {"file_path": str(worktree.root / DECISION_PATH), "old_string": "Most", "new_string": "Many"}
    assert "queued" in make_agent().call_tool("Edit", tool_input)
    assert queue.list_pending_proposals(shop.open_project())[0].branch == "side"
    approve_pending_proposals(shop)
    assert (shop.read_file(DECISION_PATH), worktree.read_file(DECISION_PATH)) == (
        DECISION,
        DECISION.replace("Most", "Many"),
    )


def apply_update_patch(text, *lines):
    return patches.apply_file_patch(patches.parse_patch(build_patch("*** Update File: f", *lines))[0], text)


def test_hunks_support_anchors_end_of_file_and_trailing_whitespace():
    assert apply_update_patch("a\nx\nb\nx\n", "@@ b", "-x", "+y") == "a\nx\nb\ny\n"
    assert apply_update_patch("x\nb\nx\n", "-x", "+y", "*** End of File") == "x\nb\ny\n"
    assert apply_update_patch("a  \nx\n", " a", "-x", "+y", "") == "a  \ny\n"
    assert apply_update_patch("a\nb\n", "@@", "+z", "@@", "-a") == "b\nz\n"


_LINES = st.lists(st.text("ab -+@*", max_size=4), max_size=4)


@given(_LINES, _LINES, _LINES, _LINES)
def test_applying_a_hunk_produces_the_expected_text(before, removed, added, after):
    def build_text(middle):
        return "".join(f"{line}\n" for line in ("top", *before, *middle, *after))

    prefixed_groups = zip(" -+ ", (["top", *before], removed, added, after), strict=True)
    assert apply_update_patch(
        build_text(removed), *(prefix + line for prefix, lines in prefixed_groups for line in lines)
    ) == build_text(added)


_PATCH_FRAGMENTS = (
    "@@",
    "@@ a",
    " a",
    "-a",
    "+b",
    "",
    "x",
    "*** End of File",
    "*** Move to: g",
    "*** Delete File: f",
)


@given(st.lists(st.sampled_from([*_PATCH_FRAGMENTS, "*** Add File: f"]) | st.text(max_size=3), max_size=7))
def test_arbitrary_patch_is_applied_or_raises_value_error(lines):
    try:
        result = apply_update_patch("a\n\nc\n", *lines)
    except ValueError:
        return
    assert result is None or "c" in result.split("\n") or "-c" in "".join(lines)
