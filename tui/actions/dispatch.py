"""Map the name of a key binding to its function. An action's module is imported on first use."""

from collections.abc import Callable
from functools import partial

from docurator.tui.keys import KeyBinding
from docurator.tui.screens.main import MainScreen
lazy from docurator.tui.actions import (
    amend,
    application,
    branches,
    claims,
    comparison,
    context,
    edit,
    history,
    links,
    navigation,
    promote,
    prompts,
    review,
    sessions,
    verify,
)


def get_action(binding: KeyBinding) -> Callable[[MainScreen], object]:
    match binding.name:
        case "select_pane":
            return partial(navigation.select_pane, name=binding.label)
        case "approve_selection":
            return review.approve_selection
        case "approve_all":
            return review.approve_all
        case "reject_selection":
            return review.reject_selection
        case "reject_without_reason":
            return review.reject_without_reason
        case "skip_proposal":
            return review.skip_proposal
        case "toggle_mark":
            return review.toggle_mark
        case "compare_proposal":
            return comparison.compare_proposal
        case "move_term":
            return amend.move_term
        case "undo_journal_entry":
            return history.undo_journal_entry
        case "undo_selection":
            return history.undo_selection
        case "edit_item":
            return edit.edit_item
        case "open_editor":
            return edit.open_editor
        case "create_entry":
            return edit.create_entry
        case "deprecate_entry":
            return edit.deprecate_entry
        case "verify_entry":
            return verify.verify_entry
        case "promote_entry":
            return promote.promote_entry
        case "toggle_completion":
            return history.toggle_completion
        case "toggle_intent_suspension":
            return history.toggle_intent_suspension
        case "archive_board_log":
            return history.archive_board_log
        case "fix_findings":
            return history.fix_findings
        case "create_baseline":
            return history.create_baseline
        case "edit_claim_line":
            return claims.edit_claim_line
        case "delete_claim_line":
            return claims.delete_claim_line
        case "ignore_claim":
            return claims.ignore_claim
        case "ignore_file_claims":
            return claims.ignore_file_claims
        case "copy_prompt":
            return prompts.copy_prompt
        case "select_next_pane":
            return navigation.select_next_pane
        case "select_previous_pane":
            return navigation.select_previous_pane
        case "move_down":
            return navigation.move_down
        case "move_up":
            return navigation.move_up
        case "move_page_down":
            return navigation.move_page_down
        case "move_page_up":
            return navigation.move_page_up
        case "move_to_first":
            return navigation.move_to_first
        case "move_to_last":
            return navigation.move_to_last
        case "open_item":
            return navigation.open_item
        case "follow_link":
            return links.follow_link
        case "navigate_back":
            return navigation.navigate_back
        case "open_filter":
            return navigation.open_filter
        case "cycle_sort_order":
            return navigation.cycle_sort_order
        case "scroll_detail_down":
            return navigation.scroll_detail_down
        case "scroll_detail_up":
            return navigation.scroll_detail_up
        case "toggle_zoom":
            return navigation.toggle_zoom
        case "show_context":
            return context.show_context
        case "show_branch_diff":
            return branches.show_branch_diff
        case "import_past_sessions":
            return sessions.import_past_sessions
        case "toggle_theme":
            return application.toggle_theme
        case "reload_project":
            return application.reload_project
        case "open_palette":
            return application.open_palette
        case "show_help":
            return application.show_help
        case "suspend_app":
            return application.suspend_app
        case "quit_app":
            return application.quit_app
    raise KeyError(binding.name)
