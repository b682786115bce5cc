"""Application-level actions: theme, reload, palette, help, suspend and quit."""

from contextlib import suppress

from docurator.store.core.errors import DocuratorError
from docurator.store.project import Project
from docurator.store.review import app_state
from docurator.tui import keys, themes, watcher
from docurator.tui.screens.main import MainScreen
from docurator.tui.screens.session import Cancelled
lazy from docurator.tui.help import render_help
lazy from docurator.tui.screens.palette import Palette
lazy from docurator.tui.screens.prompts import QuestionDialog


async def toggle_theme(screen: MainScreen) -> None:
    if screen.app.no_color:
        screen.show_notice("There are no themes while NO_COLOR is set.")
        return
    screen.app.theme = name = themes.LIGHT if screen.app.theme == themes.DARK else themes.DARK

    def save_theme(project: Project) -> None:
        with suppress(DocuratorError):
            app_state.save_theme(project, name)

    await screen.session.run_write(save_theme)


def reload_project(screen: MainScreen) -> None:
    screen.loader.handle_changes({watcher.LAYOUT})
    screen.show_notice("Reloading.")


async def open_palette(screen: MainScreen) -> None:
    with suppress(Cancelled):
        selection = await screen.session.show_dialog(Palette(screen))
        if isinstance(selection, keys.KeyBinding):
            await screen.run_binding(selection)
        else:
            screen.activate_pane(selection.pane)
            screen.pane.reveal_item(selection.key)


def suspend_app(screen: MainScreen) -> None:
    screen.app.action_suspend_process()


def quit_app(screen: MainScreen) -> None:
    screen.app.exit()


async def show_help(screen: MainScreen) -> None:
    bindings = [binding for binding in keys.KEY_BINDINGS if screen.is_binding_enabled(binding)]
    with suppress(Cancelled):
        await screen.session.show_dialog(QuestionDialog("Keys", render_help(bindings, screen.size.width), {}))
