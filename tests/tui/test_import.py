"""The import offer, the notes in the Board and the prompts of empty panes."""

from textual.widgets import TextArea

from tests.transcripts import get_claude_directory, write_claude_session
from tests.tui.driver import launch_app


async def test_offered_import_shows_failures_and_a_note_that_can_be_promoted(repo):
    repo.commit_files({"AGENTS.md": "# Rules\n\n## Build\n\nRun `make deploy`.\n"})
    write_claude_session(repo.root, "a", [("shell", "make deploy", "No rule to make target 'deploy'", 2)])
    (get_claude_directory(repo.root) / "memory").mkdir()
    (get_claude_directory(repo.root) / "memory/MEMORY.md").write_text("- Refunds take five days\n")
    async with launch_app(repo) as ui:
        await ui.wait_until("Press I")
        await ui.press_keys("I")
        await ui.press_keys("5", "g")
        await ui.wait_until("failed in 1 session", ui.main.detail)
        await ui.press_keys("4", "enter", "j")
        await ui.wait_until("claude, read-only")
        await ui.press_keys("p")
        await ui.wait_until("True only today")
        await ui.press_keys("r")
        assert "Refunds take five days" in [field.text for field in ui.app.screen.query(TextArea)]


async def test_empty_panes_copy_their_prompt(repo):
    async with launch_app(repo) as ui:
        for key, command in (("2", "propose term"), ("3", "propose decision")):
            await ui.press_keys(key)
            assert "T ask agent" in ui.get_plain_text(ui.main.footer)
            await ui.press_keys("T")
            assert command in ui.app.clipboard
