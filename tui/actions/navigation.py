"""Navigation, filtering and sorting actions."""

from collections.abc import Awaitable

from docurator.tui.keys import PANES
from docurator.tui.screens.main import MainScreen
lazy from docurator.tui.actions.amend import review_entry_changes
lazy from docurator.tui.actions.edit import open_editor
lazy from docurator.tui.widgets.filter import FilterInput

_MAX_ROW_OFFSET = 10**9


def select_pane(screen: MainScreen, name: str) -> None:
    _set_zoom(screen, False)
    screen.link_history.clear()
    screen.activate_pane(name)


def select_next_pane(screen: MainScreen) -> None:
    select_pane(screen, PANES[(PANES.index(screen.pane.kind) + 1) % len(PANES)])


def select_previous_pane(screen: MainScreen) -> None:
    select_pane(screen, PANES[PANES.index(screen.pane.kind) - 1])


def _move_cursor(screen: MainScreen, rows: int, pages: int = 0) -> None:
    if screen.pane_container.is_zoomed:
        screen.detail.scroll_by_rows(rows + pages * screen.detail.viewport_rows)
    else:
        screen.pane.step_cursor(rows + pages * screen.pane.viewport_rows)


def move_down(screen: MainScreen) -> None:
    _move_cursor(screen, 1)


def move_up(screen: MainScreen) -> None:
    _move_cursor(screen, -1)


def move_page_down(screen: MainScreen) -> None:
    _move_cursor(screen, 0, 1)


def move_page_up(screen: MainScreen) -> None:
    _move_cursor(screen, 0, -1)


def move_to_first(screen: MainScreen) -> None:
    _move_cursor(screen, -_MAX_ROW_OFFSET)


def move_to_last(screen: MainScreen) -> None:
    _move_cursor(screen, _MAX_ROW_OFFSET)


def scroll_detail_down(screen: MainScreen) -> None:
    screen.detail.scroll_by_rows(max(screen.detail.viewport_rows // 2, 1))


def scroll_detail_up(screen: MainScreen) -> None:
    screen.detail.scroll_by_rows(-max(screen.detail.viewport_rows // 2, 1))


def toggle_zoom(screen: MainScreen) -> None:
    _set_zoom(screen, not screen.pane_container.is_zoomed)


def _set_zoom(screen: MainScreen, is_zoomed: bool) -> None:
    if is_zoomed != screen.pane_container.is_zoomed:
        screen.pane_container.is_zoomed = screen.detail.is_active = is_zoomed
        screen.detail.refresh()


def open_item(screen: MainScreen) -> Awaitable[None] | None:
    available_actions = screen.pane.model.get_actions(screen.pane.selected_item)
    if screen.pane.selected_key in screen.pane.model.folds:
        screen.pane.toggled_folds ^= {screen.pane.selected_key}
        screen.pane.rebuild_items(screen.pane.selected_key)
    elif screen.pane.kind == "queue" and available_actions["open_item"]:
        return review_entry_changes(screen)
    elif screen.pane.kind == "checks" and "open_editor" in available_actions:
        return open_editor(screen)
    else:
        toggle_zoom(screen)
    return None


def navigate_back(screen: MainScreen) -> None:
    if screen.pane_container.is_zoomed:
        _set_zoom(screen, False)
    elif screen.focused or screen.pane.filter_query:
        screen.set_focus(None)
        _apply_filter(screen, "")
    elif screen.pane.marked_keys:
        screen.pane.marked_keys.clear()
        screen.pane.refresh()
    elif screen.link_history:
        name, key = screen.link_history.pop()
        screen.activate_pane(name)
        screen.pane.reveal_item(key)


async def open_filter(screen: MainScreen) -> None:
    def set_filter_visibility(is_visible: bool) -> None:
        screen.footer.is_filter_open = is_visible
        screen.sync_widgets(update_detail=False)

    _set_zoom(screen, False)
    if not screen.query(FilterInput):
        await screen.mount(FilterInput(lambda query: _apply_filter(screen, query), set_filter_visibility))
    screen.query_one(FilterInput).start_editing(screen.pane.filter_query)
    model = screen.pane.model
    await screen.session.run_read(lambda _: model.search_texts)


def _apply_filter(screen: MainScreen, query: str) -> None:
    selected_key, screen.pane.filter_query = screen.pane.selected_key, query.strip()
    screen.pane.rebuild_items("" if query else selected_key)
    screen.sync_widgets()


def cycle_sort_order(screen: MainScreen) -> None:
    pane, sort_orders = screen.pane, screen.pane.model.sort_orders
    if not sort_orders:
        screen.show_notice(f"{pane.kind.capitalize()} has only one order.")
        return
    pane.sort_index = (pane.sort_index + 1) % (len(sort_orders) + 1)
    pane.rebuild_items("")
