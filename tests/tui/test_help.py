"""The help dialog and the palette's list of commands."""

from docurator.store.demo import build_demo
from docurator.tui import keys
from tests.support import Repo
from tests.tui.driver import launch_app


async def test_help_fits_a_side_terminal_on_every_kind_of_row(tmp_path):
    build_demo(str(tmp_path / "shop"))
    async with launch_app(Repo(tmp_path / "shop"), (60, 40)) as ui:
        rows_by_actions = {
            frozenset(pane.model.get_actions(item)): (name, index)
            for name, pane in ui.main.panes.items()
            for index, item in enumerate(pane.items)
        }
        assert len(rows_by_actions) > len(keys.PANES)
        for actions, (name, index) in rows_by_actions.items():
            ui.main.activate_pane(name)
            ui.main.pane.move_cursor(index)
            await ui.press_keys("question_mark")
            text = ui.get_plain_text("question")
            assert "this week against the last" in text  # the last line
            for binding in keys.KEY_BINDINGS:
                assert not binding.requirement or (binding.help in text) == (binding.name in actions)
            await ui.press_keys("escape")


async def test_palette_lists_an_unavailable_command_with_its_requirement(shop):
    async with launch_app(shop) as ui:
        await ui.type_text(":resume")
        await ui.press_keys("enter")
        assert keys.BINDINGS_BY_NAME["toggle_intent_suspension"].requirement in ui.get_plain_text("notice")


async def test_key_typed_ahead_of_closing_the_help_reaches_the_panes(shop):
    async with launch_app(shop) as ui:
        await ui.press_keys("question_mark")
        await ui.type_text("q3")
        assert (ui.app.screen, ui.main.pane.kind) == (ui.main, "decisions")
