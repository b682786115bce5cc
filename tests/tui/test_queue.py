"""Verdicts in the app, from the key press to the written file."""

from docurator.store.review import queue, verdicts
from docurator.tui import selection_guard
from tests.support import Repo
from tests.tui.driver import GLOSSARY, RULES, install_fake_editor, launch_app

GLOSSARY_PATH = "docs/glossary.md"


def propose_term(repo, name, definition="Hands a request on.", **fields):
    return repo.propose_change("term", name=name, definition=definition, **fields)


def list_pending_titles(repo):
    return [proposal.change.title for proposal in queue.list_pending_proposals(repo.open_project())]


async def test_a_proposal_appears_is_approved_and_undone(shop):
    async with launch_app(shop, (60, 40)) as ui:
        propose_term(shop, "Router")
        await ui.wait_until("+ | Router | Hands a request on. |", "detail")
        assert "New from test" in ui.get_plain_text("notice")
        assert ui.app.title == "(1) docurator · shop"
        await ui.press_keys("a")
        assert shop.read_file(GLOSSARY_PATH) == GLOSSARY + "| Router | Hands a request on. |\n"
        assert "Nothing to review" in ui.get_plain_text("queue")
        await ui.press_keys("2")
        assert "Router" in ui.get_plain_text("glossary")
        await ui.press_keys("u")
        assert shop.read_file(GLOSSARY_PATH) == GLOSSARY
        assert "Undone · Add term: Router" in ui.get_plain_text("notice")
        assert "Router" in ui.get_plain_text("queue")


async def test_typed_ahead_rejection_reason_is_not_interpreted_as_commands(shop):
    propose_term(shop, "Router"), propose_term(shop, "Ledger")
    async with launch_app(shop) as ui:
        await ui.type_text("ra queue, not a term")
        await ui.press_keys("enter", "R")
    assert [proposal.reason for proposal in queue.list_decided_proposals(shop.open_project())] == [
        "",
        "a queue, not a term",
    ]
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY


async def test_verdicts_issued_immediately_before_quitting_are_written(shop):
    propose_term(shop, "Router"), propose_term(shop, "Ledger", "Lists every payment.")
    async with launch_app(shop) as ui:
        await ui.type_text("aa", should_wait=False)
    assert list_pending_titles(shop) == []
    assert shop.read_file(GLOSSARY_PATH).endswith(
        "| Router | Hands a request on. |\n| Ledger | Lists every payment. |\n"
    )


async def test_bulk_approval_skips_warnings_and_respects_marked_rows(shop):
    (
        propose_term(shop, "Router"),
        propose_term(shop, "Batch", "Today's failed import."),
        propose_term(shop, "Ledger"),
        propose_term(shop, "Van"),
    )
    async with launch_app(shop) as ui:
        await ui.press_keys("space", "space", "a")
        assert list_pending_titles(shop) == ["Batch", "Ledger", "Van"]
        await ui.press_keys("A")
        assert "Approve 2 proposals?" in ui.get_plain_text()
        await ui.press_keys("y")
        assert list_pending_titles(shop) == ["Batch"]
        assert "Skipped 1" in ui.get_plain_text("notice")


async def test_undo_after_a_restart_reverts_exactly_one_batch(shop):
    shop.accept_change("term", name="Till", definition="Where one pays.")
    original_files = shop.read_all_files()
    for name in ("Router", "Ledger", "Pallet"):
        propose_term(shop, name)
    async with launch_app(shop) as ui:
        await ui.press_keys("A", "y")
        assert list_pending_titles(shop) == []
    async with launch_app(shop) as ui:
        await ui.press_keys("u")
        assert "Undone · 3 verdicts" in ui.get_plain_text("notice")
        assert (list_pending_titles(shop), shop.read_all_files()) == (
            ["Router", "Ledger", "Pallet"],
            original_files,
        )
        await ui.press_keys("u")
        assert "Add term: Till" in ui.get_plain_text("notice")


async def test_approval_is_blocked_immediately_after_the_selection_changes(shop, monkeypatch):
    monkeypatch.setattr(selection_guard, "REACTION_SECONDS", 600)
    first_proposal = propose_term(shop, "Router")
    async with launch_app(shop) as ui:
        propose_term(shop, "Ledger")
        await ui.wait_until("Ledger", "queue")
        assert ui.main.pane.selected_key == first_proposal.id
        verdicts.reject_proposal(shop.open_project(), first_proposal)
        await ui.wait_until("Add term: Ledger", "detail")
        await ui.press_keys("a")
        assert "selected proposal has just changed" in ui.get_plain_text("notice")
    assert list_pending_titles(shop) == ["Ledger"]


async def test_conflict_shows_both_texts_and_requires_confirmation(shop):
    propose_term(shop, "Cart", "A basket.")
    shop.accept_change("term", name="Cart", definition="A trolley.")
    async with launch_app(shop) as ui:
        assert "conflict" in ui.get_plain_text("queue")
        assert "Is now Cart: A trolley. Was Cart: What is picked but not paid for." in ui.get_plain_text(
            "detail"
        )
        await ui.press_keys("a", "n")
        assert "A trolley." in shop.read_file(GLOSSARY_PATH)
        await ui.press_keys("a", "y")
        assert "| Cart | A basket. |" in shop.read_file(GLOSSARY_PATH)


async def test_failed_write_leaves_the_proposal_pending_and_shows_the_error(shop):
    propose_term(shop, "Router")
    (shop.root / GLOSSARY_PATH).chmod(0o444)
    async with launch_app(shop) as ui:
        await ui.press_keys("a")
        assert "is read-only. Make it writable" in ui.get_plain_text("notice")
        assert "Router" in ui.get_plain_text("queue")


async def test_edit_in_a_form_then_approve_and_move_to_a_section(shop):
    propose_term(shop, "Router"), propose_term(shop, "Coupon", "Takes money off.")
    async with launch_app(shop) as ui:
        await ui.press_keys("e", "tab")
        await ui.type_text(" Only that.")
        await ui.press_keys("enter", "m", "enter")
    assert shop.read_file(GLOSSARY_PATH).endswith("| Router | Hands a request on. Only that. |\n")
    assert "| Coupon | Takes money off. |\n\n## Shipping" in shop.read_file(GLOSSARY_PATH)


async def test_edit_form_is_prefilled_with_current_term_fields(shop):
    shop.write_files(
        {GLOSSARY_PATH: "# Glossary\n\n## Cart\n\n- Definition: What is picked.\n- Boundary: Not an order.\n"}
    )
    shop.commit_files()
    shop.propose_change("term", name="Cart", boundary="Not a wish list.")
    async with launch_app(shop) as ui:
        await ui.press_keys("e", "tab")
        await ui.type_text(" Unpaid.")
        await ui.press_keys("enter")
    assert "- Definition: What is picked. Unpaid.\n- Boundary: Not a wish list.\n" in shop.read_file(
        GLOSSARY_PATH
    )


async def test_edit_in_the_editor_then_approve(shop, tmp_path, monkeypatch):
    install_fake_editor(tmp_path, monkeypatch, "Hands", "Passes")
    propose_term(shop, "Router")
    shop.propose_change("edit", path="AGENTS.md", content=RULES + "- Hands off main.\n")
    async with launch_app(shop) as ui:
        await ui.press_keys("o", "e")
    assert shop.read_file(GLOSSARY_PATH).endswith("| Router | Passes a request on. |\n")
    assert shop.read_file("AGENTS.md") == RULES + "- Passes off main.\n"
    assert list_pending_titles(shop) == []


async def test_unsafe_write_falls_back_to_the_editor(repo, tmp_path, monkeypatch):
    install_fake_editor(tmp_path, monkeypatch, "make\n", "make\n```\n\n## Money\n\nRound half up.\n")
    repo.commit_files({"AGENTS.md": RULES + "\n```sh\nmake\n"})
    repo.propose_change("rule", title="Money", text="Round half up.")
    async with launch_app(repo) as ui:
        assert "offers to open your editor" in ui.get_plain_text("detail")
        await ui.press_keys("a", "y")
    assert repo.read_file("AGENTS.md").endswith("## Money\n\nRound half up.\n")
    assert list_pending_titles(repo) == []


async def test_external_edit_is_reverted_per_entry_and_the_remainder_accepted(shop):
    async with launch_app(shop) as ui:
        shop.write_files(
            {"AGENTS.md": RULES.replace("cents", "floats").replace("Run them", "Run them twice")}
        )
        await ui.wait_until("AGENTS.md changed outside review", "queue")
        await ui.press_keys("enter")
        assert "- - Store cents. + - Store floats." in ui.get_plain_text("diff")
        await ui.press_keys("r")
        assert shop.read_file("AGENTS.md") == RULES.replace("Run them", "Run them twice")
        await ui.wait_until(lambda: "floats" not in ui.get_plain_text("detail"))
    async with launch_app(shop) as ui:
        await ui.press_keys("a")
    assert list_pending_titles(shop) == []
    assert "Run them twice" in shop.read_file("AGENTS.md")


async def test_intercepted_edit_is_partially_approved(shop):
    shop.propose_change(
        "edit", path=GLOSSARY_PATH, content=GLOSSARY.replace("One box", "A box").replace("picked", "chosen")
    )
    async with launch_app(shop) as ui:
        await ui.press_keys("enter", "r")
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY.replace("One box", "A box")
    assert list_pending_titles(shop) == []


async def test_another_worktree_is_labelled_and_written_to(shop, tmp_path):
    shop.run_git("worktree", "add", "-q", "-b", "routing", str(tmp_path / "other"))
    worktree = Repo(tmp_path / "other")
    async with launch_app(shop) as ui:
        propose_term(worktree, "Router")
        await ui.wait_until("@routing", "queue")
        await ui.press_keys("a")
    assert "Router" in worktree.read_file(GLOSSARY_PATH)
    assert shop.read_file(GLOSSARY_PATH) == GLOSSARY


async def test_proposal_is_promoted_or_rejected_as_temporary(shop):
    propose_term(shop, "Rounding", "Round half up."), propose_term(shop, "Batch", "Today's import.")
    async with launch_app(shop) as ui:
        await ui.press_keys("p")
        assert "True only today, or every time?" in ui.get_plain_text()
        await ui.press_keys("r", "enter", "p", "o")
    assert "Round half up." in shop.read_file("AGENTS.md")
    assert "true only today" in queue.list_decided_proposals(shop.open_project())[0].reason
    assert (list_pending_titles(shop), shop.read_file(GLOSSARY_PATH)) == ([], GLOSSARY)


async def test_untrusted_markup_and_control_characters_are_escaped(shop):
    propose_term(shop, "[/b] Router", "list[str] \x1b[31m red \u202e back\u200b")
    async with launch_app(shop) as ui:
        assert "[/b] Router" in ui.get_plain_text("queue")
        assert "list[str] ␛[31m red <U+202E> back<U+200B>" in ui.get_plain_text("detail")
        await ui.press_keys("e")
        assert not {"\x1b", "\u202e", "\u200b"} & set(ui.app.export_screenshot())


async def test_one_confirmation_covers_the_queue_after_a_branch_switch(shop):
    for name in ("Router", "Ledger", "Van", "Till"):
        propose_term(shop, name, f"The {name.lower()} of the shop.")
    shop.run_git("switch", "-qc", "routing")
    async with launch_app(shop) as ui:
        await ui.press_keys("a", "y", "A", "y")
        await ui.wait_until("Write it to routing anyway?")
        await ui.press_keys("n")
        assert list_pending_titles(shop) == ["Ledger", "Van", "Till"]
        await ui.press_keys("a", "Y", "A", "y")
        assert list_pending_titles(shop) == []


async def test_queue_rows_distinguish_proposals_with_the_same_name(shop):
    shop.propose_change("rule", title="Tests", text="Never skip one.")
    shop.propose_change("term", name="Cart", rename_to="Basket")
    async with launch_app(shop, (60, 40)) as ui:
        assert "rule Tests Never skip one." in ui.get_plain_text("queue")
        assert "term Cart → Basket" in ui.get_plain_text("queue")


async def test_reworded_proposal_shows_the_earlier_rejection_reason(shop):
    verdicts.reject_proposal(shop.open_project(), propose_term(shop, "Router"), "It is a class, not a term.")
    propose_term(shop, "router", "Passes a request along.")
    async with launch_app(shop) as ui:
        assert "You rejected another wording of this term: It is a class, not a term." in ui.get_plain_text(
            "detail"
        )


async def test_concurrently_added_term_is_reported_as_a_conflict(shop):
    propose_term(shop, "Router")
    shop.accept_change("term", name="Router", definition="A box with lights.")
    async with launch_app(shop) as ui:
        assert (
            "has been added since this was proposed. Is now Router: A box with lights. Definition"
            in ui.get_plain_text("detail")
        )


async def test_externally_edited_entry_is_marked_in_its_pane_until_accepted(shop):
    async with launch_app(shop) as ui:
        shop.write_files({GLOSSARY_PATH: GLOSSARY.replace("One box", "A crate")})
        await ui.wait_until("!Parcel", "glossary")
        assert ui.get_plain_text("glossary").count("!") == 1
        await ui.press_keys("a")
        assert "!" not in ui.get_plain_text("glossary")
